"""Reads a goal and its facts as a program: linear equations in the weights and in the matrices of squares."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations_with_replacement

from flint import fmpq

from regretproof.logic.terms import ONE, ZERO, Term, make
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import UNIT, Monomial, Poly, Stuck, polynomial
from regretproof.prover.formulas import has_vectors, operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.saturation.blackboard import Blackboard, signed
from regretproof.prover.saturation.norms import inner_degree
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.squares.families import Column, Entry, Family, Program, Variable
from regretproof.prover.squares.finding import certificates
from regretproof.prover.squares.parameters import Parameters, leaves
from regretproof.prover.squares.ratios import Point, Ratio
from regretproof.prover.strategies.gram.forms import FORMS, Form

# As 0 < 1, a constraint on whole numbers, it would be tightened to 0 <= 0.
_SLACK = Constraint(UNIT.scaled(fmpq(1, 2)), "lt", tuple)


def has_norm(poly: Poly) -> bool:
    return any(atom.op == "norm" for atom in poly.atoms)


def is_product(atom: Term) -> bool:
    """Whether this is an inner product, or a sum or a mean of them."""
    is_total = bool(atom.args) and bool(atom.args[-1].inputs) and "inner" in operators_in(atom)
    return atom.op == "inner" or is_total


def _parameters(polys: Iterable[Poly]) -> list[Term]:
    """What divides or multiplies an inner product, and the plain numbers that multiply any other unknown."""
    found: list[Term] = []
    for monomial in dict.fromkeys(monomial for poly in polys for monomial, _ in poly):
        if any(has_vectors(atom) for atom, _ in monomial):
            has_product = any(is_product(atom) for atom, _ in monomial)
            found += [
                atom
                for atom, power in monomial
                if power < 0 or not has_vectors(atom) or (has_product and not is_product(atom))
            ]
    return leaves(found)


def stated(board: Blackboard) -> list[Constraint]:
    """Products of facts are left out, and so are facts that only say that a square is not negative."""

    def is_square(fact: Constraint) -> bool:
        claim = board.sources.get(fact) or make(fact.relation, ZERO, fact.poly.term)
        low, high = claim.args
        return claim.op == "le" and low is ZERO and high.op == "inner" and high.args[0] is high.args[1]

    facts = (fact for fact in board.constraints.values() if fact not in board.derived and not is_square(fact))
    return [fact for fact in facts if inner_degree(fact.poly) <= max(inner_degree(board.goal), 1)]


def connected(wanted: Sequence[Poly], facts: Sequence[Constraint]) -> list[Constraint]:
    """The facts that a chain of shared unknowns leads to. All inner products and norms count as shared."""
    parameters = set(_parameters([*wanted, *(fact.poly for fact in facts)]))

    def ties(*polys: Poly) -> set[Term]:
        atoms = leaves(atom for poly in polys for atom in poly.atoms)
        unknowns = (atom for atom in atoms if atom not in parameters or has_vectors(atom))
        return {ONE if is_product(atom) or atom.op == "norm" else atom for atom in unknowns}

    reached, links = ties(*wanted), {fact: ties(fact.poly) for fact in facts}
    while new := [each for each in links.values() if each & reached and not each <= reached]:
        reached = reached.union(*new)
    return [fact for fact in facts if links[fact] & reached]


class Part:
    """A polynomial that should not be negative, with the facts and the squares of one context."""

    def __init__(
        self,
        board: Blackboard,
        goal: Poly,
        facts: Sequence[Constraint],
        *,
        others: Sequence[Poly] = (),
        forms: Sequence[Form] = (),
    ) -> None:
        """`others` may be added to the goal. `forms` serve beside those that are found on the board."""
        self.board, self.goal, self.facts = board, goal, connected([goal, *others], facts)
        self.polys = [goal, *others, *(fact.poly for fact in self.facts)]
        atoms = set(leaves(atom for poly in self.polys for atom in poly.atoms))
        found = [form for find in FORMS for form in find(board)]
        # What a square of one form brings in, a square of another may cancel.
        for form in [self._narrowed(form, atoms) for form in found[1:]]:
            atoms.update(atom for v in form.basis for atom in self._poly(form.product(v, v)).atoms)
        self.forms = [*(self._narrowed(form, atoms) for form in found), *forms]
        self.entries = {
            Entry(block, k, m): self._poly(form.product(a, b)).scaled(1 if k == m else 2)
            for block, form in enumerate(self.forms)
            for (k, a), (m, b) in combinations_with_replacement(enumerate(form.basis), 2)
        }

    def _poly(self, term: Term) -> Poly:
        return normal_poly(self.board.context, term)[0]

    def _narrowed(self, form: Form, atoms: set[Term]) -> Form:
        """A certificate cannot use a vector whose square is not in sight, and needs none that is solved."""
        equated = {atom for fact in self.facts if fact.relation == "eq" for atom in fact.poly.atoms}
        every = ((vector, self._poly(form.product(vector, vector))) for vector in form.basis)
        squares = ((v, poly) for v, poly in every if v not in form.solved or equated.isdisjoint(poly.atoms))
        basis = (vector for vector, poly in squares if poly.is_constant or not atoms.isdisjoint(poly.atoms))
        return form._replace(basis=Limit.GRAM_VECTORS.first(basis))


class Question:
    """The facts are numbered part after part, and so are the forms."""

    def __init__(self, parts: Sequence[Part], sizes: Iterable[Term] = ()) -> None:
        """`sizes` are parameters whatever they multiply. Raises `Stuck` if there are too many in all."""
        self.parts, context = parts, parts[0].board.context
        polys = (poly for part in parts for poly in (*part.polys, *part.entries.values()))
        atoms = leaves([*_parameters(polys), *sizes])
        if not Limit.GRAM_PARAMETERS.allows(len(atoms)):
            raise Stuck
        roots = {root: normal_poly(context, root * root)[0] for root in atoms if root.op in ("sqrt", "norm")}
        self.parameters = Parameters(atoms, roots)
        self.facts = [[*part.facts, *self._signs(part), _SLACK] for part in parts]

    def split(self, poly: Poly) -> dict[Monomial, Ratio]:
        """The coefficient of each product of unknowns."""
        found: dict[Monomial, Ratio] = {}
        for monomial, value in poly:
            known = tuple(pair for pair in monomial if self.parameters.has(pair[0]))
            unknown = tuple(pair for pair in monomial if pair not in known)
            share = self.parameters.of_monomial(known) * value
            found[unknown] = found[unknown] + share if unknown in found else share
        return {unknown: ratio for unknown, ratio in found.items() if ratio}

    def unknowns(self, polys: Iterable[Poly]) -> list[Monomial]:
        monomials = dict.fromkeys(monomial for poly in polys for monomial, _ in poly)
        return list(dict.fromkeys(tuple(p for p in m if not self.parameters.has(p[0])) for m in monomials))

    def _signs(self, part: Part) -> Iterator[Constraint]:
        """Those of the unknowns that no square has."""
        squared, known = {(), *self.unknowns(part.entries.values())}, {fact.key for fact in part.facts}
        for unknown in (unknown for unknown in self.unknowns(part.polys) if unknown not in squared):
            found = signed(Poly.single(unknown), part.board.sign_of(unknown))
            if found and found.key not in known:
                yield found

    def _column(self, polys: Iterable[tuple[int, Poly]]) -> Column:
        """No two parts share an unknown."""
        column: dict[Hashable, Ratio] = {}
        for place, poly in polys:
            column |= {(place, unknown): ratio for unknown, ratio in self.split(poly).items()}
        return column

    def program(self, is_strict: bool = False, links: Sequence[Sequence[Poly]] = ()) -> Program:
        """A link has a polynomial for each part. Its weight, of any sign, is numbered before the facts."""
        facts = [(place, fact) for place, own in enumerate(self.facts) for fact in own]
        weighed = [*map(enumerate, links), *([(place, fact.poly)] for place, fact in facts)]
        columns: dict[Variable, Column] = dict(enumerate(map(self._column, weighed)))
        sizes: list[int] = []
        for place, part in enumerate(self.parts):
            for (block, k, m), poly in part.entries.items():
                columns[Entry(len(sizes) + block, k, m)] = self._column([(place, poly)])
            sizes += [len(form.basis) for form in part.forms]
        goal = self._column(enumerate(part.goal for part in self.parts))
        relations = ["eq"] * len(links) + [fact.relation for _, fact in facts]
        return Program(goal, columns, relations, sizes, is_strict, self.parameters.one)

    def points(self) -> list[Point]:
        """Values of the parameters that meet what is known of them alone."""
        parameters, boards = self.parameters, [part.board for part in self.parts]
        signs = (signed(polynomial(atom), sign(boards[0].context, atom)) for atom in parameters.everything)
        known = [*(fact for board in boards for fact in stated(board)), *filter(None, signs)]
        polys = (each.poly for each in known if each.relation != "eq")
        return parameters.samples([parameters.ratio(p) for p in polys if all(map(parameters.has, p.atoms))])

    def answers(self, program: Program) -> Iterator[tuple[Family, Point]]:
        """Certificates that hold at all sample points, each with one of those."""
        points, spend = self.points(), self.parts[0].board.context.session.spend
        found = certificates(program, self.parameters, points, spend)
        return ((member, points[0]) for member in found if member.holds_at(points))
