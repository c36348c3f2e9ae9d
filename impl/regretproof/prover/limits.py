"""Every limit of the search. Each counts steps or things, and never time, so verdicts are reproducible."""

from collections.abc import Iterable
from enum import Enum
from itertools import islice
from typing import TypeVar

from regretproof.prover import trace

_Item = TypeVar("_Item")


class Limit(Enum):
    """The most that is allowed, and of what."""

    EFFORT = 90_000, "steps for one line"
    SIDE_EFFORT = 22_500, "steps for a condition of a line"
    INVARIANT_EFFORT = 3_000, "steps for a fact that the author left unsaid"
    WASTED_EFFORT = 2_500, "steps for the instances of one lemma that fail"
    GLANCE_EFFORT = 400, "steps for a first look at a line with its definitions as unknowns"
    FOLDED_EFFORT = 22_500, "steps for one line with its definitions as unknowns"
    UNLINKED_EFFORT = 2_800, "such steps where no fact relates the definitions"
    GUESS_EFFORT = 11_250, "steps for a guess at a sign or at a missing hypothesis"
    SUSPECT_EFFORT = 5_600, "steps to deny one fact in a search for a contradiction"
    DEPTH = 5, "strategies inside each other"
    LINEAR_EFFORT = 200_000, "units of Z3's work on a linear question"
    POLYNOMIAL_EFFORT = 150_000, "units of Z3's work on a polynomial question"
    SIDE_POLYNOMIAL_EFFORT = 20_000, "units of Z3's work on a polynomial side condition"

    # Matching
    MATCHES = 48, "matches of one lemma"
    COMPLETIONS = 192, "ways to set the variables that a lemma's first match leaves"
    GUESSED_VARIABLES = 2, "variables of a lemma that no match sets"
    INSTANCES = 24, "instances of one hypothesis"
    RANKED_INSTANCES = 300, "instances of one hypothesis that are compared"
    TIGHTENED_INSTANCES = 4, "hypotheses that are taken at the best value of a parameter"
    INNER_RULES = 16, "quantified facts that come from instances of others"
    INDICES = 8, "indices at which a lemma is tried"
    FORMS = 6, "vectors and quadratic forms at which a fact on matrices is taken"
    SPARE_TERMS = 10, "indices and arguments that stand in for a variable"
    SPARE_REALS = 6, "real variables that stand in for a variable"
    SPARE_WEIGHTS = 2, "fractions that stand in for a variable"
    FORWARD_STEPS = 3, "forward rules in a row"
    REPEATS = 24, "uses of one rewrite or intro rule inside each other"
    POINTS = 6, "points at which a fact on all vectors, or the class of a function, is applied"

    # Signs and side conditions
    NESTED_CONDITIONS = 18, "side conditions inside each other"
    NESTED_INSTANCES = 2, "instances of one hypothesis inside each other"
    NESTED_DESCRIPTIONS = 3, "sign rules of one operator inside each other"
    COMBINED_FACTS = 5, "facts that are added up to find a sign"
    COMBINATIONS = 40, "sums of facts that are tried for a sign"
    NEARBY_STEPS = 2, "steps from a goal to the facts that Z3 is given"
    NEARBY_ATOMS = 24, "terms whose facts serve a side condition"
    NEARBY_UNKNOWNS = 10, "unknowns in a polynomial side condition"

    # The normal form
    MONOMIALS = 600, "terms of a polynomial"
    MONOMIAL_PRODUCTS = 12_000, "products of terms in one multiplication"
    WRITTEN_OUT = 12, "members of a range that are written out"
    LABELS_WRITTEN_OUT = 3, "labels of an expectation that are written out"
    UNFOLDED_STEPS = 6, "steps of a recurrence that are unfolded"
    FACTORED_BITS = 48, "bits of a number that is split into primes"

    # Saturation
    PASSES = 2, "passes through the sources of facts"
    CONSTRAINTS = 700, "facts gathered for one goal"
    DESCRIBED_ATOMS = 60, "new terms whose facts are fetched at once"
    TARGETS = 40, "terms that lemmas are matched with"
    LATER_TARGETS = 4, "sums that lemmas are matched with in the second pass"
    JOINED_LOGS = 5, "logs that are joined in pairs"
    JOINED_POWER = 4, "as the power of a factor in a joined log"
    LOG_MULTIPLE = 8, "as the multiple of a log that becomes a power"
    NEEDS = 40, "terms for which products of facts are made"
    PRODUCTS = 60, "products of facts in one pass"
    PRODUCT_DEGREE = 8, "as the degree of a fact's multiplier"
    PAIRED_FACTS = 8, "facts on one term that are multiplied in pairs"
    SQUARED_TERMS = 24, "terms of a goal in which squares are completed"
    SHORT_FACT = 3, "terms of a fact that is multiplied by another, or solved"
    SMALL_FACT = 4, "terms of a fact that serves as a bound or a weight"
    MEDIUM_FACT = 6, "terms of a fact that suggests a potential"
    ORDERED_ARGUMENTS = 4, "arguments of one monotone function that are compared"
    ARGUMENT_BOUNDS = 8, "bounds on an argument that pass through a monotone function"
    QUOTIENTS = 4, "whole quotients that are compared"
    NEEDED_SUMS = 16, "sums of a goal that are split or reindexed"
    STATED_SUMS = 8, "sums of the hypotheses that are split or reindexed"
    DOMAINS = 3, "ranges that the search goes inside"
    NESTED_DOMAINS = 1, "ranges inside which the library is used"
    POINTWISE_NEEDS = 12, "sums over one range whose terms are bounded"
    POINTWISE_FACTS = 70, "pointwise facts that are added up over one range"
    UNKNOWNS = 9, "unknowns in a polynomial question"
    CONSTANT_ROOTS = 4, "roots of constants in a polynomial question"
    POLYNOMIAL_TERMS = 12, "terms of a fact in a polynomial question"
    POLYNOMIAL_SIZE = 48, "as the degree times the unknowns of a polynomial question"

    # Integrals and series
    GAUGES = 150, "parts of a formula whose growth is found"
    FACTORIAL_STEPS = 30, "as the number whose factorial is multiplied out"

    # Strategies
    DIFFERENCES = 4, "parts in which the two sides differ"
    FACTORS = 8, "factors that are compared one by one"
    PARTNERS = 2, "factors that one factor is compared with"
    SUBSTITUTIONS = 2, "hypotheses that replace a term of one goal"
    VALUES = 4, "values of an integer that are tried in turn"
    EDGE_CASES = 3, "conditions on which one goal is split"
    STATED_TOTALS = 3, "hypotheses on sums that are taken apart"
    WEIGHTS = 6, "ways to spread a remainder by weights"
    SAMPLES = 48, "points at which a linear programme fits multipliers"
    DRAWS = 12, "tries to draw a value that meets the hypotheses"
    PARAMETERS = 2, "real variables that a multiplier may depend on"
    CEILINGS = 6, "bounds that are tried for a supremum"
    SUMS = 6, "sums that Cauchy-Schwarz is tried with"
    COUNTERS = 2, "variables, and starts for each, that an induction is tried on"
    CURVE_VARIABLES = 3, "variables in which a goal is differentiated"
    SUSPECTS = 12, "facts that are each denied in a search for a contradiction"
    NORMS = 8, "norms that are related to each other"
    POLYGON_SIDES = 5, "vectors in one triangle inequality"
    POLYGONS = 16, "groups of vectors that the triangle inequality is tried on"
    MULTIPLIED_TERMS = 10, "terms of a fact on inner products that is multiplied"
    MULTIPLIED_NORMS = 8, "bounds on norms that are multiplied in pairs"
    ITERATES = 12, "steps of an iteration on vectors that are unfolded, and points of a function"
    GRAM_FORMS = 4, "matrices, or sums, whose inner products have squares of their own"
    GRAM_VECTORS = 24, "vectors in a sum of squares"
    NEAR_FACTS = 16, "facts on the goal's own vectors that are tried before all are"
    GRAM_PARAMETERS = 10, "parameters that the weights of a sum of squares may depend on"
    PARAMETER_POINTS = 24, "values of the parameters at which a sum of squares is tested"
    GUIDING_POINTS = 5, "values of the parameters that guide the search for a sum of squares"
    FACES = 4, "times that a tight sum of squares is narrowed down"
    TAIL_BOUNDS = 6, "bounds on a probability that are compared with one goal"
    COVERS = 4, "events in sight that may cover another"
    STATED_MEANS = 4, "means in sight that Markov's inequality is tried with"
    RATES = 4, "rates at which Chernoff's bound is taken"
    ELIMINATIONS = 4, "facts that are added up to bound a random variable"
    TIMES = 3, "times at which a mean is conditioned"
    ANCHORS = 7, "points from which a derivative is followed"

    def __init__(self, most: int, meaning: str) -> None:
        self.most, self.meaning = most, meaning

    def note_reached(self) -> None:
        trace.current().limits[self.name] += 1

    def allows(self, count: int) -> bool:
        if count > self.most:
            self.note_reached()
        return count <= self.most

    def first(self, items: Iterable[_Item]) -> list[_Item]:
        found = list(islice(items, self.most + 1))
        return found if self.allows(len(found)) else found[:-1]
