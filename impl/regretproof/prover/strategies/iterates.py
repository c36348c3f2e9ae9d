"""Rules for sequences of vectors that a hypothesis steps through, as an optimiser does."""

from collections.abc import Iterator, Sequence

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, ONE, VEC, ZERO, Symbol, Term, le, subterms
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, detached, flipped, rewritten
from regretproof.prover.formulas import operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.normal.combinations import coefficients, is_combination
from regretproof.prover.normal.core import normal
from regretproof.prover.normal.domains import Domain
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies.induction import stepped_symbols


def iterates_in(context: Context) -> list[Symbol]:
    stepped = sorted(stepped_symbols(context))
    return [each for each in stepped if each.result is VEC and [s.carrier for s in each.domain] == [INT]]


def times_in(terms: Sequence[Term], sequences: Sequence[Symbol]) -> list[Term]:
    """The indices at which the terms read the sequences, outside sums."""
    calls = (term for term in subterms(*terms) if term.op == "apply" and term.data in sequences)
    return list(dict.fromkeys(call.args[0] for call in calls if not call.loose))


def _as_sums(context: Context, claim: Term) -> Iterator[Fact | None]:
    """`x[b] == x[a] + the sum of the steps between`, where a is the earliest time in sight."""
    for x in iterates_in(context):
        read = times_in([claim], [x])
        for b in (b for b in read if b.op != "number"):
            starts = (a for a in (*read, ZERO, ONE) if a is not b and evident(context, le(a, b)))
            for a in starts:
                inner, i = Domain("sum", (a, b)).open(context)
                step = normal(inner, x(i() + 1) - x(i()))
                if all(atom.data != x for atom in coefficients(step.right)):
                    f, d = function_of([i], x(i())), function_of([i], step.right)
                    yield by_lemma(
                        context, "total_telescope", inner.closed(step, context), a=a, b=b, f=f, d=d
                    )
                    break


def reads_iterates(goal: Goal) -> bool:
    has_vectors = goal.normal_form is not None and not operators_in(goal.claim).isdisjoint(("inner", "norm"))
    return has_vectors and any(time.symbols for time in times_in([goal.claim], iterates_in(goal.context)))


def unrolled(goal: Goal) -> Fact | None:
    equation = rewritten(goal.claim, list(filter(None, _as_sums(goal.context, goal.claim))))
    found = goal.prove(goal.context, equation.right) if equation.right is not goal.claim else None
    return found and detached(flipped(equation), found)


def sums_distances(goal: Goal) -> bool:
    """Whether the goal adds up the distances of the next iterates, and has no inner product."""
    operators = operators_in(goal.claim)
    if goal.normal_form is None or goal.context.keeps_squares or not {"norm", "sum"} <= operators:
        return False
    norms = (term for term in subterms(goal.claim) if term.op == "norm")
    vectors = (atom for norm in norms if is_combination(norm.args[0]) for atom in coefficients(norm.args[0]))
    return "inner" not in operators and any(arg.op == "add" and arg.loose for v in vectors for arg in v.args)


def with_whole_squares(goal: Goal) -> Fact | None:
    """Reads each squared distance as one number that is not negative, as a summation by parts does."""
    return goal.prove(goal.context.keeping_squares(), goal.claim)
