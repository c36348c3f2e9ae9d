"""By how much a claim fails in floats: above 0 if it is false, and near 0 if it is nearly so."""

import math
from typing import NamedTuple

from regretproof.evaluation.convex.claims import says_differentiable
from regretproof.evaluation.convex.expansion import body_of
from regretproof.evaluation.floats import FLOATS, NOISY_FLOATS, TIE, Cells, Floats
from regretproof.evaluation.linear import elimination, tensors
from regretproof.evaluation.outcomes import OutOfWork
from regretproof.evaluation.scalar import Code, Scope, known
from regretproof.evaluation.shapes import as_lambdas
from regretproof.logic.notation import written_out
from regretproof.logic.operators import NEGATED
from regretproof.logic.statements import Definition
from regretproof.logic.terms import ARRAYS, REAL, VEC, ZERO, Term, subterms, term_cache

FAR = -2.0  # holds, and gives no hint of where it might not
PLAINLY_FALSE = 1.0
NEAR_TIE, EXACT_TIE = 1e-30, 1e-4  # a strict inequality that fails because its sides are equal
_CANCELLED = 1e-14  # what rounding leaves of a zero sum
_ROUNDED = 1e-11  # what rounding may leave between equal vectors or matrices, beside their size
_ADDITIONS = ("add", "sub", "sum", "integral", "expect")


class Tolerance(NamedTuple):
    """A difference counts once it is past `relative` of the sides' size plus `absolute`.
    It is divided by that size plus `unit`: a small unit follows the ratio, a large one the difference."""

    relative: float
    absolute: float
    unit: float

    def scaled(self, gap: float, size: float) -> float:
        if not size < math.inf:
            raise OverflowError
        return (gap - self.relative * size - self.absolute) / (size + self.unit)


class Measured(Cells):
    floats: Floats
    tolerance: Tolerance

    def violation(self, claim: Term, tolerance: Tolerance) -> float:
        self.tolerance = tolerance
        amount: float = _VIOLATIONS[self.floats, True].code(claim)(self, ())
        return amount


