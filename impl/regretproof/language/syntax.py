"""What a .thm file holds once it is read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import INT, NAT, PARAMETER, Symbol, Term, subterms

# An example's W is finite, and these two number its points. No user can write their names.
POINT, POINT_NUMBER = Symbol("#point", PARAMETER, (INT,)), Symbol("#number", INT, (PARAMETER,))
DIM = Symbol("#dim", NAT)  # under which an example or a witness holds the value of `dim`
SHOWN = Symbol("#shown", INT, (INT, PARAMETER))  # and the rows of `given`
_CONSTANTS = {"identity": "I", "pi": "pi", "dim": "dim"}


@dataclass(frozen=True)
class Have:
    """`have` or `show`. Inside `steps`, the `variables` of the claim's outer `all` are fixed and its
    conditions hold. With `induction`, the claim also holds at that variable, and `steps` lead to the next."""

    claim: Claim
    variables: tuple[Symbol, ...] = ()
    induction: Symbol | None = None
    label: Symbol | None = None  # the label that extends the history in an induction on histories
    steps: tuple[Step, ...] = ()


class Promise(Have):
    """That a `let` of sort nat is not negative where the statement uses it. No line of the text says so."""


@dataclass(frozen=True)
class Calc:
    """A chain, and the relation that it gives between its ends: none if it changes direction."""

    links: tuple[Claim, ...]
    ends: Claim | None


@dataclass(frozen=True)
class Use:
    """`use LEMMA(name=value, ...)`. A value of a function is a lambda."""

    lemma: Entry
    values: Mapping[Symbol, Term]
    line: int


Step = Have | Calc | Use


def nested(steps: Sequence[Step], level: int = 0) -> Iterator[tuple[Step, int]]:
    """Each step in the order of its lines, with the number of `have`s around it."""
    for step in steps:
        yield step, level
        if isinstance(step, Have):
            yield from nested(step.steps, level + 1)


def terms_of(steps: Sequence[Step]) -> Iterator[Term]:
    for step, _ in nested(steps):
        match step:
            case Have():
                yield step.claim.term
            case Calc():
                yield from (link.term for link in step.links)
            case Use():
                yield from step.values.values()


@dataclass(frozen=True)
class Example:
    """Closed terms for some of the variables; a lambda for a function. Point k of W is `POINT(k)`."""

    values: Mapping[Symbol, Term]
    prior: tuple[Term, ...]  # the weight of each point of W; empty if the example gives none
    line: int
    dim: int | None = None  # as stated, or else the length of its longest vector
    given: tuple[tuple[int, ...], ...] = ()  # what each point of W shows at each time; the last row repeats


@dataclass(frozen=True)
class WrittenDefinition:
    """A definition in its author's words. A `rec` has a row for its first line and one for each equation."""

    name: str
    file: Path
    line: int
    rows: tuple[str, ...]


@dataclass(eq=False)
class Entry:
    """A `theorem` or an `erratum`, with its proof. The last step ends in the conclusion."""

    name: str
    file: Path
    line: int
    summary: str
    is_erratum: bool
    statement: Statement
    examples: tuple[Example, ...]
    proof_file: Path
    scope: Statement  # the statement with the definitions that its proof adds
    steps: tuple[Step, ...] = ()
    source: str = ""  # its lines and those of its theories, `def`s and proof, without comments
    tags: tuple[str, ...] = ()  # of its header and of its proof's
    rules: tuple[Entry, ...] = ()  # the tagged theorems above it in its file
    example_none: bool = False  # its author gives no example of the hypotheses, and wants none asked for
    rests_on: tuple[WrittenDefinition, ...] = ()  # those that its hypotheses and its conclusion need
    includes: tuple[str, ...] = ()  # the names of its theories, each after those that it includes

    def definition_lines(self) -> list[str]:
        """The definitions that the statement rests on, as they are written."""
        return [
            row
            for first, *equations in (definition.rows for definition in self.rests_on)
            for row in (first, *(f"    {equation}" for equation in equations))
        ]

    @property
    def random_variables(self) -> tuple[str, ...]:
        """The theorem is claimed only where these are bounded."""
        return tuple(symbol.name for symbol in self.statement.variables if symbol in self.statement.random)

    @property
    def constants(self) -> tuple[str, ...]:
        """The built-in ones that it uses. A variable of the same name may have been meant."""
        claims = (claim.term for claim in (*self.statement.hypotheses, self.statement.conclusion))
        bodies = (body for definition in self.scope.definitions for body in definition.bodies)
        used = {term.op for term in subterms(*claims, *bodies, *terms_of(self.steps))}
        return tuple(name for op, name in _CONSTANTS.items() if op in used)

    @property
    def uses(self) -> list[Use]:
        return [step for step, _ in nested(self.steps) if isinstance(step, Use)]
