"""What is known while a formula is read, and the search through its readings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Generic, Literal, NamedTuple, Self, TypeVar

from regretproof.latex.formulas.atoms import GROUPING, TOO_DEEP, Atom, Misfit, Row, show
from regretproof.latex.formulas.values import Value, call
from regretproof.latex.scope import MAX_READINGS, Declared, Scope
from regretproof.latex.tokens import Unread

T = TypeVar("T")
_MAX_ATTEMPTS = 64


class Usage(NamedTuple):
    """How a paper writes a name."""

    spelling: tuple[str, ...]
    layout: tuple[str, ...] | None  # Where each argument stands: "_", "^", "^()" or "()".
    example: str


class Choice(NamedTuple):
    option: int
    options: int
    in_order: bool  # Whether a later option is tried only if this one makes no sense.


@dataclass
class Attempt:
    """One pass over a formula. It takes the planned option at each choice, and the first past the plan."""

    plan: Sequence[int] = ()
    widened: Mapping[int, int] = field(default_factory=dict)  # How many more terms the nth sum takes.
    choices: dict[Hashable, Choice] = field(default_factory=dict)
    advice: dict[str, None] = field(default_factory=dict)
    widths: list[int] = field(default_factory=list)  # How many more terms each sum could take.
    usages: dict[str, Usage] = field(default_factory=dict)
    depth: int = 0
    factors: int = 0

    def choose(self, question: Hashable, options: Sequence[T], advice: str | None) -> T:
        """A question has one answer throughout a formula. With no advice, the first that fits is certain."""
        if len(options) == 1:
            return options[0]
        if question not in self.choices:
            place = len(self.choices)
            option = self.plan[place] if place < len(self.plan) else 0
            self.choices[question] = Choice(option, len(options), advice is None)
            self.advice |= {advice: None} if advice else {}
        return options[min(self.choices[question].option, len(options) - 1)]

    @property
    def taken(self) -> list[int]:
        return [choice.option for choice in self.choices.values()]


class Cursor:
    def __init__(self, row: Row) -> None:
        self.row, self.place = row, 0
        self.role = ""  # "denominator" or "argument", within one that has no brackets.

    @contextmanager
    def within(self, role: Literal["denominator", "argument"]) -> Iterator[None]:
        outer, self.role = self.role, role
        yield
        self.role = outer

    def peek(self, ahead: int = 0) -> Atom | None:
        return self.row[self.place + ahead] if self.place + ahead < len(self.row) else None

    def take(self) -> Atom:
        if (atom := self.peek()) is None:
            raise Misfit("the formula ends with a sign that needs something after it")
        self.place += 1
        return atom

    @property
    def rest(self) -> Row:
        return self.row[self.place :]

    @property
    def brackets(self) -> Atom | None:
        """The next atom, if it is brackets that only group."""
        atom = self.peek()
        return atom if atom and atom.text in GROUPING else None

    def take_brackets(self, function: Atom) -> Atom:
        if not self.brackets:
            raise Misfit(f"`{show((function,))}` has no argument in brackets")
        return self.take()


Stop = Callable[[Atom], bool]  # Whether a product ends before this atom.


@dataclass(frozen=True)
class Reading(ABC):
    """`expressions.Reader` says what each form means. The parts that it calls on need only this."""

    scope: Scope
    attempt: Attempt
    elsewhere: frozenset[str] = frozenset()  # The names that are free in the link's other side.
    side: Row = ()
    bound: Mapping[str, Declared] = field(default_factory=dict)

    @abstractmethod
    def expression(self, row: Row) -> Value: ...

    @abstractmethod
    def condition(self, row: Row) -> Value: ...

    @abstractmethod
    def product(self, cursor: Cursor, stop: Stop | None = None) -> Value: ...

    @abstractmethod
    def terms(self, cursor: Cursor, end: int, stop: Stop | None = None) -> Value:
        """The sum of the terms that start before `end`. `stop` may cut the last one short."""

    def declared(self, name: str) -> Declared | None:
        if name in self.scope.unread and name not in self.bound:
            raise Unread(f"`{name}` cannot be used, since {self.scope.unread[name]}")
        return self.bound.get(name) or self.scope.names.get(name)

    def declares(self, name: str) -> bool:
        return name in self.bound or name in self.scope.names or name in self.scope.unread

    @property
    def fresh_index(self) -> str:
        """A name that nothing here has."""
        return next(name for name in (f"i{n or ''}" for n in count()) if not self.declares(name))

    @property
    def has_arrays(self) -> bool:
        return any(each.result.endswith(("vec", "mat")) for each in self.scope.names.values())

    def bind(self, name: str, sort: str) -> Self:
        return replace(self, bound={**self.bound, name: Declared((), sort)})

    def variable_for(self, letter: str) -> str:
        """The name of a new variable. A sequence keeps its meaning beside one of its letter."""
        declared = self.scope.names.get(letter)
        return f"{letter}_bare" if declared and declared.arguments else letter

    def variable(self, name: str) -> Value:
        """A declared name, with the sort of its result."""
        declared = self.declared(name)
        assert declared
        words = [word for word in declared.result.split() if word != "bounded"]
        return Value(name, words[-1], free=frozenset({name}), random="random" in words)

    def built_in(self, name: str, sort: str, *arguments: Value) -> Value:
        self.refuse_hidden(name)
        return call(name, sort, *arguments)

    def refuse_hidden(self, name: str) -> None:
        if self.declares(name):
            advice = f"declare yours as `{name}1`, and add `%@ read {name} as {name}1`"
            raise Unread(f"it needs the built-in `{name}`, which a declared name hides", advice)

    def resolved(self, row: Row) -> Row:
        if len(row) == 1 and row[0].kind == "either":
            return self.attempt.choose(row, row[0].parts, r"write the bars as \lvert and \rvert")
        return row


class Outcome(NamedTuple, Generic[T]):
    result: T
    attempt: Attempt


def _next_plan(attempt: Attempt, fitting: Sequence[Attempt]) -> list[int] | None:
    taken = attempt.taken
    for place, choice in reversed(list(enumerate(attempt.choices.values()))):
        is_settled = choice.in_order and any(
            each.taken[: place + 1] == taken[: place + 1] for each in fitting
        )
        if choice.option + 1 < choice.options and not is_settled:
            return [*taken[:place], choice.option + 1]
    return None


def explore(read: Callable[[Attempt], T]) -> list[Outcome[T]]:
    """Every reading that makes sense."""
    outcomes: list[Outcome[T]] = []
    misfits: list[Misfit] = []
    attempt = Attempt()
    for _ in range(_MAX_ATTEMPTS):
        try:
            outcomes.append(Outcome(read(attempt), attempt))
        except Misfit as misfit:
            misfits.append(misfit)
        except RecursionError:
            raise Unread(TOO_DEEP) from None
        if len({outcome.result for outcome in outcomes}) > MAX_READINGS:
            break
        if (plan := _next_plan(attempt, [outcome.attempt for outcome in outcomes])) is None:
            if outcomes:
                return outcomes
            break
        attempt = Attempt(plan)
    if not outcomes:
        raise misfits[0]
    raise Unread(f"it may be read in more than {MAX_READINGS} ways", "; ".join(outcomes[0].attempt.advice))
