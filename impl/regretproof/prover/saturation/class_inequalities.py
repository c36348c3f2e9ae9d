"""What the class of a function or a set says at the points in sight, as facts for the blackboard."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, permutations, product

from regretproof.logic.substitution import call
from regretproof.logic.terms import ONE, REAL, VEC, ZERO, Symbol, Term, make, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import Stuck
from regretproof.prover.context import Context, Search, Table
from regretproof.prover.convexity.members import member, stated_members
from regretproof.prover.convexity.mixtures import as_mean, as_mix, without_first
from regretproof.prover.convexity.properties import derived, output
from regretproof.prover.convexity.spaces import by_twin, everywhere
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.matching import matches
from regretproof.prover.normal.core import normal
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.side_conditions import evident

_CLASSES = ("convex", "strongly_convex", "smooth", "lipschitz", "subgradient", "argmin")
_OPERATORS = frozenset((*_CLASSES, "proj"))
_HAS_CLASSES: Table[None, bool] = Table()
_Facts = Iterator[Fact | None]


class _Sight:
    """The terms of a blackboard, nearest to the goal first, and the classes that it states."""

    def __init__(self, board: Blackboard) -> None:
        self.context = board.context
        self.facts = [fact for fact in board.stated.values() if fact.claim.op in _CLASSES]
        stated = (atom for each in board.sources if board.is_assumed(each) for atom in each.poly.atoms)
        # An equation between vectors is no constraint, and the normal form may have replaced its gradient.
        equations = (claim for claim in board.stated if claim.op == "eq" and claim.args[0].op == "grad")
        self.terms = atoms_in(*board.atoms, *stated, *equations)
        self.written = atoms_in(*board.written)

    def normal(self, points: Iterable[Term]) -> list[Term]:
        found: dict[Term, None] = {}
        for point in points:
            try:
                found[normal(self.context, point).right] = None
            except Stuck:
                continue
        return Limit.ITERATES.first(found)

    def of(self, op: str, f: Term) -> list[Fact]:
        return [fact for fact in self.facts if fact.claim.op == op and _function(fact.claim) is f]

    def arguments(self, f: Term, terms: Sequence[Term]) -> list[Term]:
        """The points at which the function, or an unknown function in it, is taken."""
        point = Symbol("#argument", f.inputs[0])
        body = call(f, point())
        parts = [body, *(t for t in atoms_in(body) if t.op == "apply" and point() in t.args)]
        parts = [part for part in parts if part.args and point in part.symbols]
        found = (each for term in terms for part in parts for each in matches(part, term, frozenset([point])))
        return list(dict.fromkeys(values[point] for values in found))

    def plain(self, space: Term) -> list[Term]:
        """The variables, members of sequences and projections of the function's or the set's sort."""
        sort = space.inputs[0]
        return [t for t in self.terms if t.sort is sort and t.op in ("apply", "proj", "witness")]

    def members(self, K: Term) -> dict[Term, Fact]:
        stated = [] if K is everywhere(K.inputs[0]) else stated_members(self.context, K)
        found = {point: member(self.context, K, point) for point in dict.fromkeys([*self.plain(K), *stated])}
        return dict(Limit.POINTS.first((point, fact) for point, fact in found.items() if fact))


def _function(claim: Term) -> Term:
    return claim.args[1] if claim.op == "argmin" else claim.args[0]


class _Function:
    """A function of which some class is stated, with its points in sight."""

    def __init__(self, sight: _Sight, f: Term) -> None:
        self.sight, self.context, self.f, self.space = sight, sight.context, f, f.inputs[0]
        self.minimisers, self.subgradients = sight.of("argmin", f), sight.of("subgradient", f)
        self.with_gradient = sight.normal(t.args[1] for t in sight.terms if t.op == "grad" and t.args[0] is f)
        taken = sight.arguments(f, sight.terms) or (sight.plain(f) if f.args[0].op != "apply" else [])
        named = [*(fact.left for fact in self.minimisers), *(fact.right for fact in self.subgradients)]
        self.points = sight.normal([*taken, *self.with_gradient, *named])
        flat = (fact.left for fact in self.minimisers if fact.claim.args[2] is everywhere(self.space))
        self.bases = sight.normal([*self.with_gradient, *flat])  # where a tangent brings no new gradient
        self.smooth = derived(self.context, "smooth", f)

    def lemma(self, name: str, /, *given: Fact | None, **values: Term) -> Fact | None:
        return by_twin(self.context, name, self.space, *given, f=self.f, **values)

    @cached_property
    def curvatures(self) -> dict[Term, Fact]:
        """For each set that is named with the function, how convex it is there."""
        named = (fact for op in ("strongly_convex", "convex", "argmin") for fact in self.sight.of(op, self.f))
        sets = dict.fromkeys(fact.claim.args[-1] for fact in named) or [everywhere(self.space)]
        return {K: fact for K in sets if (fact := derived(self.context, "strongly_convex", self.f, K))}

    def _inside(self, K: Term, *points: Term) -> list[Fact | None]:
        return [member(self.context, K, point) for point in points]

    def tangents(self, bases: Sequence[Term]) -> _Facts:
        for x, y in ((x, y) for x in bases for y in self.points if y is not x):
            if self.smooth:
                yield self.lemma("smooth_descent", self.smooth, L=output(self.smooth), x=x, y=y)
            for K, curved in self.curvatures.items():
                given = curved, *self._inside(K, x, y)
                yield self.lemma("strongly_convex_first_order", *given, mu=output(curved), K=K, x=x, y=y)

    def above_subgradients(self) -> _Facts:
        for fact, y in ((fact, y) for fact in self.subgradients for y in self.points):
            _, x, g = fact.claim.args
            yield self.lemma("subgradient_le", fact, x=x, g=g, y=y)
            for K, curved in self.curvatures.items():
                if (mu := output(curved)) is not ZERO:
                    given = fact, curved, *self._inside(K, x, y)
                    yield self.lemma("strongly_convex_subgradient", *given, mu=mu, K=K, x=x, g=g, y=y)

    def _directions(self, x: Term) -> list[Term]:
        """Those along which it helps to know that the gradient of a compound function is 0 at x."""
        found = derived(self.context, "is_gradient", self.f, x)
        if found is None or output(found).op == "grad":
            return []
        parts = [atom for atom in atoms_in(output(found)) if atom.op in ("apply", "grad")]
        vectors = [atom for atom in dict.fromkeys([*parts, *self.sight.plain(self.f)]) if atom.sort is VEC]
        return Limit.POINTS.first(vectors) if self.space is VEC else [ONE]

    def optimality(self) -> _Facts:
        for fact in self.minimisers:
            x, _, K = fact.claim.args
            is_free, curved = K is everywhere(self.space), self.curvatures.get(K)
            others = self.points if is_free and self.f.args[0].op == "apply" else self.sight.members(K)
            for y in (y for y in others if y is not x):
                given = fact, *self._inside(K, y)
                yield self.lemma("argmin_first_order", *given, K=K, x=x, y=y)
                if curved and output(curved) is not ZERO:
                    yield self.lemma("argmin_growth", curved, *given, mu=output(curved), K=K, x=x, y=y)
            for v in self._directions(x) if is_free else ():
                yield self.lemma("argmin_flat", fact, x=x, v=v)
            if is_free and (smooth := self.smooth):
                for y in self.with_gradient:
                    yield self.lemma("smooth_above_minimum", fact, smooth, L=output(smooth), z=x, x=y)

    def changes(self) -> _Facts:
        yield self.smooth and self.lemma("smooth_nonneg", self.smooth, L=output(self.smooth))
        for fact in self.sight.of("lipschitz", self.f):
            _, G, K = fact.claim.args
            for x, y in combinations(self.points, 2):
                yield self.lemma("lipschitz_le", fact, *self._inside(K, x, y), G=G, K=K, x=x, y=y)
            if K is everywhere(self.space):
                yield self.lemma("lipschitz_nonneg", fact, G=G)
                yield from (self.lemma("lipschitz_grad", fact, G=G, x=x) for x in self.with_gradient)
                for other in self.subgradients:
                    yield self.lemma(
                        "lipschitz_subgradient", fact, other, G=G, x=other.right, g=other.claim.args[2]
                    )
        for x, y in combinations(self.with_gradient if self.smooth else (), 2):
            yield self.smooth and self.lemma(
                "smooth_grad_lipschitz", self.smooth, L=output(self.smooth), x=x, y=y
            )

    def mixtures(self) -> _Facts:
        points = list(self.points)
        for z in (z for z in points if self.curvatures and z.op not in ("apply", "proj", "number")):
            rest = without_first(self.context, z)
            points += [rest] if rest and rest not in points else []
            parts = (t for t in self.sight.plain(self.f) if t in subterms(z))
            ends = dict.fromkeys([*filter(None, [rest]), *self.points, *parts])
            pairs = combinations(Limit.POINTS.first(end for end in ends if end is not z), 2)
            for mix in filter(None, (as_mix(self.context, z, x, y) for x, y in pairs)):
                for K, curved in self.curvatures.items():
                    given = curved, *mix.facts, *self._inside(K, mix.values["x"], mix.values["y"])
                    yield self.lemma("strongly_convex_between", *given, mu=output(curved), K=K, **mix.values)

    def means(self, prove: Search | None = None) -> _Facts:
        written = self.sight.arguments(self.f, self.sight.written)
        for K, z in product(self.curvatures, dict.fromkeys([*written, *self.points])):
            if mean := as_mean(self.context, z, prove):
                yield self.lemma("convex_jensen", *mean.facts, K=K, **mean.values)

    def interpolations(self) -> _Facts:
        curved = self.smooth and derived(self.context, "strongly_convex", self.f, everywhere(self.space))
        if self.smooth and curved:
            constants = {"mu": output(curved), "L": output(self.smooth)}
            yield self.lemma("strongly_convex_le_smooth", curved, self.smooth, **constants)
            for x, y in permutations(self.points, 2):
                yield self.lemma("smooth_interpolation", curved, self.smooth, x=x, y=y, **constants)


def _projections(sight: _Sight) -> _Facts:
    context, found = sight.context, [term for term in sight.terms if term.op == "proj"]
    for term in Limit.POINTS.first(found):
        K, x = term.args
        lemma = partial(by_twin, context, K=K, x=x)
        yield lemma("proj_member", term.sort)
        is_convex = evident(context, make("convex_set", K))
        for u, inside in sight.members(K).items():
            if u is not term:
                yield lemma("proj_nearest", term.sort, inside, u=u)
                yield is_convex and lemma("proj_obtuse", term.sort, inside, u=u)
                yield is_convex and lemma("proj_closer", term.sort, inside, u=u)
        for other in found[: found.index(term)] if is_convex else ():
            yield lemma("proj_nonexpansive", term.sort, y=other.args[1]) if other.args[0] is K else None


def _has_classes(context: Context) -> bool:
    answers = _HAS_CLASSES.of(context)
    if None not in answers:
        inherited = context.parent is not None and _has_classes(context.parent)
        answers[None] = inherited or any(_OPERATORS & operators_in(fact.claim) for fact in context.new)
    return answers[None]


def _functions(board: Blackboard) -> tuple[_Sight, list[_Function]] | None:
    if not (_has_classes(board.context) or any("proj" in operators_in(term) for term in board.written)):
        return None
    sight = _Sight(board)
    functions = dict.fromkeys(_function(fact.claim) for fact in sight.facts)
    return sight, [_Function(sight, f) for f in functions if f.inputs[0] in (VEC, REAL)]


def add_class_inequalities(board: Blackboard) -> None:
    """Those that bring no new gradient in sight, but for one at a minimiser."""
    if found := _functions(board):
        board.learn(_projections(found[0]), are_assumed=True)
        for f in found[1]:
            for facts in (
                f.tangents(f.bases),
                f.above_subgradients(),
                f.optimality(),
                f.changes(),
                f.mixtures(),
                f.means(),
            ):
                board.learn(facts, are_assumed=True)


def add_interpolations(board: Blackboard, prove: Search) -> None:
    """Between every two points, with the gradients at both; and for means whose weights `prove` adds up."""
    for f in (_functions(board) or (None, []))[1]:
        board.learn(f.interpolations() if f.smooth else f.tangents(f.points))
        board.learn(f.means(prove))
