"""A second monotone machine, of another kind: registers that hold whole numbers, and jumps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from regretproof.errors import InputError
from regretproof.inductors.programs.machine import Run, Stop, check_bits

# An instruction is three bits for its place here, then its registers (r) and jump (j) in Elias's gamma code.
OPERANDS = {
    "end": "",  # halt; the code stops here, and the program's other bits are data
    "inc": "r",  # add 1
    "dec": "rj",  # jump if 0, or else subtract 1
    "shift": "rrj",  # move the first register's last bit to the end of the second; jump if it is 1
    "odd": "rj",  # jump if odd
    "read": "r",  # put the program's next bit at the register's end
    "print": "r",  # print the last bit
    "jump": "j",
}
_NAMES = list(OPERANDS)

Instruction = tuple[str, list[int]]


def _gamma(number: int) -> str:
    return "0" * ((number + 1).bit_length() - 1) + f"{number + 1:b}"


def assemble_registers(text: str, registers: list[str]) -> str:
    """The bits for statements such as `again: dec count done`. A jump left out goes to the next one."""
    labels, statements = dict[str, int](), list[list[str]]()
    for line in text.splitlines():
        *names, statement = line.partition("#")[0].split(":")
        labels |= {name.strip(): len(statements) for name in names}
        if statement.strip():
            statements.append(statement.split())
    bits = ""
    for place, (name, *operands) in enumerate(statements):
        try:
            bits += f"{_NAMES.index(name):03b}"
            for index, kind in enumerate(OPERANDS[name]):
                if kind == "r":
                    bits += _gamma(registers.index(operands[index]))
                else:
                    distance = labels[operands[index]] - place - 1 if index < len(operands) else 0
                    bits += _gamma(2 * distance if distance >= 0 else -2 * distance - 1)
        except (ValueError, LookupError):
            raise InputError(f"cannot assemble `{' '.join([name, *operands])}`") from None
    return bits


def _instructions(program: str) -> Iterator[tuple[Instruction, int]]:
    """Each whole instruction up to `end`, with the number of bits read so far."""
    read, place, name = 0, 0, ""
    while name != "end" and read + 3 <= len(program):
        name, operands = _NAMES[int(program[read : read + 3], 2)], []
        read, place = read + 3, place + 1
        for kind in OPERANDS[name]:
            first = program.find("1", read)
            read += 2 * (first - read) + 1
            if first < 0 or read > len(program):
                return
            number = int(program[first:read], 2) - 1
            operands.append(
                number if kind == "r" else place + (~(number // 2) if number % 2 else number // 2)
            )
        yield (name, operands), read


@lru_cache(maxsize=8)
def _load(program: str, steps: int) -> tuple[list[Instruction], int]:
    loaded = list(islice(_instructions(program), steps))
    return [instruction for instruction, _ in loaded], loaded[-1][1] if loaded else 0


@dataclass(frozen=True)
class RegisterMachine:
    """Loads its code, at one step an instruction, and runs it. Register 0 starts as a 1 and then the input.

    It stops after `steps` steps, or when its registers together hold more than `space` bits.
    """

    steps: int
    space: int

    def run(self, program: str, x: str) -> Run:
        check_bits(program, "a program")
        check_bits(x, "an input")
        code, read = _load(program, self.steps)
        registers = defaultdict(int, {0: int("1" + x, 2)})
        output, counter, steps, space = "", 0, len(code), len(x) + 1

        def stopped(why: Stop) -> Run:
            return Run(output, why, steps, read)

        def store(register: int, value: int) -> None:
            nonlocal space
            space += value.bit_length() - registers[register].bit_length()
            registers[register] = value

        if steps < self.steps and (not code or code[-1][0] != "end"):
            return stopped("starved")
        while steps < self.steps:
            if space > self.space:
                return stopped("space")
            name, operands = code[counter] if 0 <= counter < len(code) else ("end", [])
            counter += 1
            steps += 1
            match name, operands:
                case "dec", [register, target]:
                    if registers[register]:
                        store(register, registers[register] - 1)
                    else:
                        counter = target
                case "shift", [giver, taker, target]:
                    bit = registers[giver] & 1
                    store(giver, registers[giver] >> 1)
                    store(taker, 2 * registers[taker] + bit)
                    counter = target if bit else counter
                case "inc", [register]:
                    store(register, registers[register] + 1)
                case "jump", [target]:
                    counter = target
                case "odd", [register, target]:
                    counter = target if registers[register] & 1 else counter
                case "print", [register]:
                    output += str(registers[register] & 1)
                case "read", [register]:
                    if read == len(program):
                        return stopped("starved")
                    store(register, 2 * registers[register] + int(program[read]))
                    read += 1
                case _:
                    return stopped("halted")
        return stopped("time")
