"""Turns a hypothesis on vectors, matrices, functions or sets into equations and bounds on its values."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from regretproof.evaluation.shapes import conjuncts, row_of
from regretproof.language.syntax import DIM
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import call, function_of, inputs_of, transform
from regretproof.logic.terms import (
    ARRAYS,
    INT,
    MAT,
    ONE,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    conjunction,
    eq,
    in_range,
    ite,
    le,
    lt,
    make,
    number,
)
from regretproof.refuter.plans.clauses import Clause, Variable
from regretproof.refuter.plans.entries import AXIS, Coordinates, entries_of, index_sorts
from regretproof.refuter.plans.families import CONSTANT, Template, diagonal, reflection
from regretproof.refuter.plans.roles import ON_POINTS, point_variables

t = BUILDER
_Row = tuple[Template, tuple[Term, ...], int]  # a function, its arguments at a point, and the point's place


class Way(NamedTuple):
    """An equation that meets a hypothesis once it is solved for one of these symbols."""

    equation: Clause
    unknowns: frozenset[Symbol]


class Advice(NamedTuple):
    """The first way that can be followed is enough. If none can, `otherwise` has clauses on numbers."""

    ways: list[Way]
    otherwise: list[Clause]
    always: tuple[Clause, ...] = ()  # about the coefficients that the ways bring in


def _says_symmetric(equation: Term) -> bool:
    return any(a.op == "transpose" and a.args[0] is b for a, b in (equation.args, equation.args[::-1]))


def urgency(clause: Clause) -> int:
    """The less freedom a clause leaves, the sooner it picks its symbol."""
    atom = clause.atom
    if atom.op in ("psd", "pd"):
        return 3 if atom.args[0].op == "apply" else 2
    if atom.op == "eq":
        return 4 if atom.args[1] is TRUE or _says_symmetric(atom) else 0
    return 1 if atom.op in ("argmin", "subgradient", "is_gradient", "is_nearest") else 5


def _over_axes(clause: Clause, sorts: tuple[Sort, ...], claim_at: Callable[..., Term]) -> Clause:
    axes = [Symbol(f"#axis{n}", INT) for n in range(len(sorts))]
    return Clause(
        (*clause.variables, *(Variable(axis, (ZERO, DIM()), False) for axis in axes)),
        (*clause.guards, *(part for axis in axes for part in in_range(axis(), ZERO, DIM()).args)),
        claim_at(*(axis() for axis in axes)),
    )


def _each_curvature(clause: Clause, row: _Row, claim: Callable[[Term], Term]) -> Iterator[Clause]:
    template, args, place = row
    axes = (INT,) if args[place].sort is VEC else ()
    yield _over_axes(clause, axes, lambda axis=ZERO: claim(template.curvature(args, place, axis)))
    if template.family.has_hinge:
        yield clause._replace(atom=claim(template.far_curvature(args, place)))


def _some_minimiser(function: Term, members: Term) -> Term:
    return t.witness(t.function(function.inputs[0], lambda y: t.argmin(y, function, members)))


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op == "plus" else [term]


def _times_identity(term: Term) -> Term | None:
    if term.op == "scale" and (factor := _times_identity(term.args[1])):
        return term.args[0] if factor is ONE else term.args[0] * factor
    return ONE if term.op == "identity" else None


class Geometry:
    """`free` gathers the symbols whose values are drawn. `is_bold` allows less usual values."""

    def __init__(self, variables: list[Symbol], templates: Mapping[Symbol, Template], is_bold: bool) -> None:
        self.templates, self.is_bold = templates, is_bold
        self.free = [*variables, *(c for template in templates.values() for c in template.coefficients)]

    @property
    def tensors(self) -> frozenset[Symbol]:
        return frozenset(symbol for symbol in self.free if symbol.result in ARRAYS)

    @property
    def numbers(self) -> frozenset[Symbol]:
        return frozenset([DIM, *(entries_of(s) if s.result in ARRAYS else s for s in self.free)])

    def _drawn(self, sort: Sort, clause: Clause, subject: Term, *more: Sort) -> Callable[..., Term]:
        """A new free value for each value of the subject."""
        indices = [v.symbol() for v in clause.variables if v.symbol in subject.symbols]
        self.free.append(
            symbol := Symbol(
                f"#free{len(self.free)}{AXIS * len(more)}", sort, (*(i.sort for i in indices), *more)
            )
        )
        return lambda *others: symbol(*indices, *others)

    def _written_out(self, term: Term) -> Term:
        """With formulas in the place of functions and their gradients, to solve for coefficients."""

        def visit(node: Term, _: int) -> Term | None:
            if node.op == "apply" and node.data in self.templates:
                return call(self.templates[node.data].formula, *map(self._written_out, node.args))
            if node.op == "grad" and (row := self._row(node.args[0], node.args[1])):
                template, args, place = row
                return (
                    node
                    if template.family.has_kink or template.points[1:]
                    else template.gradient(args, place)
                )
            return node if node.op in ON_POINTS else None

        return transform(term, visit)

    def _row(self, function: Term, at: Term) -> _Row | None:
        found = row_of(function)
        if found is None or found[0] not in self.templates:
            return None
        return self.templates[found[0]], call(function, at).args, found[1]

    def in_numbers(self, clause: Clause) -> Clause:
        """With the entries and coefficients in sight."""
        return clause._replace(atom=Coordinates(self.tensors).of(self._written_out(clause.atom)))

    def movable(self, clause: Clause) -> frozenset[Symbol]:
        """Beside the variables. A bound at all points stays simple only if it is met by a constant."""
        is_everywhere = bool(point_variables(clause))
        return frozenset(s for s in self.numbers if not is_everywhere or s.name.endswith(CONSTANT))

    def lower_bounds(self) -> Iterator[Clause]:
        """A function that has one curves upwards."""
        for template in self.templates.values():
            if "bounded" in template.asked and template.family.is_curved:
                inputs = [Variable(symbol, None, False) for symbol in inputs_of(template.symbol)]
                clause, args = (
                    Clause(tuple(inputs[n] for n in template.indices), (), TRUE),
                    [v.symbol() for v in inputs],
                )
                row = template, tuple(args), template.points[0]
                yield from _each_curvature(clause, row, partial(lt, ZERO))

    def _set_to(self, clause: Clause, subject: Term, value: Term) -> Way:
        unknowns = self.tensors if subject.sort in ARRAYS else frozenset(self.free)
        return Way(clause._replace(atom=eq(subject, value)), unknowns & subject.symbols)

    def advice(self, clause: Clause) -> Advice:
        atom = clause.atom
        match atom.op, atom.args:
            case "convex" | "strongly_convex" | "smooth" | "lipschitz", (function, *_):
                return Advice([], list(self._of_class(clause, function)))
            case "eq", (member, truth) if truth is TRUE and member.data in self.templates:
                return self._membership(clause, member)
            case "argmin", (x, f, members) if x.sort in (VEC, REAL):
                best = _some_minimiser(f, members)
                if self.is_bold:  # a tie may then be broken in any way
                    guess = self._drawn(x.sort, clause, x)()
                    best = ite(t.argmin(guess, f, members), guess, best)
                flat = self._equation(clause._replace(atom=eq(t.grad(f, x), t.zero(x.sort))))
                if any(self.templates[s].family.has_hinge for s in self.templates.keys() & f.symbols):
                    return flat  # no minimiser of such a function is worked out
                return flat._replace(ways=[self._set_to(clause, x, best), *flat.ways])
            case "subgradient", (f, x, g) if (
                self.is_bold and (row := self._row(f, x)) and row[0].family.has_kink
            ):
                return self._at_kink(clause, row, g)
            case "subgradient" | "is_gradient", (f, x, g):
                slope = ite(t.differentiable_at(f, x), t.grad(f, x), self._drawn(x.sort, clause, g)())
                smooth = self._equation(clause._replace(atom=eq(t.grad(f, x), g)))
                return smooth._replace(ways=[self._set_to(clause, g, slope), *smooth.ways])
            case "is_nearest", (members, x, p):
                return Advice([self._set_to(clause, p, t.proj(members, x))], [])
            case "psd" | "pd", (matrix,):
                return self._positive(clause, matrix)
            case "eq", (left, _) if left.sort in ARRAYS:
                return self._equation(clause)
        return Advice([], list(self._instances(clause)))

    def _at_kink(self, clause: Clause, row: _Row, subgradient: Term) -> Advice:
        """The kink passes through the point, and the subgradient is any of those that it has there."""
        template, args, place = row
        (weight, normal, at), share = template.kink(args, place), self._drawn(REAL, clause, subgradient)()
        slope = template.gradient(args, place) + share * weight * normal
        claims = eq(at, t.dot(normal, args[place])), le(t.abs(share), ONE)
        always = tuple(clause._replace(atom=claim) for claim in claims)
        return Advice([self._set_to(clause, subgradient, slope)], [], always)

    def _orthogonal(self, clause: Clause, matrix: Term) -> Term:
        """A reflection, or the rotation that two make."""
        first, second = (reflection(self._drawn(VEC, clause, matrix)()) for _ in range(2))
        return ite(lt(self._drawn(REAL, clause, matrix)(), ONE), first @ second, first)

    def _membership(self, clause: Clause, member: Term) -> Advice:
        place = self.templates[member.data].points[0]
        x, sort = member.args[place], member.data.domain[place]
        if sort is MAT or point_variables(clause):
            return Advice([], [])
        members = t.function(sort, lambda y: member.data(*member.args[:place], y, *member.args[place + 1 :]))
        return Advice([self._set_to(clause, x, t.proj(members, self._drawn(sort, clause, x)()))], [])

    def _equation(self, clause: Clause) -> Advice:
        left, right = sorted(clause.atom.args, key=lambda side: side.op != "matmul")
        written = clause._replace(atom=self._written_out(clause.atom))
        if left.sort not in ARRAYS:
            return Advice([], [written])
        if _says_symmetric(clause.atom):
            matrix = min(left, right, key=lambda side: side.size)
            half = self._drawn(MAT, clause, matrix)()
            return Advice([self._set_to(clause, matrix, half + t.transpose(half))], [])
        if (
            right.op == "identity"
            and left.op == "matmul"
            and t.transpose(min(left.args, key=lambda a: a.size)) in left.args
        ):
            orthogonal = min(left.args, key=lambda a: a.size)
            return Advice([self._set_to(clause, orthogonal, self._orthogonal(clause, left))], [])
        if left.op == "matmul" and left.args == (right, right):
            mirror, level = (
                reflection(self._drawn(VEC, clause, right)()),
                self._drawn(REAL, clause, right, INT),
            )
            kept = diagonal(lambda i: ite(lt(level(i), ONE), ZERO, ONE))
            basis = self._drawn(MAT, clause, right)() if self.is_bold else mirror  # then it is oblique
            return Advice([self._set_to(clause, right, basis @ kept @ t.inv(basis))], [])
        sides, coordinates = written.atom.args, Coordinates(self.tensors)
        entries = _over_axes(
            clause, index_sorts(left.sort), lambda *at: eq(*(coordinates.at(side, *at) for side in sides))
        )
        return Advice([Way(clause, self.tensors), Way(written, self.tensors)], [entries])

    def _positive(self, clause: Clause, matrix: Term) -> Advice:
        """As L @ D @ L.T. If the matrix is settled, a multiple of I is fitted to its eigenvalues."""
        below, pivot = self._drawn(REAL, clause, matrix, INT, INT), self._drawn(REAL, clause, matrix, INT)
        lower = t.matrix(
            t.function(INT, INT, lambda i, j: ite(lt(j, i), below(i, j), ite(eq(i, j), ONE, ZERO)))
        )
        compare = le if clause.atom.op == "psd" else lt
        way = self._set_to(clause, matrix, lower @ diagonal(pivot) @ t.transpose(lower))
        added = frozenset(part.data for part in _summands(matrix) if part.op == "apply")
        ways = [
            way._replace(unknowns=way.unknowns & added),
            way._replace(unknowns=frozenset(s for s in way.unknowns if s.result is MAT)),
        ]
        shifts = [factor for part in _summands(matrix) if (factor := _times_identity(part))]
        rest = [part for part in _summands(matrix) if not _times_identity(part)]
        bounds = (
            [compare(ZERO, make("add", t.eigmin(sum(rest[1:], rest[0])), *shifts))] if rest and shifts else []
        )
        signs = _over_axes(clause, (INT,), lambda i: compare(ZERO, pivot(i)))
        return Advice(ways, [clause._replace(atom=bound) for bound in bounds], (signs,))

    def _of_class(self, clause: Clause, function: Term) -> Iterator[Clause]:
        op, (_, constant, *members) = clause.atom.op, clause.atom.args
        point = Symbol(f"#{len(clause.variables)}", function.inputs[0])
        if not (row := self._row(function, point())):
            return
        template, args, place = row
        family = template.family

        each_curvature = partial(_each_curvature, clause, row)

        weight, normal, _ = (
            template.kink(args, place) if family.has_kink else (ZERO, t.zero(point.result), ZERO)
        )
        if op in ("convex", "strongly_convex") and family.has_kink:
            yield clause._replace(atom=le(ZERO, weight))
        if op == "smooth":
            yield clause._replace(atom=le(ZERO, constant))
        if op == "lipschitz" and self.is_bold and members[0].args[0] is not TRUE:
            return  # the function may be steeper outside the set, so the bound is left to chance
        if op == "lipschitz" and not family.is_curved:
            slope = template.slope(args, place)
            for each in (slope + weight * normal, slope - weight * normal) if family.has_kink else (slope,):
                yield clause._replace(atom=le(t.length(each), constant))
        elif op == "lipschitz":
            steepest = t.sup(function_of([point], t.length(template.gradient(args, place))), members[0])
            yield clause._replace(atom=le(steepest + t.abs(weight) * t.length(normal), constant))
        elif family.is_curved and op == "smooth":
            yield from each_curvature(lambda curvature: le(t.abs(curvature), constant))
        elif family.is_curved:
            yield from each_curvature(lambda curvature: le(ZERO if op == "convex" else constant, curvature))
            if op == "strongly_convex" and not self.is_bold:
                yield from each_curvature(lambda curvature: lt(ZERO, curvature))

    def _instances(self, clause: Clause) -> Iterator[Clause]:
        """A rule can follow one point to its worst. More are put at opposite ends of their sets."""
        points = point_variables(clause)
        if len(points) <= 1:
            yield clause
            return
        for first in (1, -1):
            values, guards = {}, list(clause.guards)
            for place, point in enumerate(points):
                own = [guard for guard in guards if guard.symbols.intersection(points) == {point}]
                guards = [guard for guard in guards if guard not in own]
                values[point] = _far_member(point, own, first * (-1) ** place)
            yield clause._replace(guards=tuple(guards)).substituted(values)


def _far_member(point: Symbol, guards: list[Term], sign: int) -> Term:
    if point.result is MAT:
        return t.identity() * sign
    way = t.vector(t.function(INT, lambda i: number(sign))) if point.result is VEC else number(sign)
    parts = [part for guard in guards for part in conjuncts(guard)]
    if not parts or (point.result is REAL and all(part.op != "apply" for part in parts)):
        return number(Fraction(1, 2)) if parts else way  # the first is the weight of a mixture
    return _some_minimiser(
        function_of([point], -t.dot(way, point())), function_of([point], conjunction(*parts))
    )