class _Violation(Floats):
    """Here the value of a claim is its violation, or with `holds` false that of its negation."""

    def __init__(self, floats: Floats, holds: bool) -> None:
        self.floats, self.holds = floats, holds

    @property
    def opposite(self) -> "_Violation":
        return _VIOLATIONS[self.floats, not self.holds]

    @term_cache
    def code(self, term: Term) -> Code:
        match term.op, term.args:
            case "not", (claim,):
                return self.opposite.code(claim)
            case op, (left, _) if op in NEGATED and REAL.accepts(left.sort):
                return self._comparison(op if self.holds else NEGATED[op], term)
            case "eq" | "ne", (left, _) if left.sort in ARRAYS:
                return self._equality(term, is_equal=(term.op == "eq") == self.holds)
            case "psd" | "pd", (matrix,):
                return self._positivity(matrix, is_strict=term.op == "pd")
            case "matrix_le" | "matrix_lt" | "matrix_ge" | "matrix_gt", sides if meaning := written_out(
                term.op, *sides
            ):
                return self.code(meaning)
            case "apply", args if any(arg.sort in (VEC, REAL) for arg in args):
                return self._membership(term)
            case "forall" | "exists", _ if not says_differentiable(term):
                return self._worst_instance(term, is_universal=(term.op == "forall") == self.holds)
            case "implies", (premise, claim) if self.holds:
                guard, conclusion = self.floats.code(premise), self.code(claim)
                return lambda c, s: conclusion(c, s) if guard(c, s) else FAR
            case "implies", (premise, claim):
                return _joined([self.opposite.code(premise), self.code(claim)], needs_all=True)
            case "and" | "or", parts:
                return _joined(list(map(self.code, parts)), needs_all=(term.op == "and") == self.holds)
        return self._plainly(term)

    def _plainly(self, claim: Term) -> Code:
        truth, holds = self.floats.code(claim), self.holds
        return lambda c, s: FAR if bool(known(truth(c, s))) == holds else PLAINLY_FALSE

    def _membership(self, claim: Term) -> Code:
        """By the set's formula, so that a point on its rim is not put outside by rounding."""
        args, plainly = list(map(self.floats.code, claim.args)), self._plainly(claim)

        def measure(cells: Measured, scope: Scope) -> float:
            formula = cells.formula(claim.data)
            formula = as_lambdas(formula)[0] if isinstance(formula, Definition) else formula
            if not isinstance(formula, Term):
                return float(plainly(cells, scope))
            amount: float = self.code(body_of(formula))(
                cells, tuple([arg(cells, scope) for arg in args[::-1]])
            )
            return amount

        return measure

    def _equality(self, claim: Term, is_equal: bool) -> Code:
        first, second = map(self.floats.code, claim.args)

        def measure(cells: Measured, scope: Scope) -> float:
            pairs = list(tensors.paired(first(cells, scope), second(cells, scope)))
            gap, size = sum(abs(a - b) for a, b in pairs), sum(abs(a) + abs(b) for a, b in pairs)
            if not is_equal and gap <= TIE * size:
                return NEAR_TIE if gap else EXACT_TIE
            return cells.tolerance.scaled(gap - _ROUNDED * size if is_equal else -gap, size)

        return measure

    def _positivity(self, matrix: Term, is_strict: bool) -> Code:
        value, holds = self.floats.code(matrix), self.holds

        def measure(cells: Measured, scope: Scope) -> float:
            a = value(cells, scope)
            size = sum(map(abs, tensors.entries(a)))
            skew = sum(abs(x - y) for x, y in tensors.paired(a, tensors.transpose(cells, a)))
            if (amount := cells.tolerance.scaled(skew - _ROUNDED * size, size)) > 0:
                return amount if holds else FAR
            least = elimination.eigmin(cells, a)
            if not least and is_strict == holds:
                return NEAR_TIE
            return cells.tolerance.scaled(-least if holds else least, size)

        return measure

    def _comparison(self, op: str, term: Term) -> Code:
        first, second = map(self.floats.code, term.args[::-1] if op in ("gt", "ge") else term.args)
        is_real = any(arg.sort is REAL for arg in term.args)
        is_strict, is_symmetric = op in ("lt", "gt", "ne"), op in ("eq", "ne")
        tie, cancelled = TIE if is_real else 0, 0.0
        if is_real and op == "eq" and ZERO in term.args:
            adds = any(part.op in _ADDITIONS for part in subterms(term)) or term.args[0].op == "apply"
            cancelled = _CANCELLED if adds else 0

        def measure(cells: Measured, scope: Scope) -> float:
            left, right = first(cells, scope), second(cells, scope)
            gap, size = left - right, abs(left) + abs(right)
            if not size < math.inf:
                raise OverflowError
            if is_strict and abs(gap) <= tie * size:
                return NEAR_TIE if gap else EXACT_TIE
            if is_symmetric:
                gap = -abs(gap) if is_strict else abs(gap) - cancelled
            relative, absolute, unit = cells.tolerance
            if is_real:
                gap -= relative * size + absolute
            return float(gap / (size + unit))

        return measure

    def _worst_instance(self, quantifier: Term, is_universal: bool) -> Code:
        domain, some = self.floats.domain(quantifier), self.floats.some_values(quantifier)
        body = self.code(quantifier.args[0].args[0])

        def quantified(cells: Measured, scope: Scope) -> float:
            values = domain(cells, scope)
            if values is not None:
                amounts = [body(cells, (value, *scope)) for value in values]
            else:
                amounts = []
                for value in some(cells, scope):
                    try:
                        amounts.append(body(cells, (value, *scope)))
                    except OverflowError as error:
                        # A far probe says nothing if floats cannot hold it, as in a tail bound.
                        is_far = type(value) is float and amounts and not isinstance(error, OutOfWork)
                        if not (is_far and is_universal):
                            raise
                    if is_universal and amounts[-1] > 0:
                        break
                cells.guessed |= not is_universal
            amount: float = max(amounts, default=FAR) if is_universal else min(amounts, default=PLAINLY_FALSE)
            return amount

        return quantified


def _joined(parts: list[Code], needs_all: bool) -> Code:
    worse, start = (max, FAR) if needs_all else (min, PLAINLY_FALSE)

    def joined(cells: Measured, scope: Scope) -> float:
        amount = start
        for part in parts:
            amount = worse(amount, part(cells, scope))
            if (amount > 0) == needs_all:
                break
        return amount

    return joined


_VIOLATIONS = {
    (floats, holds): _Violation(floats, holds) for floats in (FLOATS, NOISY_FLOATS) for holds in (True, False)
}
