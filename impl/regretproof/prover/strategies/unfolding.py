"""Rules that go back to a definition: of a predicate, of a defined term, or of a vector by its entries."""

from collections.abc import Iterator

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import ARRAYS, BOOL, VEC, ZERO, eq, le, make, subterms
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, detached, flipped
from regretproof.prover.formulas import has_parts, operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.normal.entries import ENTRIES, SPACES, by_definition, by_entries
from regretproof.prover.signs.known_facts import with_consequences
from regretproof.prover.signs.side_conditions import by_lemma

_OF_ENTRIES = frozenset((*ENTRIES, *(space.builder for space in SPACES.values())))
_EUCLIDEAN = frozenset(("inner", "norm"))
_DEFINED = frozenset(name for name, row in OPERATORS.items() if row.defined_as)
_READ_AS_STATED = ("known", "agree", "bounded_entries")  # the normal form and `evident` use these


@remembered(frozenset())
def _stated_operators(context: Context) -> frozenset[str]:
    outer = _stated_operators(context.parent) if context.parent else frozenset()
    return outer.union(*(operators_in(fact.claim) for fact in context.new))


def has_entries(goal: Goal) -> bool:
    return not _OF_ENTRIES.isdisjoint(operators_in(goal.claim) | _stated_operators(goal.context))


def wants_coordinates(goal: Goal) -> bool:
    """Whether entries are in sight, and inner products or norms beside them."""
    if has_parts(goal.claim) or "inner" in goal.context.unfolded or not has_entries(goal):
        return False
    return not _EUCLIDEAN.isdisjoint(operators_in(goal.claim) | _stated_operators(goal.context))


def in_coordinates(goal: Goal) -> Fact | None:
    return goal.prove(goal.context.unfolding(_EUCLIDEAN), goal.claim)


def is_array_equation(goal: Goal) -> bool:
    return goal.claim.op == "eq" and goal.claim.args[0].sort in ARRAYS


def equal_entries(goal: Goal) -> Fact | None:
    left, right = goal.claim.args
    return by_entries(goal.context, left, right, lambda inner, at: goal.prove(inner, eq(at(left), at(right))))


def is_vector_equation(goal: Goal) -> bool:
    return is_array_equation(goal) and goal.claim.args[0].sort is VEC and not has_entries(goal)


def at_no_distance(goal: Goal) -> Fact | None:
    context, (a, b) = goal.context, goal.claim.args
    if "eq_of_inner_self" not in context.library.named:
        return None
    near = goal.prove(context, le(make("inner", a - b, a - b), ZERO))
    return near and by_lemma(context, "eq_of_inner_self", near, a=a, b=b)


def _defined_operators(goal: Goal) -> frozenset[str]:
    """Those of the goal whose value is a number. Vectors and matrices are unfolded by their entries."""
    terms = subterms(goal.claim) if not _DEFINED.isdisjoint(operators_in(goal.claim)) else ()
    found = (term.op for term in terms if term.op in _DEFINED and term.sort not in (BOOL, *ARRAYS))
    return frozenset(found) - _EUCLIDEAN - goal.context.unfolded


def _stated_meanings(context: Context) -> Iterator[Fact]:
    for fact in context.ground if not _DEFINED.isdisjoint(_stated_operators(context)) else ():
        meaning = None if fact.claim.op in _READ_AS_STATED else by_definition(context, fact.claim)
        if meaning and meaning.right not in context.known:
            yield detached(meaning, fact)


def is_defined_claim(goal: Goal) -> bool:
    return goal.claim.op in _DEFINED


def by_meaning(goal: Goal) -> Fact | None:
    meaning = by_definition(goal.context, goal.claim)
    found = meaning and goal.prove(goal.context, meaning.right)
    return meaning and found and detached(flipped(meaning), found)


def has_definitions(goal: Goal) -> bool:
    return not has_parts(goal.claim) and bool(_defined_operators(goal) or any(_stated_meanings(goal.context)))


def unfolded(goal: Goal) -> Fact | None:
    """Writes out the goal's defined terms, and adds what the predicates among the facts mean."""
    context = with_consequences(goal.context.knowing(*_stated_meanings(goal.context)))
    return goal.prove(context.unfolding(_defined_operators(goal)), goal.claim)
