"""Reads a condition, an event, or a table of cases."""

import re
from itertools import pairwise

from regretproof.latex.formulas.atoms import (
    GROUPING,
    ROUND,
    Atom,
    Misfit,
    Row,
    inside,
    is_sign,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import ACCENTS, RELATIONS
from regretproof.latex.formulas.overlaps import excludes_all
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.sets import members, related
from regretproof.latex.formulas.statements import Statement, statements, unfolded
from regretproof.latex.formulas.symbols import stem
from regretproof.latex.formulas.values import (
    NUMBERS,
    PRODUCT,
    RELATION,
    SUM,
    Value,
    built,
    denied,
    either,
    joined,
)
from regretproof.latex.formulas.variables import Variables
from regretproof.latex.tokens import Unread

_AND, _OR = ("and", r"\wedge", r"\cap"), ("or", r"\vee", r"\cup")
_QUANTIFIERS = {r"\forall": "all", r"\exists": "any"}
_UNIONS = {r"\bigcap": "all", r"\bigcup": "any"}
_OPPOSITES = {("<", ">="), ("<=", ">"), ("!=", "==")}
_RELATION = re.compile(r" (<=?|>=?|==|!=) ")
_CASE_WORDS = ("if", "for", "when")
_OTHERWISE = ("otherwise", "else", "ow", "o/w", "elsewhere")
_NO_VALUE = Value("1 / 0", rank=PRODUCT)


def condition(reading: Reading, row: Row) -> Value:
    row = reading.resolved(row)
    if not row:
        raise Misfit("a condition is missing")
    if is_sign(row[0], _QUANTIFIERS):
        return _quantified(reading, _QUANTIFIERS[row[0].text], row[1:])
    claim, *trailing = split(row, r"\forall")
    if trailing:
        if trailing[1:] or split(trailing[0], ":")[1:]:
            raise Unread(
                f"it is not clear what `\\forall` covers in `{show(row)}`", "put it first, or add brackets"
            )
        variables = Variables(reading, "any").read(trailing[0])
        return variables.generator("all", condition(variables.reading, claim), "bool")
    if len(sides := split(row, r"\Longrightarrow")) == 2:
        return reading.built_in("implies", "bool", *(condition(reading, side) for side in sides))
    if len(sides := split(row, r"\setminus")) == 2 and all(len(side) == 1 for side in sides):
        return joined("and", [condition(reading, sides[0]), denied(condition(reading, sides[1]))])
    alternatives, conjuncts = split(row, *_OR), split(row, *_AND)
    if alternatives[1:] and (conjuncts[1:] or split(row, ",")[1:]):
        raise Unread(f"`{show(row)}` mixes `and` with `or`", "add brackets")
    if alternatives[1:] or conjuncts[1:]:
        word, parts = ("or", alternatives) if alternatives[1:] else ("and", conjuncts)
        if any(is_sign(atom, {*_UNIONS, *_QUANTIFIERS}) for part in parts[:-1] for atom in part):
            raise Unread(f"it is not clear how far the operator in `{show(row)}` reaches", "add brackets")
        return joined(word, [condition(reading, part) for part in parts])
    listed = statements(row, lambda piece: _is_condition(reading, piece))
    if not listed:
        raise Misfit("a condition is missing")
    return joined("and", [_statement(reading, each) for each in listed])


def _is_condition(reading: Reading, row: Row) -> bool:
    if not split(row, ",")[1:] and row[0].kind == "letter":
        try:
            return reading.expression(row).sort == "bool"
        except Unread:
            return False
    return row[0].kind != "brackets" or holds_relation(row)


def holds_relation(row: Row) -> bool:
    """Whether a relation stands in the row, or in brackets that only group."""
    return any(
        is_sign(atom, RELATIONS)
        or ((atom.text in GROUPING or atom.kind == "either") and holds_relation(atom.parts[0]))
        for atom in row
    )


def _quantified(reading: Reading, function: str, row: Row) -> Value:
    has_colon = bool(split(row, ":")[1:])
    *parts, claim = split(row, ":" if has_colon else ",")
    # In `\forall t, A, B`, the A may be a condition or a claim.
    is_one = len(parts) == 1 or (
        not has_colon and (function == "any" or not any(map(holds_relation, parts[1:])))
    )
    if not parts or not claim or not is_one:
        raise Unread(f"it is not clear where the variables of `{show(row)}` end", "put one colon after them")
    variables = Variables(reading, "any").read(row[: -len(claim) - 1])
    return variables.generator(function, condition(variables.reading, claim), "bool")


def _complemented(reading: Reading, atom: Atom) -> Row | None:
    """The `A` of `A^c`, and of `\\overline{A}` unless that is a name of its own."""
    if (
        atom.scripts
        and atom.scripts[-1][0] == "^"
        and texts(atom.scripts[-1][1]) in (["c"], [r"\complement"])
    ):
        return (atom._replace(scripts=atom.scripts[:-1]),)
    if atom.accents and ACCENTS[atom.accents[-1]] == "bar" and not reading.declares(stem(atom)):
        plain = atom._replace(accents=atom.accents[:-1])
        is_event = reading.declares(stem(plain)) and reading.variable(stem(plain)).sort == "bool"
        return (plain,) if is_event else None
    is_barred = atom.kind == "command" and ACCENTS.get(atom.text) == "bar" and not atom.scripts
    return (Atom("brackets", ROUND, atom.parts),) if is_barred else None


def _event(reading: Reading, row: Row) -> Value:
    if is_sign(row[0], (r"\neg", "not")) and row[1:]:
        return denied(_event(reading, row[1:]))
    if is_sign(row[0], _UNIONS):
        variables = Variables(reading, "any").read(row[0].script("_") or (), row[0].script("^"))
        return variables.generator(_UNIONS[row[0].text], condition(variables.reading, row[1:]), "bool")
    last = row[-1]
    if len(row) == 1 and (other := _complemented(reading, last)):
        return denied(_event(reading, other))
    if (within := inside(row, *GROUPING)) is not None:
        return condition(reading, within)
    if (value := reading.expression(row)).sort != "bool":
        raise Misfit(f"`{show(row)}` is {value.noun}, where a condition is needed")
    return value


def _statement(reading: Reading, statement: Statement) -> Value:
    sides, signs = unfolded(statement)
    if not signs:
        return _event(reading, sides[0])
    if signs == (r"\notin",):
        return denied(_statement(reading, Statement(sides, (r"\in",))))
    if signs == (r"\in",):
        member = reading.expression(sides[0])
        words = "".join(atom.text for atom in sides[1][:2])
        if (function := words[:6]) in ("argmin", "argmax"):
            operator, *body = sides[1][sides[1][0].text == "arg" :]
            variables = Variables(reading, "any").read(operator.script("_") or ())
            best = variables.generator(function, variables.reading.expression(tuple(body)), "set")
            return built(f"{member.at(SUM)} in {best.text}", "bool", RELATION, member, best)
        return members(reading, sides[1]).holds(member)
    if {r"\in", r"\notin"} & set(signs):
        raise Unread("`\\in` stands in a chain of relations")
    values = [reading.expression(side) for side in sides]
    links = zip(pairwise(values), signs, strict=True)
    return joined("and", [related(left, each, RELATIONS[each], right) for (left, right), each in links])


def _case(reading: Reading, row: Row) -> tuple[Value, Value | None]:
    starts = [place for place, atom in enumerate(row) if is_sign(atom, _CASE_WORDS + _OTHERWISE)]
    cells = split(row, "&") if split(row, "&")[1:] or not starts else [row[: starts[0]], row[starts[0] :]]
    value, *tests = [cell for cell in map(_trimmed, cells) if cell] or [()]
    words = tuple(atom for cell in tests for atom in cell)
    if not words:
        raise Unread(f"the case `{show(row)}` has no condition after `&`")
    if "".join(atom.text for atom in words).lower().replace(".", "") in _OTHERWISE:
        return reading.expression(value), None
    return reading.expression(value), condition(reading, words[is_sign(words[0], _CASE_WORDS) :])


def _trimmed(row: Row) -> Row:
    while row and is_sign(row[-1], (",", ".", ";")):
        row = row[:-1]
    return row[1:] if row and is_sign(row[0], (",",)) else row


def _are_opposite(one: Value, other: Value) -> bool:
    """Whether they differ only in their one relation, as `x < 0` and `x >= 0` do."""
    parts, others = (_RELATION.split(each.text) for each in (one, other))
    is_alike = one.rank == other.rank == RELATION and len(parts) == 3 and parts[::2] == others[::2]
    return is_alike and tuple(sorted((parts[1], others[1]))) in _OPPOSITES


def cases(reading: Reading, atom: Atom) -> Value:
    """Where no case holds there is no value, so the checker must show that one does."""
    rows = [_case(reading, row) for row in split(reading.resolved(atom.parts[0]), "\\\\") if _trimmed(row)]
    tests = [test for _, test in rows if test]
    if not rows or not all(test for _, test in rows[:-1]):
        raise Unread("a table of cases needs a condition in each row but the last")
    result = _NO_VALUE
    if len(tests) < len(rows) or (len(tests) == 2 and _are_opposite(*tests)):
        result = rows.pop()[0]
    elif rows[0][0].sort not in NUMBERS:
        raise Unread("its cases may leave something out", r"end with \text{otherwise}")
    listed = list(zip(rows, tests, strict=False))
    if reading.scope.is_claim:
        # Where two cases hold, the author claims both. So each one that may be hidden comes first once.
        firsts = [n for n, (_, test) in enumerate(listed) if not n or not excludes_all(test.text, tests[:n])]
        advice = "write conditions of which only one can hold"
        listed.insert(0, listed.pop(reading.attempt.choose(tuple(tests), firsts, advice)))
    for (value, _), test in reversed(listed):
        result = either(test, value, result)
    return result
