"""A fixed-point evaluator of a network, written in the register machine's code (Bushnaq's Conjecture 1).

The code depends on the network's shape alone. The weights follow it in the program, and are read as needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count

from regretproof.inductors.arguments import whole
from regretproof.inductors.programs.machine import Run
from regretproof.inductors.programs.registers import RegisterMachine, assemble_registers
from regretproof.inductors.programs.relu_network import ReluNetwork

# `used`, `unused` and `made` are stacks of words, each on a 1 that marks its end; `used` starts as the input.
# A unit's sum is `plus` - `minus`, and `value` is the number that is being multiplied. `zero` stays 0.
# `shape` is a stack of bits, which say after each hidden unit whether its layer goes on.
REGISTERS = [
    *("used", "low", "value", "plus", "count", "kept", "zero", "minus", "spare"),
    *("turns", "unused", "made", "shape"),
]

# A line in capitals is one of `MACROS`, or `SET register number`.
CODE = """
          SET shape {shape}
          inc unused
layer:    inc made
unit:     MOVE unused used
          SET value {one}              # the bias is the weight of a constant 1
multiply: SET turns {weight_bits}
digit:    dec turns next
          read spare                   # a weight's bits, lowest first, stand for -1 and 1
          dec spare negative
          ADD plus value
          jump double
negative: ADD minus value
double:   shift zero value
          jump digit
next:     CLEAR value
          dec unused
          dec unused summed
          inc unused
          inc unused
          SET turns {word_bits}
fetch:    dec turns multiply
          shift zero value
          shift unused used set
          jump fetch
set:      inc value
          jump fetch

summed:   inc unused
          ADD value plus
          SUBTRACT value minus         # the ReLU of the sum
          dec shape
          dec shape output
          inc shape
          inc shape
          SET turns {surplus_bits}
round:    dec turns store
          shift value plus
          jump round
store:    SET turns {word_bits}
push:     dec turns stored
          shift value made
          jump push
stored:   CLEAR plus
          CLEAR minus
          shift shape spare same
          CLEAR used                   # the layer is complete, and is the next one's input
          inc used
          MOVE used made
          dec made
          jump layer
same:     dec spare
          jump unit

output:   SUBTRACT minus plus
          SET spare {output_one}
          ADD value spare
          ADD minus spare
          ADD minus value              # the probability is value / minus
          SET turns {digits}
divide:   dec turns stop
          shift zero value
          CLEAR plus
          ADD plus minus
          SUBTRACT plus value
          dec plus fits
          print zero
          jump divide
fits:     SUBTRACT value minus
          print made
          jump divide
stop:     end
"""

# `inc` and `dec` carry by themselves, so a sum takes one of them for each 1 among the second number's bits.
_BIT_BY_BIT = """
@bit:     dec {1} @back
          inc {1}
          inc count
          shift {1} kept @one
@lower:   shift {0} low
          jump @bit
@one:     %s
@back:    dec count @done
          shift low {0}
          shift kept {1}
          jump @back
@done:
"""
MACROS = {
    "ADD": _BIT_BY_BIT % "inc {0}\n jump @lower",
    # A difference below 0 gives 0.
    "SUBTRACT": _BIT_BY_BIT % "dec {0} @below\n jump @lower\n @below: CLEAR low\n jump @lower",
    "CLEAR": """
@again:   dec {0} @done
          odd {0} @again
          shift {0} zero
          jump @again
@done:
""",
    # Moves all that lies on the second stack's end mark to the first stack, which reverses it.
    "MOVE": """
@again:   dec {1}
          dec {1} @done
          inc {1}
          inc {1}
          shift {1} {0}
          jump @again
