"""The engine's hot loops: run the tape machine on all programs and all inputs at once.

The machine runs until it needs something unknown, and then tries each possibility: the next instruction, a
data bit, or a tape cell on which the inputs still in its group differ. The answers form a decision diagram
over the program's bits, whose leaves say what is printed on each input. Equal machine states share an answer.

This file is plain Python, which small jobs run as it is. numba compiles it for the others.
"""

from typing import Any, NamedTuple

from regretproof.inductors.buffers import address

LEFT, RIGHT, FLIP, XOR, PRINT, DATA, OPEN, CLOSE = range(8)

# A node is (tag, a, b). Tags 1..62 test that bit of the program, and the others are leaves:
# OUTPUT and UNFINISHED hold (chunks, word); PAIR + g holds the leaves for the two halves of input group g.
OUTPUT, UNFINISHED, CHUNK, PAIR = 64, 65, 66, 128
# An edge is twice a node's slot, plus 1 on a leaf that is reached by asking for a bit past the program's end.
OTHER_TASK = 1  # stands for the programs that do not begin with this task's prefix
WORD_BITS = 30  # output is a word under a leading 1; full words are chained as CHUNK nodes
WORD_CELLS = 32

# A machine state. CODE has three bits an instruction, and LOOPS has a bit for each `[` that was entered.
# The tape follows, as its difference from the input.
GROUP, READ, HEAD, REGISTER, STEPS, CHUNKS, WORD, SKIPPING, CODE, LENGTH, COUNTER, LOOPS, TAPE = range(13)
# What a state waits for, and the record of the answers so far.
NEEDS_INSTRUCTION, NEEDS_DATA, NEEDS_CELL = -1, -2, -3
NEED, CHOICE, MEMO_SLOT, ANSWERS, RECORD = 0, 1, 2, 3, 11
# A group of inputs: one member, the first cell on which members differ, and the first of its two halves.
MEMBER, DIFFERS_AT, HALVES, GROUP_FIELDS = range(4)


class Job(NamedTuple):
    bits: int
    steps: int
    cells: int
    words: int  # of tape
    unbounded: bool  # whether a run that the limits cut short is UNFINISHED
    node_mask: int
    memo_mask: int
    groups: Any
    tapes: Any
    nodes: Any  # a hash table; its first node is not used, and nodes[1] counts the free slots
    memo: Any  # states and their answers; a newer entry overwrites an older one
    joins: Any  # the same for `join`
    states: Any
    records: Any
    pending: Any
    marked: Any


def with_addresses(job: Job) -> Job:
    """When compiled, pointers in place of the arrays save a third of the time."""
    tables = (
        address(job.groups),
        address(job.tapes),
        address(job.nodes),
        address(job.memo),
        address(job.joins),
    )
    stacks = address(job.states), address(job.records), address(job.pending), address(job.marked)
    limits = job.bits, job.steps, job.cells, job.words, job.unbounded, job.node_mask, job.memo_mask
    return Job(*(limits + tables + stacks))


def mix(seed: int, value: int) -> int:
    seed = ((seed ^ value) * 0x2545F4914F6CDD1D) & 0x7FFFFFFFFFFFFFFF
    return seed ^ (seed >> 29)


def node(job: Job, tag: int, a: int, b: int) -> int:
    """The edge to this node, which is added if it is new. With no free slots the task's result is void."""
    nodes = job.nodes
    slot = mix(mix(tag << 32, a), b) & job.node_mask
    while nodes[3 * slot]:
        if nodes[3 * slot] == tag and nodes[3 * slot + 1] == a and nodes[3 * slot + 2] == b:
            return 2 * slot
        slot = (slot + 1) & job.node_mask
    if nodes[1] == 0:
        return OTHER_TASK
    nodes[1] -= 1
    nodes[3 * slot], nodes[3 * slot + 1], nodes[3 * slot + 2] = tag, a, b
    return 2 * slot


def branch(job: Job, bit: int, zero: int, one: int) -> int:
    # The last bit that a halting program reads keeps its test, so that the diagram shows its length.
    if zero == one and (zero & 1 or job.nodes[3 * (zero >> 1)] < OUTPUT):
        return zero
    return node(job, bit, zero, one)


