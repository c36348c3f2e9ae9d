"""What is known at one point of a proof. A context never changes, so what is found in it is remembered."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, TypeVar, TypeVarTuple

from regretproof.logic.terms import Sort, Symbol, Term
from regretproof.prover.consequences import consequences_of, is_taken_apart
from regretproof.prover.facts import Fact, assumed, discharged, generalised
from regretproof.prover.lemmas import Lemma, Library
from regretproof.prover.limits import Limit

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class OutOfEffort(Exception):
    """The search has used up its budget."""


@dataclass
class Session:
    """What all contexts of one theorem share. Effort is counted in steps, never in time."""

    library: Library
    # Proves a side condition. A sign needs instances of the hypotheses, and an instance its guard's sign.
    evident: Callable[[Context, Term], Fact | None]
    plausible: Callable[[Term], bool]
    # Proves that a function is continuous, that its series converges, and the like. That takes normal forms.
    of_function: Callable[[Context, Term], Fact | None]
    # These two rest on the normal form, which itself asks for side conditions and for gradients.
    has_property: Callable[[Context, Term], Fact | None]
    gradient: Callable[[Context, Term], Fact | None]
    effort_left: float = float("inf")
    _pending: list[Hashable] = field(default_factory=list)
    _running: Counter[Lemma] = field(default_factory=Counter)

    @contextmanager
    def pending(self, subject: Hashable, limit: Limit | None = None) -> Iterator[bool]:
        """Marks a side condition as under way, in any context. Yields False if it is so already, or with a
        limit, if it is so too often."""
        count = self._pending.count(subject)
        is_allowed = limit.allows(count + 1) if limit else count == 0
        self._pending.append(subject)
        try:
            yield is_allowed and Limit.NESTED_CONDITIONS.allows(len(self._pending))
        finally:
            self._pending.pop()

    @contextmanager
    def running(self, lemma: Lemma) -> Iterator[bool]:
        """Yields False if a user's rule has led back to itself too often, as it may do for ever."""
        self._running[lemma] += 1
        try:
            yield lemma.name in self.library.named or Limit.REPEATS.allows(self._running[lemma])
        finally:
            self._running[lemma] -= 1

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


class Table(Generic[_Key, _Result]):
    """One kind of finding, which each context keeps for itself."""

    def of(self, context: Context) -> dict[_Key, _Result]:
        return context._tables[self]


