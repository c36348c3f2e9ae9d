"""The numbers that a certificate's weights may depend on, such as a step size, and sample values for them."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from regretproof.logic.terms import Term
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    is_group,
    monomial_of,
    polynomial,
    split_off,
)
from regretproof.prover.limits import Limit
from regretproof.prover.squares.ratios import Point, Ratio


def leaves(atoms: Iterable[Term]) -> list[Term]:
    """The atoms, with those of a denominator in its place, and with those under a root."""
    found: list[Term] = []
    for atom in atoms:
        found += leaves(polynomial(atom).atoms) if is_group(atom) else [atom]
        found += leaves(polynomial(atom.args[0]).atoms) if atom.op == "sqrt" else []
    return list(dict.fromkeys(found))


def solved_for(atom: Term, poly: Poly) -> Poly | None:
    """The atom's value where the polynomial is zero, if it has the atom only to the first power."""
    slope, rest = split_off(poly, atom)
    others = [*slope.atoms, *rest.atoms]
    if not slope or any(atom in (polynomial(each).atoms) for each in others):
        return None
    return polynomial(-rest.term / slope.term)


class Parameters:
    """Of T and sqrt(T), only the root is a variable, and T is its square."""

    def __init__(self, atoms: Sequence[Term], squares: Mapping[Term, Poly] | None = None) -> None:
        """`squares` has the square of each atom that is a root."""
        self.everything = dict.fromkeys(atoms)
        self._meanings: dict[Term, Poly] = {}
        for root, square in (squares or {}).items():
            if all(
                atom in atoms and atom not in self._meanings and not is_group(atom) for atom in square.atoms
            ):
                for atom in (atom for atom in square.atoms if atom.op in ("apply", "inner", "sum", "dim")):
                    value = solved_for(atom, square - Poly.single(((root, 2),)))
                    if (
                        value is not None
                        and root not in self._meanings
                        and len(split_off(square, atom)[0]) == 1
                    ):
                        self._meanings[atom] = value
                        break
        self.atoms = [atom for atom in atoms if atom not in self._meanings]
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(self.atoms), 1)), "lex")
        self.one = Ratio(self._ring.constant(1))
        self.variables = [Ratio(self._ring.gen(place)) for place in range(len(self.atoms))]
        self._known: dict[Monomial, Ratio] = {
            ((atom, 1),): variable for atom, variable in zip(self.atoms, self.variables, strict=True)
        }

    @property
    def ones(self) -> Point:
        return [fmpq(1)] * self._ring.nvars()

    def has(self, atom: Term) -> bool:
        return all(map(self.has, polynomial(atom).atoms)) if is_group(atom) else atom in self.everything

    def of_monomial(self, monomial: Monomial) -> Ratio:
        if monomial not in self._known:
            found = self.one
            for atom, power in monomial:
                base = self._known.get(((atom, 1),)) or self.ratio(
                    self._meanings.get(atom) or polynomial(atom)
                )
                found *= base**power
            self._known[monomial] = found
        return self._known[monomial]

    def ratio(self, poly: Poly) -> Ratio:
        return sum((self.of_monomial(monomial) * value for monomial, value in poly), self.one * 0)

    def poly(self, part: Any) -> Poly:
        """One of FLINT's polynomials, in the atoms."""
        terms = part.terms()
        return Poly((monomial_of(zip(self.atoms, map(int, n), strict=False)), value) for n, value in terms)

    def term(self, ratio: Ratio) -> Term:
        top, bottom = (self.poly(part).term for part in (ratio.top, ratio.bottom))
        return top if ratio.bottom.is_one() else top / bottom

    def samples(self, positive: Sequence[Ratio]) -> list[Point]:
        """Points at which all of these are positive, many of them near to where one is not."""
        random = Random(0)
        due: list[list[Ratio]] = [[] for _ in self.ones]
        for ratio in positive:
            degrees = zip(ratio.top.degrees(), ratio.bottom.degrees(), strict=True)
            if places := [place for place, pair in enumerate(degrees) if max(pair) > 0]:
                due[places[-1]].append(ratio)
        drawn = (_drawn(due, random) for _ in range(2 * Limit.PARAMETER_POINTS.most))
        found = list(filter(None, drawn))
        # Floats are most exact where no parameter is far from 1.
        found.sort(key=lambda point: max(max(abs(x), 1 / abs(x)) for x in point))
        return found[: Limit.PARAMETER_POINTS.most]


def _drawn(due: Sequence[Sequence[Ratio]], random: Random) -> Point | None:
    """Draws one parameter after another. Each has the conditions that no later one is in."""
    point = [fmpq(1)] * len(due)

    def holds(place: int, value: fmpq) -> bool:
        point[place] = value
        try:
            return bool(value) and all(ratio.at(point) > 0 for ratio in due[place])
        except ZeroDivisionError:
            return False

    for place in range(len(due)):
        refused = None
        for tries in range(30):
            size = fmpq(random.randrange(101, 200), 143) * fmpq(2) ** round(random.gauss(0, 1.2 + tries / 3))
            value = -size if random.random() < 0.25 else size
            if holds(place, value):
                break
            refused = value if value > 0 else refused
        else:
            return None
        for _ in range(random.choice((0, 3, 5)) if refused and value > 0 else 0):
            middle = (value + refused) / 2
            value, refused = (middle, refused) if holds(place, middle) else (value, middle)
        point[place] = value
    return point
