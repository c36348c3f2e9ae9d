"""A parameter that is only a choice of units, as L is with the step 1 / L, may be set to 1 and put back."""

from collections.abc import Hashable, Sequence

from flint import fmpq

from regretproof.prover.squares.families import Affine, Entry, Family, Program, Variable
from regretproof.prover.squares.ratios import Ratio


def _exponents(program: Program, place: int) -> dict[Variable, int] | None:
    """The power of one parameter in each variable, if units can be chosen that rid the program of it.

    An entry's power must be the sum of one for its row and one for its column, so that signs are kept.
    """
    one = fmpq(1)
    names: dict[Hashable, int] = {}

    def named(key: Hashable) -> int:
        return names.setdefault(key, len(names))

    def power(variable: Variable) -> Affine:
        if not isinstance(variable, Entry):
            return {named(("fact", variable)): one}
        row, column = (named(("vector", variable.block, k)) for k in (variable.row, variable.column))
        return {row: one, column: one} if row != column else {row: 2 * one}

    equations: list[Affine] = []
    for variable, column in (*program.columns.items(), (None, program.goal)):
        for unknown, value in column.items():
            if (degree := value.degree_in(place)) is None:
                return None
            own = {} if variable is None else power(variable)
            equations.append({**own, named(("unknown", unknown)): -one, None: fmpq(degree)})
    powers = {variable: power(variable) for variable in program.columns}
    units = Program({}, {name: {} for name in names.values()}, (), (), False, one).solutions()
    found = units and units.where(equations)
    if found is None:
        return None
    totals = {
        v: sum(a * found.value(k) for k, a in each.items() if k is not None) for v, each in powers.items()
    }
    whole = {v: int(total) for v, total in totals.items()}
    return whole if whole == totals else None


def units_of(program: Program, parameters: Sequence[Ratio]) -> dict[Variable, Ratio] | None:
    """What each variable is multiplied by when the parameters are not 1, if that is all that changes."""
    one: Ratio = program.one
    units = dict.fromkeys(program.columns, one)
    for place, parameter in enumerate(parameters):
        if (exponents := _exponents(program, place)) is None:
            return None
        units = {variable: unit * parameter ** exponents[variable] for variable, unit in units.items()}
    return units


def rescaled(program: Program, member: Family, units: dict[Variable, Ratio]) -> Family:
    values = {v: {key: units[v] * value for key, value in each.items()} for v, each in member.values.items()}
    return Family(program, values)