_CHILDREN: Table[Hashable, Context] = Table()
_PLAUSIBLE: Table[Term, bool] = Table()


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
        purpose: str | None = None,
        unfolded: frozenset[str] = frozenset(),
        keeps_squares: bool = False,
    ) -> None:
        self.session, self.parent, self.variable, self.assumption = session, parent, variable, assumption
        self.library, self.purpose = session.library, purpose
        self._tables: defaultdict[Table[Any, Any], dict[Any, Any]] = defaultdict(dict)
        # Whether the normal form unfolds the equations among the facts.
        self.rewrites: bool = rewrites if rewrites is not None else parent is None or parent.rewrites
        # The operators that the normal form replaces by their definitions.
        self.unfolded: frozenset[str] = unfolded | parent.unfolded if parent else unfolded
        # Whether the normal form leaves the square of a norm as one atom.
        self.keeps_squares: bool = keeps_squares or bool(parent and parent.keeps_squares)
        self.variables: tuple[Symbol, ...] = parent.variables if parent else ()
        self.variables += (variable,) if variable else ()
        self.known: dict[Term, Fact] = dict(parent.known) if parent else {}
        self.new: list[Fact] = []
        given = [*facts, *([assumed(assumption)] if assumption else [])]
        for whole in given:
            for fact in (whole, *consequences_of(whole, self.library, self.known)):
                if fact.claim not in self.known:
                    self.known[fact.claim] = fact
                    self.new += [fact] if fact.claim.op != "and" else []
        self.ground: tuple[Fact, ...] = parent.ground if parent else ()
        self.ground += tuple(fact for fact in self.new if fact.claim.op != "forall")
        self.quantified: tuple[Fact, ...] = parent.quantified if parent else ()
        self.quantified += tuple(
            f for f in self.new if f.claim.op == "forall" and not is_taken_apart(f.claim)
        )
        # A context that only speaks of its newest variable leaves other terms to the context before it.
        inherited = parent.subject if parent and rewrites is None else None
        is_about = inherited is not None and all(inherited in fact.claim.symbols for fact in given)
        self.subject: Symbol | None = variable or (inherited if is_about else None)

    def _child(self, key: Hashable, facts: Iterable[Fact] = (), **changes: Any) -> Context:
        children = _CHILDREN.of(self)
        if key not in children:
            children[key] = Context(self.session, facts, self, **changes)
        return children[key]

    def fixing(self, variable: Symbol) -> Context:
        return self._child(("fixing", variable), variable=variable)

    def assuming(self, claim: Term) -> Context:
        return self._child(("assuming", claim), assumption=claim)

    def knowing(self, *facts: Fact) -> Context:
        new = [fact for fact in facts if fact.claim not in self.known]
        return self._child(("knowing", *(fact.claim for fact in new)), new) if new else self

    def without_rewriting(self) -> Context:
        return self._child("without rewriting", rewrites=False) if self.rewrites else self

    def unfolding(self, operators: frozenset[str]) -> Context:
        new = operators - self.unfolded
        return self._child(("unfolding", new), rewrites=self.rewrites, unfolded=new) if new else self

    def keeping_squares(self) -> Context:
        return self._child("keeping squares", rewrites=self.rewrites, keeps_squares=True)

    def apart(self, purpose: str) -> Context:
        """A context that knows the same, and shares no normal forms with this one."""
        return self._child(("apart", purpose), rewrites=self.rewrites, purpose=purpose)

    def isolated(self, session: Session) -> Context:
        """The same facts, with nothing that a search has found from them."""
        twin = copy(self)
        twin.session, twin.library, twin._tables = session, session.library, defaultdict(dict)
        twin.parent = self.parent and self.parent.isolated(session)
        return twin

    def lineage(self) -> Iterator[Context]:
        """This context and those around it, from the inside out."""
        context: Context | None = self
        while context:
            yield context
            context = context.parent

    def fresh(self, sort: Sort) -> Symbol:
        letter = {"int": "i", "W": "w", "H": "h"}.get(sort, "x")
        return Symbol(f"{letter}#v{len(self.variables):03}", sort)

    def home(self, term: Term) -> Context:
        """The outermost context that knows as much about the term as this one."""
        context = self
        while context.parent and context.subject and context.subject not in term.symbols:
            context = context.parent
        return context

    def closed(self, fact: Fact, outer: Context | None = None) -> Fact:
        """The fact as it reads in an enclosing context; by default, in the outermost."""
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
        answers = _PLAUSIBLE.of(self)
        if claim not in answers:
            self.session.spend(10)
            answers[claim] = self.session.plausible(self.closed(assumed(claim)).claim)
        return answers[claim]


Search = Callable[[Context, Term], Fact | None]


def remembered(
    while_running: Any = None,
) -> Callable[[Callable[[Context, *_Arguments], _Result]], Callable[[Context, *_Arguments], _Result]]:
    """Caches a function in its context. A call that comes back to itself gets `while_running`."""

    def decorate(
        function: Callable[[Context, *_Arguments], _Result],
    ) -> Callable[[Context, *_Arguments], _Result]:
        table: Table[Hashable, _Result] = Table()

        @wraps(function)
        def cached(context: Context, /, *arguments: *_Arguments) -> _Result:
            results: dict[Hashable, _Result] = context._tables[table]
            if arguments not in results:
                context.session.spend(1)
                results[arguments] = while_running
                try:
                    results[arguments] = function(context, *arguments)
                except BaseException:
                    del results[arguments]
                    raise
            return results[arguments]

        return cached

    return decorate