def join(job: Job, group: int, a: int, b: int) -> int:
    """The diagram for a group of inputs, from those of its two halves."""
    nodes, pending, joins = job.nodes, job.pending, job.joins
    top = 0
    while True:
        bit = min(nodes[3 * (a >> 1)], nodes[3 * (b >> 1)])
        if a == OTHER_TASK or b == OTHER_TASK:
            result = OTHER_TASK
        elif a == b:
            result = a
        elif bit >= OUTPUT:
            same = a >> 1 == b >> 1
            result = (a if same else node(job, PAIR + group, a >> 1, b >> 1)) | ((a | b) & 1)
        else:
            slot = 4 * (mix(mix(group << 32, a), b) & job.memo_mask)
            if joins[slot] == a and joins[slot + 1] == b and joins[slot + 2] == group:
                result = joins[slot + 3]
            else:
                pending[top], pending[top + 1], pending[top + 2] = a, b, bit
                pending[top + 3], pending[top + 4] = slot, -1
                top += 5
                a, b = follow(job, a, bit, 0), follow(job, b, bit, 0)
                continue
        while top and pending[top - 1] >= 0:
            top -= 5
            result = branch(job, pending[top + 2], pending[top + 4], result)
            slot = pending[top + 3]
            joins[slot], joins[slot + 1] = pending[top], pending[top + 1]
            joins[slot + 2], joins[slot + 3] = group, result
        if top == 0:
            return result
        pending[top - 1] = result
        bit = pending[top - 3]
        a, b = follow(job, pending[top - 5], bit, 1), follow(job, pending[top - 4], bit, 1)


def follow(job: Job, edge: int, bit: int, value: int) -> int:
    """Where the edge leads once this bit of the program has this value."""
    at = 3 * (edge >> 1)
    return int(job.nodes[at + 1 + value]) if job.nodes[at] == bit else edge


def cell(job: Job, tape: Any, at: int, member: int, place: int) -> int:
    word = place // WORD_CELLS
    return int((tape[at + word] ^ job.tapes[member + word]) >> (place % WORD_CELLS) & 1)


def repeats(job: Job, at: int, member: int, lowest: int, shift: int) -> bool:
    """Whether the tape from `lowest` on is the marked one, moved `shift` cells to the right."""
    for place in range(lowest, job.cells):
        now = cell(job, job.states, at + TAPE, member, place + shift) if place + shift < job.cells else 0
        if now != cell(job, job.marked, 0, member, place):
            return False
    return True


def nesting(instruction: int) -> int:
    return 1 if instruction == OPEN else -1 if instruction == CLOSE else 0


def can_print(job: Job, code: int, length: int, read: int) -> bool:
    """Whether a run could print again: it may read another instruction, or its last loop holds a `.`."""
    depth = 0
    for place in range(length - 1, -1, -1):
        instruction = code >> 3 * place & 7
        depth -= nesting(instruction)
        if instruction == PRINT and depth > 0:
            return True
        if depth <= 0:
            break
    return read + 3 <= job.bits


