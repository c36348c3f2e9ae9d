"""A monotone machine with a binary work tape, a time limit and a space limit."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Protocol

from regretproof.errors import InputError
from regretproof.inductors.arguments import whole

INSTRUCTIONS = "<>+^.,[]"  # an instruction's three bits spell its place in this string

Stop = Literal["halted", "starved", "time", "space"]


def probability(output: str) -> Fraction:
    """The output as a repeating binary fraction: 1 is 1, 10 is 2/3, and no output is 1/2."""
    return Fraction(int(output, 2), 2 ** len(output) - 1) if output else Fraction(1, 2)


@dataclass(frozen=True)
class Run:
    """What one program did on one input. It starved if it asked for a bit past its end."""

    output: str
    stop: Stop
    steps: int
    bits_read: int

    @property
    def probability(self) -> Fraction:
        """The probability that the program gives label 1."""
        return probability(self.output)

    @property
    def reads_no_further(self) -> bool:
        """Whether every extension of the program runs in just the same way."""
        return self.stop != "starved"


class Machine(Protocol):
    def run(self, program: str, x: str, /) -> Run: ...


def check_bits(text: str, what: str) -> str:
    if not isinstance(text, str) or text.strip("01"):
        raise InputError(f"{what} must be a string of 0s and 1s, not {text!r:.40}")
    return text


def distinct_inputs(inputs: Iterable[str]) -> frozenset[str]:
    if isinstance(inputs, str):
        raise InputError(f"the inputs must be a list of strings, not the one string {inputs!r:.40}")
    return frozenset(check_bits(x, "an input") for x in inputs)


def assemble(code: str) -> str:
    """The bits of a program written with `INSTRUCTIONS`. A 0 or 1 stands for itself, as data for `,`."""
    spelling = {sign: f"{place:03b}" for place, sign in enumerate(INSTRUCTIONS)} | {"0": "0", "1": "1"}
    try:
        return "".join(spelling[sign] for sign in "".join(code.split()))
    except KeyError as error:
        raise InputError(f"{error} is not an instruction; they are {' '.join(INSTRUCTIONS)}") from None


@dataclass(frozen=True)
class TapeMachine:
    """Stops after `steps` instructions, or when the head leaves its `cells` cells."""

    steps: int = 64
    cells: int = 16

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", whole("cells", self.cells, 1))
        object.__setattr__(self, "steps", whole("steps", self.steps, 0))

    @classmethod
    def fitting(
        cls, inputs: Iterable[str], steps: int | None = None, cells: int | None = None
    ) -> "TapeMachine":
        """A limit that is not given is made wide enough for a short loop to pass over the longest input."""
        if cells is None:
            cells = max(cls.cells, 2 * max(map(len, distinct_inputs(inputs)), default=0) + 2)
        return cls(4 * cells if steps is None else steps, cells)

    def check_input(self, x: str) -> None:
        check_bits(x, "an input")
        if 2 * len(x) > self.cells:
            raise InputError(f"an input of {len(x)} bits needs {2 * len(x)} cells, not {self.cells}")

    def read_in(self, x: str) -> list[int]:
        """The starting tape. Input bit b takes the cells `1 b`, so a program can find the input's end."""
        self.check_input(x)
        return [cell for bit in x for cell in (1, int(bit))] + [0] * (self.cells - 2 * len(x))

    def run(self, program: str, x: str) -> Run:
        return self.trace(program, x)[0]

    def trace(self, program: str, x: str) -> tuple[Run, str]:
        """The run, and the program as it was read on this input, in the notation of `assemble`."""
        check_bits(program, "a program")
        tape = self.read_in(x)
        code = text = output = ""
        loops: list[int] = []
        head = register = counter = skipping = read = steps = 0

        def stopped(why: Stop) -> tuple[Run, str]:
            return Run(output, why, steps, read), text

        while steps < self.steps:
            if counter == len(code):
                if read + 3 > len(program):
                    return stopped("starved")
                code += INSTRUCTIONS[int(program[read : read + 3], 2)]
                text += code[-1]
                read += 3
            instruction = code[counter]
            counter += 1
            steps += 1
            if skipping:
                skipping += {"[": 1, "]": -1}.get(instruction, 0)
                continue
            match instruction:
                case "<" if head == 0:
                    return stopped("halted")
                case "<":
                    head -= 1
                case ">" if head == self.cells - 1:
                    return stopped("space")
                case ">":
                    head += 1
                case "+":
                    tape[head] ^= 1
                case "^":
                    register ^= tape[head]
                case ".":
                    output += str(register)
                case "," if read == len(program):
                    return stopped("starved")
                case ",":
                    tape[head] = int(program[read])
                    text += program[read]
                    read += 1
                case "[" if tape[head]:
                    loops.append(counter)
                case "[":
                    skipping = 1
                case "]" if not loops:
                    return stopped("halted")
                case "]" if tape[head]:
                    counter = loops[-1]
                case "]":
                    loops.pop()
        return stopped("time")