@done:    inc {1}
""",
}
# No macro spends more than this on one bit of a number.
_STEPS_PER_BIT = 20


def _expanded(code: str, copies: "count[int]") -> str:
    """The code with its macros written out. Each copy of a macro gets labels of its own."""
    lines = []
    for line in code.splitlines():
        label, colon, statement = line.partition("#")[0].rpartition(":")
        match statement.split():
            case ["SET", register, number]:
                digits = [f"inc {register}\n" * int(digit) for digit in f"{int(number):b}"]
                statement = f"shift zero {register}\n".join(digits)
            case [name, *registers] if name in MACROS:
                statement = _expanded(
                    MACROS[name].format(*registers).replace("@", f"{next(copies)}-"), copies
                )
        lines.append(label + colon + statement)
    return "\n".join(lines)


@dataclass(frozen=True)
class NetworkInterpreter:
    """`host` runs `prefix + tail(weights)` on `encode(x)`, and prints the network's probability of label 1.

    The tail has `weight_bits` bits a weight. They name one of the equal parts of its range, a cell, and
    the middle of the cell is used. Inputs and activations are rounded down to `weight_bits` binary places.
    """

    network: ReluNetwork
    weight_bits: int

    def __post_init__(self) -> None:
        whole("the bits of a weight", self.weight_bits, max(1, self.network.radius.bit_length() - 1))

    @property
    def tail_bits(self) -> int:
        return self.network.size * self.weight_bits

    @cached_property
    def prefix(self) -> str:
        surplus_bits = self.weight_bits - (self.network.radius.bit_length() - 1)
        goes_on = "".join("0" + "1" * (units - 1) for units in reversed(self.network.hidden))
        code = CODE.format(
            shape=int("1" + goes_on, 2),
            one=2**self.weight_bits,
            output_one=2 ** (self.weight_bits + surplus_bits),
            weight_bits=self.weight_bits,
            word_bits=self._word_bits,
            surplus_bits=surplus_bits,
            digits=self._digits,
        )
        return assemble_registers(_expanded(code, count()), REGISTERS)

    @cached_property
    def host(self) -> RegisterMachine:
        """The register machine, with limits that every tail and every input keep within."""
        widths = (self.network.inputs, *self.network.hidden)
        longest = self._largest[-1].bit_length() + 2 * self.weight_bits + 3
        macros = (self.weight_bits + 3) * self.network.size + 9 * sum(widths) + 4 * self._digits + 5
        steps = len(self.prefix) + _STEPS_PER_BIT * longest * macros
        return RegisterMachine(steps, 2 * max(widths) * self._word_bits + sum(widths) + 8 * longest)

    @cached_property
    def error(self) -> Fraction:
        """The ε̃ of the conjecture: on no input does a label get more than this many bits less than any
        weights in the tail's cell give it."""
        radius, last_place = self.network.radius, Fraction(1, 2**self.weight_bits)
        drift = last_place  # how far a layer's values can be from those of the real network
        for (inputs, _), largest in zip(self.network.layers, self._largest, strict=False):
            drift = inputs * radius * drift + radius * last_place * (inputs * largest + 1) + last_place
        # The slope of the logarithm of either probability in z is at most 1/2. Printing then moves a
        # probability by at most one last digit, which is a share `printing` of it. 3/2 is above 1 / ln 2.
        printing = Fraction(2 + self._largest[-1], 2**self._digits - 1)
        return Fraction(3, 2) * (drift / 2 + printing / (1 - printing))

    def tail(self, weights: Sequence[Fraction]) -> str:
        """The bits that name the cell of these weights."""
        self.network.check_weights(weights)
        cells, radius = 2**self.weight_bits, self.network.radius
        places = [min(cells - 1, math.floor((w + radius) * cells / (2 * radius))) for w in weights]
        return "".join(f"{places[i]:0{self.weight_bits}b}"[::-1] for i in self._reading_order())

    def encode(self, x: Sequence[Fraction]) -> str:
        """The machine's input: one word for each number."""
        self.network.check_input(x)
        return "".join(f"{math.floor(value * 2**self.weight_bits):0{self._word_bits}b}" for value in x)

    def run(self, tail: str, x: str) -> Run:
        return self.host.run(self.prefix + tail, x)

    def _reading_order(self) -> list[int]:
        """A hidden layer's values are stacked, so a unit of the next layer meets the last of them first."""
        order: list[int] = []
        for depth, (inputs, units) in enumerate(self.network.layers):
            for _ in range(units):
                bias, *others = range(len(order), len(order) + inputs + 1)
                order += [bias, *(reversed(others) if depth else others)]
        return order

    @cached_property
    def _largest(self) -> list[int]:
        """A bound on the size of the inputs, of each hidden layer's values, and of z."""
        bounds = [1]
        for inputs, _ in self.network.layers:
            bounds.append(self.network.radius * (inputs * bounds[-1] + 1))
        return bounds

    @property
    def _word_bits(self) -> int:
        return self._largest[-2].bit_length() + self.weight_bits

    @property
    def _digits(self) -> int:
        return (2 + self._largest[-1]).bit_length() + self.weight_bits
