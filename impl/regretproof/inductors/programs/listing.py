"""A tape program as code that a person can read."""

import re
from collections.abc import Iterable

from regretproof.inductors.programs.machine import TapeMachine, assemble

_STATEMENTS = {
    "<": "move left",
    ">": "move right",
    "+": "flip cell",
    "^": "register ^= cell",
    ".": "print register",
    ",0": "cell = 0",
    ",1": "cell = 1",
    ",": "cell = next program bit",
    "[": "while cell:",
}


def source(machine: TapeMachine, program: str, inputs: Iterable[str]) -> str:
    """The program's instructions, on the first input that reads the most of them.

    A `,` takes its bit from the program, so two inputs can split the same bits into different instructions.
    """
    traces = (machine.trace(program, x) for x in sorted(inputs))
    return max(traces, key=lambda trace: trace[0].bits_read)[1]


def pseudocode(text: str) -> str:
    """One statement a line, for a program in the notation of `assemble`."""
    assemble(text)  # refuses a sign that is no instruction
    lines: list[str] = []
    depth = 0
    for token in re.findall(r",[01]?|[01]+|.", "".join(text.split())):
        indent = "    " * depth
        if token == "]" and depth:
            if lines[-1].endswith(":"):
                lines.append(indent + "pass")
            depth -= 1
        elif token == "]":
            lines.append("halt")
        elif token[0] in "01" or (token[0] == "," and depth):
            # In a loop, each pass takes a new bit.
            lines.append(indent + (_STATEMENTS[","] if token[0] == "," else f"# data bits {token}"))
            lines[-1] += f"  # first {token[1]}" if token in (",0", ",1") else ""
        else:
            lines.append(indent + _STATEMENTS[token])
            if token == "[":
                depth += 1
    if depth:
        lines.append("    " * depth + "# the program ends inside this loop")
    return "\n".join(lines)
