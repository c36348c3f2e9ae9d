"""The K-node network of Macleod's Definition 7. Theorem 1 says that it is weighted majority; it is not."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Literal, get_args

from regretproof.errors import InputError
from regretproof.inductors.arguments import Reward
from regretproof.inductors.reference.voter import Voter

Order = Literal["15-16-17", "15-17-16", "16-15-17"]
Flow = Literal["every-node", "input-node"]
Reinforce = Literal["column", "entry", "column-by-share", "column-and-row"]
Scale = Literal["start-even", "start-one", "rows", "columns"]
Readout = Literal["nodes", "look-ahead"]
_CHOICES = [get_args(choice) for choice in (Order, Flow, Reinforce, Scale, Readout)]


@dataclass(frozen=True)
class Reading:
    """One answer to each question that Definition 7 leaves open. The defaults are the rules as printed.

    order:     in which order the three rules run on a symbol.
    flow:      which nodes (16) gives a new weight.
    reinforce: which connections (17) rewards. `entry` is the one from the previous symbol's node;
               `column-by-share` scales the reward by the source node's share before the symbol.
    scale:     connections start at 1/K or at 1, or each row or column is kept summing to 1.
    readout:   whether the votes are the nodes' weights, or what (16) would make of them.
    """

    order: Order = "15-16-17"
    flow: Flow = "every-node"
    reinforce: Reinforce = "column"
    scale: Scale = "start-even"
    readout: Readout = "nodes"

    def __post_init__(self) -> None:
        for (question, answer), choices in zip(vars(self).items(), _CHOICES, strict=True):
            if answer not in choices:
                raise InputError(f"a reading's {question} is one of {', '.join(choices)}, not {answer!r}")

    @property
    def code(self) -> str:
        """The place of each answer among its choices; the rules as printed are 00000."""
        answers = zip(vars(self).values(), _CHOICES, strict=True)
        return "".join(str(choices.index(answer)) for answer, choices in answers)


AS_PRINTED = Reading()


def all_readings() -> list[Reading]:
    readings = (Reading(*answers) for answers in product(*_CHOICES))
    # When every node flows, starting at 1 and not 1/K scales all votes alike.
    return [reading for reading in readings if (reading.flow, reading.scale) != ("every-node", "start-one")]


class Network(Voter):
    """Node j stands for symbol j. Further nodes carry weight and do not vote."""

    def __init__(
        self, states: int, reward: Reward = 2, alphabet: int = 2, reading: Reading = AS_PRINTED
    ) -> None:
        super().__init__(states, reward, alphabet)
        if alphabet > states:
            raise InputError(f"the network needs a node for each of the {alphabet} symbols, not {states}")
        self.reading, self.nodes = reading, [Fraction(1, self.states)] * states
        start = Fraction(1) if reading.scale == "start-one" else self.nodes[0]
        self.connections = [[start] * states for _ in range(states)]
        self.previous: int | None = None

    def votes(self) -> list[Fraction]:
        if self.reading.readout == "look-ahead":
            return [self._inflow(j) for j in range(self.alphabet)]
        return self.nodes[: self.alphabet]

    def _learn(self, label: int) -> None:
        reward_connections = partial(self._reward_connections, shares=self.nodes[:])
        rules: dict[str, Callable[[int], None]] = {
            "15": self._reward_node,
            "16": self._flow,
            "17": reward_connections,
        }
        for number in self.reading.order.split("-"):
            rules[number](label)
        # No rule depends on the nodes' common scale, and left alone it has t^2 digits after t symbols.
        total = sum(self.nodes)
        self.nodes = [weight / total for weight in self.nodes]
        self.previous = label

    def _inflow(self, j: int) -> Fraction:
        return sum(
            (row[j] * weight for row, weight in zip(self.connections, self.nodes, strict=True)), Fraction(0)
        )

    def _reward_node(self, j: int) -> None:
        self.nodes[j] *= self.reward

    def _flow(self, j: int) -> None:
        if self.reading.flow == "every-node":
            self.nodes = [self._inflow(k) for k in range(self.states)]
        else:
            self.nodes[j] = self._inflow(j)

    def _reward_connections(self, j: int, shares: list[Fraction]) -> None:
        w, nodes = self.connections, range(self.states)
        match self.reading.reinforce:
            case "column":
                factors = {(i, j): self.reward for i in nodes}
            case "entry":
                factors = {} if self.previous is None else {(self.previous, j): self.reward}
            case "column-by-share":
                factors = {(i, j): 1 + (self.reward - 1) * shares[i] for i in nodes}
            case "column-and-row":
                factors = {entry: self.reward for i in nodes for entry in ((i, j), (j, i))}
        for (i, k), factor in factors.items():
            w[i][k] *= factor
        if self.reading.scale == "rows":
            self.connections = [[entry / sum(row) for entry in row] for row in w]
        elif self.reading.scale == "columns":
            self.connections = [[row[k] / sum(other[k] for other in w) for k in nodes] for row in w]
