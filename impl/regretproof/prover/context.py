"""What is known at one point of a proof. A context never changes, so what is found in it is remembered."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from regretproof.logic.terms import Sort, Symbol, Term
from regretproof.prover.consequences import consequences_of, joins_equations
from regretproof.prover.facts import (
    Fact,
    assumed,
    discharged,
    generalised,
)
from regretproof.prover.lemmas import Library

_MAX_PENDING = 18


class OutOfEffort(Exception):
    """The search has used up its budget."""


@dataclass
class Session:
    """What all contexts of one theorem share. Effort is counted in steps, never in time."""

    library: Library
    plausible: Callable[[Term], bool] = lambda formula: True
    effort_left: float = float("inf")
    _pending: list[Term | str] = field(default_factory=list)

    @contextmanager
    def pending(self, subject: Term | str, most: int) -> Iterator[bool]:
        """Marks work on the subject, in any context. Yields False if it is already under way too often."""
        is_allowed = self._pending.count(subject) < most and len(self._pending) < _MAX_PENDING
        self._pending.append(subject)
        try:
            yield is_allowed
        finally:
            self._pending.pop()

    @contextmanager
    def at_most(self, effort: float) -> Iterator[None]:
        """Holds back all effort beyond this much."""
        reserve = max(self.effort_left - effort, 0)
        self.effort_left -= reserve
        try:
            yield
        finally:
            self.effort_left += reserve

    def spend(self, effort: int) -> None:
        self.effort_left -= effort
        if self.effort_left < 0:
            raise OutOfEffort


class Context:
    """Its parent's facts, and either a new variable, a new assumption or facts that were derived."""

    def __init__(
        self,
        session: Session,
        facts: Iterable[Fact] = (),
        parent: Context | None = None,
        *,
        variable: Symbol | None = None,
        assumption: Term | None = None,
        rewrites: bool | None = None,
    ) -> None:
        self.session, self.parent, self.variable, self.assumption = session, parent, variable, assumption
        self.library = session.library
        self.memo: dict[Hashable, Any] = {}
        # Whether the normal form unfolds the equations among the facts.
        self.rewrites: bool = rewrites if rewrites is not None else parent is None or parent.rewrites
        self.variables: tuple[Symbol, ...] = (
            *(parent.variables if parent else ()),
            *filter(None, [variable]),
        )
        given = [*facts, *([assumed(assumption)] if assumption else [])]
        pieces = [part for fact in given for part in (fact, *consequences_of(fact, self.library))]
        self.known: dict[Term, Fact] = dict(parent.known) if parent else {}
        self.new = [fact for fact in pieces if self.known.setdefault(fact.claim, fact) is fact]
        self.new = list({fact.claim: fact for fact in self.new if fact.claim.op != "and"}.values())
        self.ground: tuple[Fact, ...] = parent.ground if parent else ()
        self.ground += tuple(fact for fact in self.new if fact.claim.op != "forall")
        self.rules: tuple[Fact, ...] = parent.rules if parent else ()
        self.rules += tuple(f for f in self.new if f.claim.op == "forall" and not joins_equations(f.claim))
        # A context that only speaks of its newest variable leaves other terms to the context before it.
        inherited = parent.subject if parent and rewrites is None else None
        is_about = inherited is not None and all(inherited in fact.claim.symbols for fact in given)
        self.subject: Symbol | None = variable or (inherited if is_about else None)

    def _child(self, key: Hashable, facts: Iterable[Fact] = (), **changes: Any) -> Context:
        if key not in self.memo:
            self.memo[key] = Context(self.session, facts, self, **changes)
        return cast("Context", self.memo[key])

    def fixing(self, variable: Symbol) -> Context:
        return self._child(("fixing", variable), variable=variable)

    def assuming(self, claim: Term) -> Context:
        return self._child(("assuming", claim), assumption=claim)

    def knowing(self, *facts: Fact) -> Context:
        new = [fact for fact in facts if fact.claim not in self.known]
        return self._child(("knowing", *(fact.claim for fact in new)), new) if new else self

    def without_rewriting(self) -> Context:
        return self._child("without rewriting", rewrites=False) if self.rewrites else self

    def apart(self, mark: str) -> Context:
        """A context that knows the same, shares no normal forms with this one, and holds the mark."""
        child = self._child(("apart", mark), rewrites=self.rewrites)
        child.memo[mark] = True
        return child

    def fresh(self, sort: Sort) -> Symbol:
        letter = {"int": "i", "W": "w", "H": "h"}.get(sort, "x")
        return Symbol(f"{letter}#v{len(self.variables):03}", sort)

    def home(self, term: Term) -> Context:
        """The outermost context that knows as much about the term as this one."""
        context = self
        while context.parent and context.subject and context.subject not in term.symbols:
            context = context.parent
        return context

    def closed(self, fact: Fact, outer: Context) -> Fact:
        """The fact as it reads in an enclosing context."""
        context = self
        while context is not outer and context.parent:
            if context.assumption:
                fact = discharged(context.assumption, fact)
            elif context.variable:
                fact = generalised(context.variable, fact)
            context = context.parent
        return fact

    def facts_since(self, outer: Context) -> list[Fact]:
        return [fact for claim, fact in self.known.items() if claim not in outer.known]

    def is_plausible(self, claim: Term) -> bool:
        """False if numbers show that the claim fails here."""
        key = "plausible", claim
        if key not in self.memo:
            root = self
            while root.parent:
                root = root.parent
            self.session.spend(10)
            self.memo[key] = self.session.plausible(self.closed(assumed(claim), root).claim)
        return bool(self.memo[key])


_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def remembered(
    while_running: Any = None,
) -> Callable[[Callable[[Context, *_Arguments], _Result]], Callable[[Context, *_Arguments], _Result]]:
    """Caches a function in its context. A call that comes back to itself gets `while_running`."""

    def decorate(
        function: Callable[[Context, *_Arguments], _Result],
    ) -> Callable[[Context, *_Arguments], _Result]:
        @wraps(function)
        def cached(context: Context, /, *arguments: *_Arguments) -> _Result:
            key, memo = (function, *arguments), context.memo
            if key not in memo:
                context.session.spend(1)
                memo[key] = while_running
                try:
                    memo[key] = function(context, *arguments)
                except BaseException:
                    del memo[key]
                    raise
            found: _Result = memo[key]
            return found

        return cached

    return decorate
