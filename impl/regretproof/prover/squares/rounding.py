"""Finds a certificate in rationals, by rounding one in floats."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import fmpq

from regretproof.prover.limits import Limit
from regretproof.prover.squares.families import Affine, Family, entry
from regretproof.prover.squares.semidefinite import TOLERANCE, Relaxation, Solution, echelon

Spend = Callable[[int], None]
_ONE = fmpq(1)


def solved(family: Family, spend: Spend) -> Solution | None:
    spend(20 + len(family.values) // 2)
    return Relaxation(family).centre()


def _simplest(value: float, error: float) -> fmpq:
    """A fraction this near, with a small denominator."""
    candidates = (Fraction(value).limit_denominator(2**bits) for bits in range(60))
    return fmpq(*next(each for each in candidates if abs(each - value) <= error).as_integer_ratio())


def _rounded(family: Family, solution: Solution) -> Family | None:
    """On a grid, since unrelated denominators would multiply up; for a tight goal, by continued fractions."""
    is_tight, free = solution.margin <= TOLERANCE, solution.free.items()
    for digits in range(1, 7) if is_tight else range(12):
        grid = 12 * 10**digits if digits else 2
        values = [
            (v, _simplest(x, 0.1**digits) if is_tight else fmpq(round(x * grid), grid)) for v, x in free
        ]
        member = family.where({variable: _ONE, None: -value} for variable, value in values)
        if member and member.is_certificate():
            return member
    return None


def unused(family: Family, solution: Solution, spend: Spend) -> set[int]:
    """The facts that a certificate with small weights does without."""
    spend(20 + len(family.values) // 2)
    sparse = Relaxation(family).sparse(solution.margin / 2 if solution.margin > TOLERANCE else -TOLERANCE)
    largest = max(sparse.weights.values(), default=0) if sparse else 0
    return {j for j, weight in sparse.weights.items() if weight < 1e-6 * max(largest, 1)} if sparse else set()


def _faces(family: Family, solution: Solution) -> Iterator[Family | None]:
    """No rounding stays on the boundary, where a tight goal's certificates lie, unless its equations do."""
    idle: list[Affine] = [{j: _ONE} for j in solution.idle]
    seen = []
    for error in (1e-4, 1e-3, 1e-6, 1e-2):
        kernels = [[[_simplest(x, error) for x in row] for row in echelon(each)] for each in solution.kernels]
        if any(kernels) and kernels not in seen:
            seen.append(kernels)
            vanishing: list[Affine] = [
                {entry(block, row, column): value for column, value in enumerate(vector) if value}
                for block, kernel in enumerate(kernels)
                for vector in kernel
                for row in range(len(vector))
            ]
            yield family.where([*idle, *vanishing])
    yield family.where(idle) if idle else None


def certificate(family: Family, spend: Spend, faces: int = 0) -> Family | None:
    """A member whose signs are right. `faces` counts the times that the family has been narrowed."""
    if not family.free:
        return family if family.is_certificate() else None
    solution = solved(family, spend)
    if solution is None:
        return None
    if solution.margin > TOLERANCE:
        # The kernel must check each fact that is used.
        spare = unused(family, solution, spend)
        smaller = family.where({j: _ONE} for j in sorted(spare)) if spare else None
        return (smaller and certificate(smaller, spend, faces)) or _rounded(family, solution)
    if found := _rounded(family, solution):
        return found
    narrower = _faces(family, solution) if Limit.FACES.allows(faces + 1) else ()
    return next(filter(None, (certificate(face, spend, faces + 1) for face in narrower if face)), None)