def advance(job: Job, at: int) -> int:
    """Run the state at `at` until it stops, giving the edge to its leaf, or until it NEEDS something."""
    state = job.states
    read, head, register, steps = state[at + READ], state[at + HEAD], state[at + REGISTER], state[at + STEPS]
    chunks, word, skipping = state[at + CHUNKS], state[at + WORD], state[at + SKIPPING]
    code, length, counter, loops = (
        state[at + CODE],
        state[at + LENGTH],
        state[at + COUNTER],
        state[at + LOOPS],
    )
    member = job.groups[state[at + GROUP] * GROUP_FIELDS + MEMBER]
    differs_at = job.groups[state[at + GROUP] * GROUP_FIELDS + DIFFERS_AT]
    # Brent's cycle search, over the backward jumps since the last output.
    marked_counter, marked_head, lowest, jumps = -1, 0, 0, 0
    need, starved, cut = 0, False, False
    while True:
        if steps == job.steps:
            cut = True
            break
        if counter == length:
            need, starved = NEEDS_INSTRUCTION, read + 3 > job.bits
            break
        instruction = code >> 3 * counter & 7
        if head >= differs_at and not skipping and instruction > RIGHT and instruction != PRINT:
            need = NEEDS_CELL
            break
        counter += 1
        steps += 1
        if skipping:
            skipping += nesting(instruction)
        elif instruction == LEFT:
            if head == 0:
                break
            head -= 1
            lowest = min(lowest, head)
        elif instruction == RIGHT:
            if head == job.cells - 1:
                cut = True
                break
            head += 1
        elif instruction == FLIP:
            state[at + TAPE + head // WORD_CELLS] ^= 1 << head % WORD_CELLS
        elif instruction == XOR:
            register ^= cell(job, state, at + TAPE, member, head)
        elif instruction == PRINT:
            if word >> WORD_BITS:
                chunks, word = node(job, CHUNK, chunks, word) >> 1, 1
            word = 2 * word + register
            marked_counter, jumps = -1, 0
        elif instruction == DATA:
            need, starved = NEEDS_DATA, read == job.bits
            break
        elif instruction == OPEN:
            if cell(job, state, at + TAPE, member, head):
                loops |= 1 << counter
            else:
                skipping = 1
        elif loops == 0:
            break
        else:
            start = counter - 1
            while not loops >> start & 1:
                start -= 1
            if not cell(job, state, at + TAPE, member, head):
                loops ^= 1 << start
                continue
            counter = start
            comparable = head == marked_head or (head > marked_head and differs_at == job.cells)
            if (
                counter == marked_counter
                and comparable
                and repeats(job, at, member, lowest, head - marked_head)
            ):
                break  # it would go on like this for ever, printing and reading nothing
            jumps += 1
            if jumps & (jumps - 1) == 0:
                marked_counter, marked_head, lowest = counter, head, head
                for offset in range(job.words):
                    job.marked[offset] = state[at + TAPE + offset]
    if need == 0 or starved:
        unfinished = job.unbounded and cut and can_print(job, code, length, read)
        return node(job, UNFINISHED if unfinished else OUTPUT, chunks, word) | (
            1 if starved or job.unbounded else 0
        )
    state[at + HEAD], state[at + REGISTER], state[at + STEPS] = head, register, steps
    state[at + CHUNKS], state[at + WORD], state[at + SKIPPING] = chunks, word, skipping
    state[at + COUNTER], state[at + LOOPS] = counter, loops
    return need


def forget_dead_code(job: Job, at: int) -> bool:
    """Drop the code that no `]` still to come can jump back to. Says whether other paths may meet here."""
    state = job.states
    closable = (job.bits - state[at + READ]) // 3 - state[at + SKIPPING]
    loops, length = state[at + LOOPS], state[at + LENGTH]
    dead = place = length
    while closable > 0 and place > 0:
        if loops >> place & 1:
            dead = place - 1
            closable -= 1
        place -= 1
    state[at + CODE] >>= 3 * dead
    state[at + LOOPS] = loops >> dead & ~1
    state[at + LENGTH] = state[at + COUNTER] = length - dead
    return bool(dead > 0)


def choose(job: Job, at: int, need: int, choice: int) -> None:
    """Give the state at `at` one value of what it needs."""
    state = job.states
    group = state[at + GROUP] * GROUP_FIELDS
    if need == NEEDS_INSTRUCTION:
        state[at + CODE] |= choice << 3 * state[at + LENGTH]
        state[at + LENGTH] += 1
        state[at + READ] += 3
    elif need == NEEDS_DATA:
        head = state[at + HEAD]
        change = choice ^ cell(job, state, at + TAPE, job.groups[group + MEMBER], head)
        state[at + TAPE + head // WORD_CELLS] ^= change << head % WORD_CELLS
        state[at + READ] += 1
    else:
        state[at + GROUP] = job.groups[group + HALVES] + choice


def answer_last_instruction(job: Job, at: int, record: int) -> int:
    """Answer for a program's last instruction without running it, as far as possible; says how many values.

    Most states wait here, and whatever comes, the program then asks for bits that it does not have.
    """
    state, records, answers = job.states, job.records, record + ANSWERS
    chunks, word, head = state[at + CHUNKS], state[at + WORD], state[at + HEAD]
    if state[at + READ] + 6 <= job.bits or state[at + STEPS] + 1 == job.steps or word >> WORD_BITS:
        return 0
    halted = node(job, OUTPUT, chunks, word) | (1 if job.unbounded else 0)
    for instruction in range(8):
        records[answers + instruction] = halted | 1
    if state[at + SKIPPING]:
        return 8
    if head == 0:
        records[answers + LEFT] = halted
    if head == job.cells - 1:
        records[answers + RIGHT] = halted
    records[answers + PRINT] = node(job, OUTPUT, chunks, 2 * word + state[at + REGISTER]) | 1
    if state[at + LOOPS] == 0:
        records[answers + CLOSE] = halted
        return 8
    group = state[at + GROUP] * GROUP_FIELDS
    known = head < job.groups[group + DIFFERS_AT]
    return 8 if known and not cell(job, state, at + TAPE, job.groups[group + MEMBER], head) else CLOSE


def combine(job: Job, at: int, record: int) -> int:
    """The diagram for a state, from the answers for all values of what it needs."""
    records, answers = job.records, record + ANSWERS
    if records[record + NEED] == NEEDS_CELL:
        return join(job, job.states[at + GROUP], records[answers], records[answers + 1])
    for level in range(bits_needed(records[record + NEED]) - 1, -1, -1):
        bit = job.states[at + READ] + level + 1
        for i in range(1 << level):
            records[answers + i] = branch(job, bit, records[answers + 2 * i], records[answers + 2 * i + 1])
    return int(records[answers])


def bits_needed(need: int) -> int:
    return 3 if need == NEEDS_INSTRUCTION else 1


def explore(arrays: Job, prefix: int, prefix_bits: int) -> int:
    """The diagram for the programs that share their first `prefix_bits` bits with the program `prefix`."""
    job = with_addresses(arrays)
    state, records, memo = job.states, job.records, job.memo
    width = TAPE + job.words
    for field in range(width):
        state[field] = 1 if field == WORD else 0
    at, record, wanted = 0, 0, True
    while job.nodes[1]:
        result = need = advance(job, at) if wanted else OTHER_TASK
        slot = -1
        shared = need == NEEDS_INSTRUCTION and forget_dead_code(job, at)
        # Within the prefix an answer is partial, and at the last instruction it costs less than a look-up.
        if shared and prefix_bits <= state[at + READ] <= job.bits - 6:
            slot = 0
            for field in range(width):
                slot = (slot * 0x9E3779B1 + state[at + field]) & 0x7FFFFFFFFFFFFFFF
            slot = (mix(slot, 0) & job.memo_mask) * (width + 1)
            field = 0
            while field < width and memo[slot + field] == state[at + field]:
                field += 1
            if field == width:
                result = memo[slot + width]
        if result < 0:
            records[record + NEED], records[record + MEMO_SLOT] = need, slot
            records[record + CHOICE] = (
                answer_last_instruction(job, at, record) if need == NEEDS_INSTRUCTION else 0
            )
        # Hand answers up, until some state has a value left that must be tried.
        answered = result >= 0
        while True:
            if answered:
                if at == 0:
                    return result
                at, record = at - width, record - RECORD
                records[record + ANSWERS + records[record + CHOICE]] = result
                records[record + CHOICE] += 1
            need, choice = records[record + NEED], records[record + CHOICE]
            if choice < 1 << bits_needed(need):
                break
            result, answered = combine(job, at, record), True
            slot = records[record + MEMO_SLOT]
            if slot >= 0:
                for field in range(width):
                    memo[slot + field] = state[at + field]
                memo[slot + width] = result
        for field in range(width):
            state[at + width + field] = state[at + field]
        at, record = at + width, record + RECORD
        read, size = state[at + READ], bits_needed(need)
        wanted = need == NEEDS_CELL or read >= prefix_bits
        if not wanted:
            difference = (prefix >> job.bits - read - size ^ choice) & (1 << size) - 1
            wanted = difference >> max(0, read + size - prefix_bits) == 0
        choose(job, at, need, choice)
    return OTHER_TASK
