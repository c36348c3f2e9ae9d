"""The strategies, in the order in which they are tried. A new one is a function of a goal, and a row here."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from regretproof.prover.analysis import existence
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import has_parts, operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.normal.extents import EXISTENCE
from regretproof.prover.operator_kinds import EXTREMES, LINEAR_BINDERS, MEANS
from regretproof.prover.strategies import (
    binomials,
    cases,
    cauchy_schwarz,
    comparisons,
    connectives,
    curvature,
    derivatives,
    extremes,
    induction,
    inside,
    integrals,
    iterates,
    matrices,
    recurrences,
    related,
    series,
    structure,
    suggested,
    suprema,
    transforms,
    transitivity,
    unfolding,
)
from regretproof.prover.strategies.gram import potentials
from regretproof.prover.strategies.gram import rules as gram
from regretproof.prover.strategies.probability import (
    bounding,
    counts,
    jensen,
    martingales,
    restating,
    stated_events,
    towers,
)


class Phase(Enum):
    DIRECT = auto()  # takes no wrong turn, so it costs no depth and may use all the effort
    SAFE = auto()  # always makes progress, so it costs no depth
    TRY = auto()  # may lead nowhere, and its subgoals are one level down


DIRECT, SAFE, TRY = Phase


class Rule(NamedTuple):
    name: str
    phase: Phase
    applies: Callable[[Goal], bool]
    prove: Callable[[Goal], Fact | None]
    # Whether it reads the claim as written, so that it may succeed where another form of the goal failed.
    reads_text: bool = False


def _has_parts(goal: Goal) -> bool:
    return has_parts(goal.claim)


def _is_whole(goal: Goal) -> bool:
    return not has_parts(goal.claim)


def _is_comparison(goal: Goal) -> bool:
    return goal.normal_form is not None


def _is_other(goal: Goal) -> bool:
    return _is_whole(goal) and not _is_comparison(goal)


def _is_equation(goal: Goal) -> bool:
    return _is_comparison(goal) and goal.claim.op == "eq"


def _has(*ops: str) -> Callable[[Goal], bool]:
    """Whether the goal is a comparison with one of these operators in it."""

    def applies(goal: Goal) -> bool:
        return goal.normal_form is not None and not operators_in(goal.normal_form.claim).isdisjoint(ops)

    return applies


def _near_totals(goal: Goal) -> bool:
    return _has(*EXISTENCE)(goal) or (_is_comparison(goal) and bool(series.stated_totals(goal)))


def _has_useful_meaning(goal: Goal) -> bool:
    """That a limit exists is never shown by searching for it."""
    return goal.claim.op not in EXISTENCE.values() and unfolding.is_defined_claim(goal)


def _is_about_function(goal: Goal) -> bool:
    return existence.is_about_function(goal.claim)


def _of_function(goal: Goal) -> Fact | None:
    return existence.of_function(goal.context, goal.claim, goal.prove)


def _has_library(goal: Goal) -> bool:
    return _is_whole(goal) and goal.reach.uses_library


def _is_curve(goal: Goal) -> bool:
    return goal.reach.depth > 0 and goal.reach.uses_library and derivatives.is_curve(goal.poly)


def _is_quadratic(goal: Goal) -> bool:
    return gram.has_inner_products(goal) and not cases.has_condition(goal)


def _late(applies: Callable[[Goal], bool]) -> Callable[[Goal], bool]:
    """SymPy is slow to import, so it is asked only once the rounds without the library have failed."""
    return lambda goal: goal.reach.uses_library and applies(goal)


RULES = (
    Rule("sum of squares", DIRECT, _is_quadratic, gram.by_squares),
    Rule("keep distances whole", SAFE, iterates.sums_distances, iterates.with_whole_squares, reads_text=True),
    Rule("square the norms", SAFE, gram.compares_norms, transforms.square),
    Rule("compare the parts that differ", SAFE, _is_comparison, structure.congruent, reads_text=True),
    Rule("use the induction's hypothesis", SAFE, induction.is_step, transitivity.shrinking, reads_text=True),
    Rule("intro rules", DIRECT, connectives.has_intro_rule, connectives.by_intro_rule, reads_text=True),
    Rule("an instance as written", DIRECT, connectives.is_quantified, connectives.by_instance),
    Rule("cut off a series at a random count", SAFE, counts.applies, counts.by_finite_sums, reads_text=True),
    Rule("continuity and convergence", DIRECT, _is_about_function, _of_function),
    Rule(
        "closed form of an integral or a series",
        SAFE,
        _near_totals,
        series.with_closed_forms,
        reads_text=True,
    ),
    Rule("prove each part", DIRECT, _has_parts, connectives.by_parts),
    Rule("split on a condition", DIRECT, cases.has_condition, cases.on_written_condition, reads_text=True),
    Rule("bound a probability", SAFE, bounding.applies, bounding.by_bounds, reads_text=True),
    Rule("optional stopping", SAFE, martingales.may_stop, martingales.by_stopping),
    Rule("condition on a time", SAFE, towers.applies, towers.by_conditioning, reads_text=True),
    Rule("chain rule for events", DIRECT, _has(*MEANS), restating.by_chain_rule, reads_text=True),
    Rule("bound the covariances", SAFE, _has(*MEANS), restating.by_covariances, reads_text=True),
    Rule("pass to the second moment", SAFE, _has(*MEANS), restating.by_second_moment, reads_text=True),
    Rule("gather lemmas", DIRECT, _has_library, connectives.by_library, reads_text=True),
    Rule("sum of squares, with lemmas and norms", SAFE, _late(_is_quadratic), gram.by_squares_of_norms),
    Rule("approach a supremum", SAFE, suprema.is_search_near_supremum, suprema.approached),
    Rule("guess an upper bound", SAFE, suprema.is_boundedness, suprema.by_ceiling),
    Rule("a curve above its tangents", SAFE, curvature.is_convexity, curvature.as_curve),
    Rule("restate", DIRECT, _is_other, connectives.restated),
    Rule("add up orders between matrices", SAFE, matrices.is_order, matrices.by_stated_orders),
    Rule("what a predicate means", DIRECT, _has_useful_meaning, unfolding.by_meaning),
    Rule("apply both matrices to a vector", SAFE, matrices.is_matrix_equation, matrices.by_action),
    Rule("bound an extreme eigenvalue", SAFE, _has("eigmin", "eigmax"), matrices.by_order_for_eigenvalue),
    Rule("clear an inverse", SAFE, matrices.has_inverse, matrices.multiplied_through),
    Rule("no distance between vectors", SAFE, unfolding.is_vector_equation, unfolding.at_no_distance),
    Rule("compare entries", SAFE, unfolding.is_array_equation, unfolding.equal_entries),
    Rule("write out in coordinates", SAFE, unfolding.wants_coordinates, unfolding.in_coordinates),
    Rule("bounded partial sums", TRY, _has("series"), series.bounded_partial_sums, reads_text=True),
    Rule("relate the integrals and series", SAFE, _near_totals, related.totals, reads_text=True),
    Rule("compare with a simpler integral", SAFE, _has(*EXISTENCE), comparisons.compared),
    Rule("go inside the integrals", TRY, _has("riemann", "improper"), integrals.inside),
    Rule("pass to the limit", TRY, _has("series", "improper"), series.in_the_limit, reads_text=True),
    Rule("laws of binomials", SAFE, _has("binomial"), binomials.by_laws, reads_text=True),
    Rule("first derivative", SAFE, _is_curve, partial(derivatives.by_calculus, order=1)),
    Rule("second derivative", SAFE, _is_curve, partial(derivatives.by_calculus, order=2)),
    Rule("third derivative", SAFE, _is_curve, partial(derivatives.by_calculus, order=3)),
    Rule("compare factor by factor", TRY, _is_comparison, structure.by_factors, reads_text=True),
    Rule("cancel factors", SAFE, _is_comparison, transforms.cancel),
    Rule("best value of a parameter", TRY, _late(_is_comparison), suggested.at_best_parameter),
    Rule("solve for an example", TRY, _late(suggested.is_search_for_real), suggested.by_solving),
    Rule("stated members of a min or max", SAFE, _has(*EXTREMES), extremes.at_stated_members),
    Rule("any member for a min or max", TRY, _has(*EXTREMES), extremes.at_any_member),
    Rule("any point for a supremum", SAFE, _has("sup"), suprema.at_any_point),
    Rule("go inside the sums", TRY, _has(*LINEAR_BINDERS, "mean", "given_mean"), inside.inside),
    Rule("split a mean on an event", TRY, _has(*MEANS), stated_events.by_stated_event),
    Rule("find a potential", TRY, potentials.has_iterates, potentials.by_potential),
    Rule("bound a filtered sum by a count", TRY, _has("sum"), inside.filtered),
    Rule("use a hypothesis", TRY, _is_comparison, transitivity.by_hypothesis),
    Rule("add up the steps of an iterate", TRY, iterates.reads_iterates, iterates.unrolled, reads_text=True),
    Rule("induction for every comparator", TRY, _has("sum"), induction.for_every_comparator),
    Rule("induction on a horizon", TRY, _is_whole, induction.on_horizon),
    Rule("closed form", TRY, _late(_is_comparison), suggested.with_closed_forms, reads_text=True),
    Rule("solve a recurrence", TRY, _late(_is_comparison), partial(recurrences.unrolled, asks_sympy=True)),
    Rule("induction on an `all`", TRY, induction.is_about_steps, induction.on_first_variable),
    Rule("Jensen's inequality", TRY, _has(*MEANS), jensen.by_jensen, reads_text=True),
    Rule("Cauchy-Schwarz", TRY, _has("sum", *MEANS), cauchy_schwarz.on_sums),
    Rule("square both sides", TRY, _has("sqrt", "abs"), transforms.square),
    Rule("exponentiate both sides", TRY, _has("ln"), transforms.exponentiate),
    Rule("take logs", TRY, _is_comparison, transforms.take_logs),
    Rule("unroll a recurrence", TRY, _is_comparison, recurrences.unrolled),
    Rule("bound each term by its sum", TRY, _is_comparison, inside.termwise),
    Rule("induction on every state", TRY, _is_comparison, induction.over_all_states),
    Rule("induction with boundary terms", TRY, _has("sum"), induction.with_boundary_terms),
    Rule("induction on an exponent", TRY, _has("pow"), induction.on_exponent),
    Rule("try each value", TRY, _is_comparison, cases.each_value),
    Rule("edge cases", TRY, _is_whole, cases.edge_cases),
    Rule("prove both directions", TRY, _is_equation, transforms.both_directions),
    Rule("derivative, then any strategy", TRY, _is_curve, derivatives.by_derivative),
    Rule("unfold a definition", TRY, _late(unfolding.has_definitions), unfolding.unfolded),
    Rule("leave equations folded", SAFE, transforms.unfolds_equations, transforms.as_written),
)
