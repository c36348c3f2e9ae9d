"""Writes in the variable of a sum that names none, where only one letter can be meant."""

from regretproof.latex.formulas.atoms import Atom, Row, every_atom, is_large, is_sign, sign, split
from regretproof.latex.formulas.commands import RELATIONS
from regretproof.latex.formulas.statements import mentions
from regretproof.latex.formulas.symbols import stem
from regretproof.latex.formulas.values import WHOLE
from regretproof.latex.scope import Scope

_COUNTERS = frozenset("ijkmnrst")


def _variable(scope: Scope, term: Row, limits: Row) -> Atom | None:
    """An index may be meant. Between limits, so may an undeclared counter or a fixed subscript."""
    lowered = [row for atom in every_atom(term) for place, row in atom.scripts if place == "_"]
    rivals: dict[str, bool] = {}
    letters = {stem(atom): atom for atom in every_atom(term) if atom.kind == "letter"}
    for name in letters:
        if not mentions(term, name) or mentions(limits, name):
            continue
        declared, is_lowered = scope.names.get(name), any(mentions(row, name) for row in lowered)
        if name in scope.indices:
            rivals[name] = True
        elif not declared and name in _COUNTERS:
            rivals[name] = bool(limits)
        elif declared and not declared.arguments and declared.result in WHOLE and (is_lowered or limits):
            rivals[name] = is_lowered and bool(limits)
    name = next(iter(rivals), "")
    return letters[name]._replace(scripts=()) if len(rivals) == 1 and rivals[name] else None


def with_variables(row: Row, scope: Scope) -> Row:
    """`\\sum x_i` as `\\sum_i x_i`, and `\\sum_1^n x_i` as `\\sum_{i=1}^n x_i`."""
    result: Row = ()
    for atom in reversed(row):
        if atom.parts:
            atom = atom._replace(parts=tuple(with_variables(part, scope) for part in atom.parts))
        if atom.scripts:
            atom = atom._replace(
                scripts=tuple((at, with_variables(each, scope)) for at, each in atom.scripts)
            )
        if is_large(atom) and atom.text in (r"\sum", r"\prod", r"\bigcup", r"\bigcap"):
            atom = _with_variable(atom, result, scope)
        result = (atom, *result)
    return result


def _with_variable(atom: Atom, rest: Row, scope: Scope) -> Atom:
    lower, upper = atom.script("_") or (), atom.script("^") or ()
    if bool(lower) != bool(upper) or any(is_sign(each, RELATIONS) for each in lower):
        return atom
    if lower and lower[0].kind != "numeral":
        return atom
    if not (variable := _variable(scope, rest[:1] + split(rest[1:], "+", "-")[0], lower + upper)):
        return atom
    scripts = (("_", (variable, sign("="), *lower)), ("^", upper)) if lower else (("_", (variable,)),)
    return atom._replace(scripts=scripts)
