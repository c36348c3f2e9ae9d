"""Reads a model's formula into a straight-line program. The text is never executed.

Python's own parser gives up on a sum of a few thousand terms, which is what a wide network is,
so this one reads sums and products in a loop and recurses only into brackets.
"""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.signs import plain_signs

MAX_LENGTH = 2_000_000
MAX_NESTING = 100
MAX_EXPONENT = 64
_DERIVED = ("log2", "max", "min")
_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[^\W\d]\w*|\*\*|//|\S")


class Step(NamedTuple):
    """One operation on the results of earlier steps.

    `operation` is "variable" (`value` is its position), "number", "sum" (of any number of operands),
    "product" (of two), "negative", "reciprocal", "square" or the name of a function.
    """

    operation: str
    operands: tuple[int, ...] = ()
    value: Fraction | int = 0


@dataclass(frozen=True)
class Program:
    """Steps in the order in which they can be computed, and the positions of those that are results."""

    steps: tuple[Step, ...]
    results: tuple[int, ...]


class Builder:
    """Collects steps. A step that is asked for twice is stored once."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._positions: dict[Step, int] = {}

    def add(self, operation: str, *operands: int, value: Fraction | int = 0) -> int:
        if operation == "sum" and len(operands) == 1:
            return operands[0]
        if operation == "product" and operands[0] == operands[1]:
            operation, operands = "square", operands[:1]
        step = Step(operation, operands, value)
        if operation == "negative" and self.steps[operands[0]].operation == "number":
            step = Step("number", (), -self.steps[operands[0]].value)
        if step not in self._positions:
            self._positions[step] = len(self.steps)
            self.steps.append(step)
        return self._positions[step]

    def program(self, results: Iterable[int]) -> Program:
        return Program(tuple(self.steps), tuple(results))


def read_formulas(texts: Sequence[str], variables: Sequence[str], functions: Sequence[str]) -> Program:
    """One result for each text. A name stands for its position in `variables`."""
    builder = Builder()
    positions = {name: position for position, name in enumerate(variables)}
    return builder.program([_Reader(text, positions, functions, builder).formula() for text in texts])


class _Reader:
    """Python's grammar and precedence, for arithmetic and function calls only."""

    def __init__(
        self, text: str, variables: dict[str, int], functions: Sequence[str], builder: Builder
    ) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
        self.tokens = ["", *reversed(_TOKEN.findall(plain_signs(text)))]
        self.variables, self.builder, self.add = variables, builder, builder.add
        self.functions, self.depth = sorted([*functions, *_DERIVED]), 0

    def formula(self) -> int:
        result = self._sum()
        self._expect("")
        return result

    def _take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(self.tokens[-1], repr(token) if token else "an operator (+ - * / **)")

    @staticmethod
    def _unexpected(token: str, wanted: str) -> InputError:
        found = f"has {token[:40]!r}" if token else "ends"
        hint = "; write ** for a power" if token == "^" else ""
        return InputError(f"the formula {found} where {wanted} should be{hint}")

    def _sum(self) -> int:
        terms = [self._product()]
        while self.tokens[-1] in ("+", "-"):
            subtracted = self.tokens.pop() == "-"
            term = self._product()
            terms.append(self.add("negative", term) if subtracted else term)
        return self.add("sum", *terms)

    def _product(self) -> int:
        result = self._factor()
        while self.tokens[-1] in ("*", "/"):
            divided = self.tokens.pop() == "/"
            factor = self._factor()
            result = self.add("product", result, self.add("reciprocal", factor) if divided else factor)
        return result

    def _factor(self) -> int:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_NESTING}")
        if self._take("-"):
            result = self.add("negative", self._factor())
        elif self._take("+"):
            result = self._factor()
        else:
            result = self._atom()
            if self._take("**"):
                result = self._power(result, self._factor())
        self.depth -= 1
        return result

    def _power(self, base: int, exponent: int) -> int:
        step = self.builder.steps[exponent]
        if step.operation != "number" or step.value.denominator > 2:
            return self.add("exp", self.add("product", exponent, self.add("ln", base)))
        if abs(Fraction(step.value)) > MAX_EXPONENT:
            raise InputError(f"the formula has an exponent above the limit of {MAX_EXPONENT}")
        if step.value == 0:
            return self.add("number", value=1)
        if step.value.denominator == 2:
            base = self.add("sqrt", base)
        result = base
        for bit in f"{abs(step.value.numerator):b}"[1:]:
            result = self.add("square", result)
            if bit == "1":
                result = self.add("product", result, base)
        return result if step.value > 0 else self.add("reciprocal", result)

    def _atom(self) -> int:
        token = self.tokens.pop()
        if token == "(":
            result = self._sum()
            self._expect(")")
            return result
        if re.match(r"\.?[0-9]", token):
            if len(token) > 100 or abs(int(token.lower().partition("e")[2] or 0)) > 200:
                raise InputError(f"the number {token[:40]} in the formula is out of range")
            return self.add("number", value=Fraction(token))
        if token in self.variables:
            return self.add("variable", value=self.variables[token])
        if token in self.functions:
            return self._call(token)
        if not token.isidentifier():
            raise self._unexpected(token, "a number, a name or a bracket")
        if self.tokens[-1] == "(":
            known = ", ".join(self.functions)
            raise InputError(f"unknown function {token[:40]!r} in the formula; the functions are {known}")
        close = difflib.get_close_matches(token[:40], self.variables, 1)
        hint = f"did you mean {close[0]!r}?" if close else "it is neither a weight nor an input"
        raise InputError(f"unknown name {token[:40]!r} in the formula; {hint}")

    def _call(self, function: str) -> int:
        self._expect("(")
        result = self._sum()
        while function in ("max", "min") and self._take(","):
            other = self._sum()
            if self.builder.steps[result].operation == "number":  # so that max(0, t) is plainly a ReLU
                result, other = other, result
            excess = self.add("relu", self.add("sum", result, self.add("negative", other)))
            terms = (other, excess) if function == "max" else (result, self.add("negative", excess))
            result = self.add("sum", *terms)
        self._expect(")")
        if function == "log2":
            scale = self.add("reciprocal", self.add("ln", self.add("number", value=2)))
            return self.add("product", self.add("ln", result), scale)
        return result if function in _DERIVED else self.add(function, result)
