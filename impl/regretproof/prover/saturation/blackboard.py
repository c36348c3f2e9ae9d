"""Constraints in normal form, gathered for one goal.

A *need* is a monomial with 1 if a lower bound on it would help, or -1 for an upper bound. Facts are
multiplied only by what turns them into such a bound, so that the goal follows by linear arithmetic.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from regretproof.language.tags import Tag
from regretproof.logic.algebra import skeleton
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import INT, REAL, ZERO, Term, le, subterms
from regretproof.prover.algebra.atoms import atoms_in, spare_terms
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    is_group,
    monomial_term,
    polynomial,
    times,
)
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.facts import Fact, by_schema, by_z3, detached, flipped, rewritten
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_formula, normal_poly
from regretproof.prover.operator_kinds import LINEAR_BINDERS
from regretproof.prover.signs.arithmetic import (
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NULL,
    POSITIVE,
    RELATION_SIGNS,
    UNKNOWN,
    Sign,
    combined,
    direction,
    is_within,
    sign_claim,
    signs_of_number,
    signs_of_product,
)
from regretproof.prover.signs.known_facts import description, instances_for
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_lemma

Need = tuple[Monomial, int]


def _tightened(context: Context, fact: Fact) -> Fact:
    """`a + 1 <= b` for integers with `a < b`, since the normal form may hide that they are integers."""
    powers = [
        t for t in skeleton(*fact.claim.args) if t.op == "pow" and t.args[0].sort is t.args[1].sort is INT
    ]
    whole = [found for t in powers if (found := by_lemma(context, "integer_pow", a=t.args[0], n=t.args[1]))]
    integral = detached(rewritten(fact.claim, list(map(flipped, whole))), fact)
    left, right = integral.claim.args
    return by_z3(le(left + 1, right), [integral]) if left.sort is right.sort is INT else fact


@remembered()
def _normal_comparison(context: Context, fact: Fact) -> Constraint | None:
    fact = _tightened(context, fact) if fact.claim.op == "lt" else fact
    try:
        poly, equation = normal_poly(context, difference(fact.claim))
    except Stuck:
        return None
    return Constraint(poly, fact.claim.op, lambda: (fact, equation))


@remembered()
def _normal_clause(context: Context, fact: Fact) -> Fact:
    equation = normal_formula(context, fact.claim)
    return fact if equation.right is fact.claim else detached(equation, fact)


def signed(poly: Poly, found: Sign) -> Constraint | None:
    """What a known sign says of the polynomial."""
    way, relation = direction(found.signs), "le" if found.signs & NULL else "lt"
    return Constraint(poly.scaled(way), relation, lambda: [found.fact]) if way else None


class Blackboard:
    def __init__(
        self, context: Context, written: Sequence[Term], goal: Poly, prove: Search, depth: int = 0
    ) -> None:
        """`prove` gives the premises of lemmas. `depth` counts the sums that the goal is inside."""
        self.context, self.goal, self.prove, self.depth = context, goal, prove, depth
        self.source: str | None = None  # the rule that is adding facts
        self.written = list(written)  # terms as they were before normalisation; they suggest instances too
        self.constraints: dict[object, Constraint] = {}
        self.clauses: dict[Term, Fact] = {}
        self.by_monomial: dict[Monomial, list[Constraint]] = defaultdict(list)
        self.by_atom: dict[Term, list[Constraint]] = defaultdict(list)
        self.needs: dict[Need, int] = {}  # with its distance from the goal
        self.atoms: dict[Term, None] = {}  # those of the needs, and those inside them
        self.sources: dict[Constraint, Term] = {}  # the written form of each stated constraint
        self.derived: set[Constraint] = set()  # products, which a nonlinear solver would not need
        self.origins: dict[Constraint, Constraint] = {}  # the constraint that each multiple is of
        self.multiplied: set[Hashable] = set()  # the products that have been made
        self.matched: set[Term] = set()  # the terms that lemmas have been matched with
        self._assumed: set[Constraint] = set()
        self._described: set[Term] = set()
        self.stated: dict[Term, Fact] = {}
        self._signs: dict[Monomial, Sign] = {}

    @property
    def size(self) -> int:
        return len(self.constraints) + len(self.clauses)

    def mentions(self, atom: Term) -> bool:
        return atom in self.atoms or atom in self.by_atom

    def has(self, monomial: Monomial) -> bool:
        return (
            not monomial
            or monomial in self.by_monomial
            or (monomial, 1) in self.needs
            or (monomial, -1) in self.needs
        )

    def is_assumed(self, constraint: Constraint) -> bool:
        """Whether the constraint is a hypothesis, or a multiple of one."""
        return self.origins.get(constraint, constraint) in self._assumed

    def near_atoms(self, within: int) -> list[Term]:
        return atoms_in(
            *(atom for (monomial, _), far in self.needs.items() if far <= within for atom, _ in monomial)
        )

    def atom_needs(self, within: int) -> dict[tuple[Term, int], None]:
        """Each needed atom, with 1 if it should be bounded from below and -1 if from above."""
        found: dict[tuple[Term, int], None] = {}
        for (monomial, way), far in list(self.needs.items()):
            for atom, power in monomial if far <= within else ():
                slope = direction(self.sign_of(times(monomial, ((atom, -1),))).signs) * (
                    1 if power > 0 else -1
                )
                found |= dict.fromkeys([(atom, way * slope)] if slope else [(atom, 1), (atom, -1)])
        return found

    def compound_terms(self, tag: Tag) -> list[Term]:
        """The terms of the goal and the hypotheses that have a rule as written, but not in normal form."""
        texts = (*self.written, *(claim for each, claim in self.sources.items() if each in self._assumed))
        found = (term for text in texts for term in self.context.library.occurrences(tag, text, True))
        return list(dict.fromkeys(found))

    def want(self, poly: Poly, ways: Iterable[int] = (1,), distance: int = 0) -> None:
        """Registers the needs of `0 <= way * poly`, and of the constraints that already meet them."""
        waiting = [((m, way if a > 0 else -way), distance) for way in ways for m, a in poly if m]
        for need, far in waiting:
            if need not in self.needs:
                self.needs[need] = far
                self.atoms |= dict.fromkeys(atoms_in(*(atom for atom, _ in need[0])))
                for constraint in self.by_monomial.get(need[0], ()):
                    waiting += [(other, far + 1) for other in _left_over(constraint, need)]

    def add(self, constraint: Constraint | None, *, is_derived: bool = False) -> bool:
        if constraint is None or constraint.key in self.constraints:
            return False
        if not Limit.CONSTRAINTS.allows(len(self.constraints) + 1):
            return False
        constraint.source = constraint.source or self.source
        poly = constraint.poly
        if poly.is_constant and is_within(signs_of_number(poly[()]), RELATION_SIGNS[constraint.relation]):
            return False
        self.constraints[constraint.key] = constraint
        self.context.session.spend(1)
        if is_derived:
            self.derived.add(constraint)
        for atom in poly.atoms:
            self.by_atom[atom].append(constraint)
        for monomial, _ in poly:
            self.by_monomial[monomial].append(constraint)
        for monomial, _ in poly:
            for way in (1, -1):
                if (far := self.needs.get((monomial, way))) is not None:
                    for other, other_way in _left_over(constraint, (monomial, way)):
                        self.want(Poly.single(other), [other_way], far + 1)
        return True

    def learn(self, facts: Iterable[Fact | None], *, are_assumed: bool = False) -> None:
        new = (whole for whole in facts if whole and whole.claim not in self.stated)
        for fact in (part for whole in new for part in parts_of(whole)):
            if fact.claim in self.stated or fact.claim.op == "forall":
                continue
            self.stated[fact.claim] = fact
            constraint = _normal_comparison(self.context, fact) if is_comparison(fact.claim) else None
            if constraint is None:
                clause = _normal_clause(self.context, fact)
                self.clauses.setdefault(clause.claim, clause)
                continue
            self.sources[constraint] = fact.claim
            if are_assumed:
                self._assumed.add(constraint)
            self.add(constraint)
            if fact.claim.op == "eq" and not constraint.poly and fact.left.op in LINEAR_BINDERS:
                # The normal form replaces this sum by its value; unfolded, it can still weigh a term.
                self.add(_normal_comparison(self.context.without_rewriting(), fact))

    def describe(self) -> None:
        """Adds what the hypotheses and the sign rules say of the new atoms that matter."""
        atoms = Limit.DESCRIBED_ATOMS.first(atom for atom in self.atoms if atom not in self._described)
        if not atoms and self._described:
            return
        self._described.update(atoms or [ZERO])
        context, terms = self.context, [*self.atoms, *self.written]
        if context.quantified:
            self.learn(instances_for(context, terms, spare_terms(context.variables, terms)), are_assumed=True)
        for atom in [*atoms, *(a for need in self.needs for a, _ in need[0] if is_group(a))]:
            self.learn(description(context, atom))
            if REAL.accepts(atom.sort):
                self.add(signed(polynomial(atom), sign(context, atom)))
        for term in self.compound_terms(Tag.SIGN):
            self.learn(description(context, term))

    def _atom_sign(self, atom: Term) -> Sign:
        """With the bounds on the atom alone that the pool has gathered."""
        found, monomial = sign(self.context, atom), ((atom, 1),)
        for constraint in () if found.signs.is_strict else self.by_monomial.get(monomial, ()):
            slope, offset = constraint.poly[monomial], constraint.poly[()]
            if len(constraint.poly) == (2 if offset else 1) and offset <= 0:
                scaled = POSITIVE if offset else RELATION_SIGNS[constraint.relation]
                signs = combined("mul", scaled, signs_of_number(slope)) & found.signs
                if signs and signs != found.signs:
                    found = Sign(signs, by_z3(sign_claim(signs, atom), [constraint.fact, found.fact]))
        return found

    def sign_of(self, monomial: Monomial) -> Sign:
        if monomial in self._signs:
            return self._signs[monomial]
        parts = [self._atom_sign(atom) for atom, _ in monomial]
        atoms, powers = [atom for atom, _ in monomial], [power for _, power in monomial]
        signs = signs_of_product(zip((part.signs for part in parts), powers, strict=True))
        if any(power < 0 and sign(self.context, atom).signs & NULL for atom, power in monomial):
            return UNKNOWN

        def schema(*values: Term) -> list[Term]:
            givens = map(sign_claim, (part.signs for part in parts), values)
            return [*givens, sign_claim(signs, monomial_term(tuple(zip(values, powers, strict=True))))]

        found = Sign(signs, by_schema(schema, atoms, [part.fact for part in parts], Theory.POLYNOMIAL))
        if direction(signs):
            self._signs[monomial] = found
        return found

    def add_signs(self) -> None:
        for monomial, way in list(self.needs):
            found = self.sign_of(monomial)
            if found.signs is NULL:
                found = Sign(NOT_NEGATIVE if way > 0 else NOT_POSITIVE, found.fact)
            if direction(found.signs) == way:
                self.add(signed(Poly.single(monomial), found), is_derived=True)

    def useful(self, ways: Sequence[int]) -> list[Constraint] | None:
        """The constraints whose every monomial can be cancelled. None if one of the goal's cannot."""
        free = {
            m
            for clause in self.clauses
            for t in subterms(clause)
            if not t.loose and is_comparison(t)
            for m in _monomials(t)
        }
        alive = list(self.constraints.values())
        denial = [(m, -way if a > 0 else way) for way in ways for m, a in self.goal]
        while True:
            offered: dict[Need, int] = defaultdict(int)
            for need in (*denial, *(need for constraint in alive for need in constraint.offers)):
                offered[need] += 1
            kept = [constraint for constraint in alive if _can_cancel(constraint, offered, free)]
            if len(kept) == len(alive):
                supply = {need for constraint in kept for need in constraint.offers}
                return kept if all(not m or m in free or (m, -way) in supply for m, way in denial) else None
            alive = kept


def _can_cancel(constraint: Constraint, offered: dict[Need, int], free: set[Monomial]) -> bool:
    """Whether each of its monomials occurs elsewhere with the other sign. An equation offers both itself."""
    if constraint.relation == "eq":
        return all(m in free or offered[m, 1] + offered[m, -1] > 2 for m, _ in constraint.offers)
    return all(m in free or offered[m, -way] for m, way in constraint.offers)


def _monomials(comparison: Term) -> list[Monomial]:
    try:
        return list(polynomial(difference(comparison)).coefficients)
    except Stuck:
        return []


def _left_over(constraint: Constraint, need: Need) -> Iterator[Need]:
    """What is needed next if the constraint meets the need."""
    monomial, way = need
    turn = way if constraint.poly[monomial] > 0 else -way
    if turn > 0 or constraint.relation == "eq":
        yield from ((m, -turn if a > 0 else turn) for m, a in constraint.poly if m and m != monomial)
