"""What a theorem states, and the definition principle."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from regretproof.logic.building import BUILDER
from regretproof.logic.notation import plain
from regretproof.logic.substitution import forall, function_of, inputs_of, substitute
from regretproof.logic.terms import (
    HISTORY,
    NAT,
    NIL,
    PARAMETER,
    ZERO,
    Symbol,
    Term,
    eq,
    implies,
    le,
    make,
    subterms,
)


class DefinitionError(Exception):
    """A definition might not have exactly one solution."""


def for_every(variables: tuple[Symbol, ...], claim: Term) -> Term:
    """The claim for all values of the variables' declared sorts."""
    for variable in reversed(variables):
        claim = forall([variable], implies(le(ZERO, variable()), claim) if variable.result is NAT else claim)
    return claim


def sort_claims(symbol: Symbol, bounded: bool) -> list[Term]:
    """What a declaration says beyond its carrier: `nat` is not negative, and `bounded` can be integrated."""
    inputs = tuple(inputs_of(symbol))
    value = symbol(*(variable() for variable in inputs))
    claims = [for_every(inputs, le(ZERO, value))] if symbol.result is NAT else []
    if bounded:
        parameter = inputs[symbol.domain.index(PARAMETER)]
        others = tuple(variable for variable in inputs if variable != parameter)
        claims.append(for_every(others, BUILDER.is_bounded(function_of([parameter], value))))
    return claims


def _check_head(symbol: Symbol, parameters: tuple[Symbol, ...]) -> None:
    if len(set(parameters)) < len(parameters):
        raise DefinitionError(f"the parameters of {symbol.name} must differ")
    if [(each.result, each.domain) for each in parameters] != [(sort, ()) for sort in symbol.domain]:
        raise DefinitionError(f"the parameters of {symbol.name} must be variables of its argument sorts")


@dataclass(frozen=True)
class Definition:
    """`let symbol(parameters) = body`."""

    symbol: Symbol
    parameters: tuple[Symbol, ...]
    body: Term
    line: int

    def __post_init__(self) -> None:
        _check_head(self.symbol, self.parameters)
        if self.symbol.result is NAT or not self.symbol.result.accepts(self.body.sort):
            raise DefinitionError(f"the value of {self.symbol.name} is not of sort {self.symbol.result}")

    @property
    def outer_symbols(self) -> frozenset[Symbol]:
        return self.body.symbols - {*self.parameters}

    @property
    def bodies(self) -> tuple[Term, ...]:
        return (self.body,)


@dataclass(frozen=True)
class Recursion:
    """`rec`: the value is `base` where the parameter at `position` is 0 or nil, and `step` at its successor.

    The successor of a history adds `label`. In `step`, the parameter stands for the predecessor.
    """

    symbol: Symbol
    parameters: tuple[Symbol, ...]
    position: int
    label: Symbol | None
    base: Term
    step: Term
    line: int

    def __post_init__(self) -> None:
        _check_head(self.symbol, self.parameters)
        counter, name = self.parameters[self.position], self.symbol.name
        if self.position < 0 or counter.result is not (NAT if self.label is None else HISTORY):
            raise DefinitionError(f"{name} must recur on a nat or on a history")
        if self.label and (self.label in self.parameters or self.label != Symbol(self.label.name, NAT)):
            raise DefinitionError(f"the label of {name} must be a new nat")
        if not self.base.symbols.isdisjoint({self.symbol, counter, self.label}):
            raise DefinitionError(f"the first value of {name} cannot use {name} or {counter.name}")
        if any(inner.args[self.position] is not counter() for inner in self.calls):
            raise DefinitionError(f"the next value of {name} may use {name} only at {counter.name}")
        if not all(self.symbol.result.accepts(value.sort) for value in (self.base, self.step)):
            raise DefinitionError(f"the values of {name} are not of sort {self.symbol.result}")

    @property
    def outer_symbols(self) -> frozenset[Symbol]:
        return (self.base.symbols | self.step.symbols) - {self.symbol, self.label, *self.parameters}

    @property
    def bodies(self) -> tuple[Term, ...]:
        return self.base, self.step

    @property
    def calls(self) -> list[Term]:
        return [term for term in subterms(self.step) if term.op == "apply" and term.data == self.symbol]

    def cases(self) -> list[tuple[Term, Term]]:
        """The two sides of each equation."""
        counter = self.parameters[self.position]

        def value_at(index: Term) -> Term:
            return self.symbol(*(index if other == counter else other() for other in self.parameters))

        first = ZERO if self.label is None else NIL
        successor = counter() + 1 if self.label is None else make("ext", counter(), self.label())
        return [(value_at(first), self.base), (value_at(successor), self.step)]

    def equations(self) -> tuple[Term, Term]:
        others = tuple(other for other in self.parameters if other != self.parameters[self.position])
        variables = self.parameters if self.label is None else (*self.parameters, self.label)
        base, step = (eq(*sides) for sides in self.cases())
        return for_every(others, base), for_every(variables, step)


class Origin(NamedTuple):
    """Where a theory states a line."""

    theory: str
    file: Path
    line: int


@dataclass(frozen=True)
class Claim:
    """A formula as it was written, and the line on which it starts or which includes it."""

    term: Term
    line: int
    origin: Origin | None = None


@dataclass(frozen=True)
class Statement:
    """For all values of `variables` that satisfy `hypotheses`, `conclusion` holds."""

    variables: tuple[Symbol, ...]
    definitions: tuple[Definition | Recursion, ...]
    hypotheses: tuple[Claim, ...]
    conclusion: Claim
    bounded: frozenset[Symbol] = frozenset()  # the functions on W that are declared bounded, and all sets
    random: frozenset[Symbol] = frozenset()  # those whose last argument, in W, its text leaves unwritten

    def __post_init__(self) -> None:
        known = set(self.variables)
        for definition in self.definitions:
            symbol = definition.symbol
            if not known.isdisjoint({symbol, *definition.parameters}) or definition.outer_symbols - known:
                raise DefinitionError(f"{symbol.name} must be new, and use only what comes before it")
            known.add(symbol)

    @cached_property
    def defined(self) -> dict[Symbol, Definition | Recursion]:
        return {definition.symbol: definition for definition in self.definitions}

    @cached_property
    def recursions(self) -> tuple[Recursion, ...]:
        return tuple(definition for definition in self.definitions if isinstance(definition, Recursion))

    @cached_property
    def _unfoldings(self) -> dict[Symbol, Term]:
        values: dict[Symbol, Term] = {}
        for definition in self.definitions:
            if isinstance(definition, Definition):
                function = function_of(definition.parameters, definition.body)
                values[definition.symbol] = substitute(function, values)
        return values

    def meaning(self, term: Term) -> Term:
        """The term as the kernel sees it: no `let` and no abbreviation."""
        return plain(substitute(term, self._unfoldings))

    @cached_property
    def givens(self) -> tuple[Term, ...]:
        """What holds without any hypothesis: the variables' sorts, and the equations of the recursions."""
        sorts = [claim for symbol in self.variables for claim in sort_claims(symbol, symbol in self.bounded)]
        equations = [equation for recursion in self.recursions for equation in recursion.equations()]
        return tuple(dict.fromkeys(map(self.meaning, sorts + equations)))

    @cached_property
    def premises(self) -> tuple[Term, ...]:
        """All that a proof may assume."""
        return (*self.givens, *(self.meaning(hypothesis.term) for hypothesis in self.hypotheses))
