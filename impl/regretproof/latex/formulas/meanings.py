"""Gives a value to the `.thm` text of a `%@` line, with its sort and its free names."""

import ast
import re
from collections.abc import Mapping

from regretproof.latex.formulas import values
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.values import NUMBERS, Value
from regretproof.latex.tokens import Unread

MAX_HOLES = 9
HOLE = re.compile(r"#([1-9])")
_WHOLE_ARGUMENT = re.compile(r"(?<=[(\[,])\s*#(\d)(?=\s*[)\],])")
_RESULTS = {
    **dict.fromkeys(("floor", "ceil"), "int"),
    **dict.fromkeys(("len", "factorial", "binomial", "dim"), "nat"),
    **dict.fromkeys(("proj", "vector"), "vec"),
    **dict.fromkeys(("inv", "outer", "matrix", "I"), "mat"),
    **dict.fromkeys(("all", "any", "implies", "psd", "pd", "known", "always"), "bool"),
}
_RANKS = {
    ast.IfExp: values.CHOICE, ast.Lambda: values.CHOICE, ast.BoolOp: values.OR, ast.Compare: values.RELATION,
    ast.Not: values.NOT, ast.Add: values.SUM, ast.Sub: values.SUM, ast.USub: values.SUM, ast.UAdd: values.SUM,
    ast.Pow: values.POWER, ast.Mod: values.SUM, ast.FloorDiv: values.SUM,  # -a % b is (-a) % b
}  # fmt: skip


def parsed(meaning: str) -> ast.expr:
    """A hole `#1` is the name `_1`."""
    try:
        return ast.parse(HOLE.sub(r"_\1", meaning).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Unread(f"`{meaning}`, which a `%@` line gives, is not an expression") from None


def own_variables(tree: ast.expr) -> dict[str, str]:
    """The variables that the text binds, with their sorts."""
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.comprehension) and isinstance(node.target, ast.Name):
            domain = node.iter.id if isinstance(node.iter, ast.Name) else ast.unparse(node.iter)
            is_sort = domain in (*NUMBERS, "vec", "mat")
            found[node.target.id] = domain if is_sort else "int" if domain.startswith("range") else "real"
        elif isinstance(node, ast.arg):
            found[node.arg] = "real"
    return found


def given_count(node: ast.expr) -> tuple[ast.expr, int]:
    """What is applied, and to how many arguments."""
    count = 0
    while isinstance(node, ast.Call | ast.Subscript):
        if isinstance(node, ast.Call):
            count, node = count + len(node.args), node.func
        else:
            count, node = (
                count + (len(node.slice.elts) if isinstance(node.slice, ast.Tuple) else 1),
                node.value,
            )
    return node, count


def _widest(sorts: list[str]) -> str:
    order = ("bool", *NUMBERS, "vec", "mat")
    return max(sorts, key=lambda sort: order.index(sort) if sort in order else 0, default="real")


def _sort(reading: Reading, node: ast.expr, local: Mapping[str, str]) -> str:
    head, count = given_count(node)
    name = head.id if isinstance(head, ast.Name) else ""
    if name in local:
        return "real" if count and local[name] in ("vec", "mat") else local[name].removeprefix("-> ")
    if declared := reading.declared(name):
        return "real" if count > len(declared.arguments) else reading.variable(name).sort
    match node:
        case ast.Constant(value):
            return "bool" if isinstance(value, bool) else "nat" if isinstance(value, int) else "real"
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            return "bool"
        case ast.BinOp(_, ast.MatMult(), last) | ast.Attribute(last) | ast.GeneratorExp(last):
            return _sort(reading, last, local)
        case ast.BinOp(left, operator, right):
            least = {ast.Div: "real", ast.Sub: "int"}.get(type(operator), "nat")
            return _widest([least, _sort(reading, left, local), _sort(reading, right, local)])
        case ast.UnaryOp(_, operand):
            return _widest(["int", _sort(reading, operand, local)])
        case ast.IfExp(_, then, otherwise):
            return _widest([_sort(reading, then, local), _sort(reading, otherwise, local)])
        case ast.Call(ast.Name("grad"), [_, point]):
            return _widest(["real", _sort(reading, point, local)])
        case ast.Call(ast.Name("sum" | "prod" | "min" | "max" | "abs" | "E"), arguments):
            return _widest(
                ["real" if name == "E" else "nat", *(_sort(reading, each, local) for each in arguments)]
            )
    return _RESULTS.get(name, "real")


def _is_random(node: ast.AST, random: set[str]) -> bool:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("E", "P", "Var"):
        return bool(node.keywords)
    return getattr(node, "id", "") in random or any(
        _is_random(each, random) for each in ast.iter_child_nodes(node)
    )


def meaning_value(reading: Reading, meaning: str, holes: Mapping[str, Value] | None = None) -> Value:
    """The text with the values written in. A hole is named as in `parsed`; a function has a sort "-> S"."""
    holes, tree = holes or {}, parsed(meaning)
    own = own_variables(tree)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - set(own) - set(holes)
    used = {name: reading.variable(name) for name in names if reading.declared(name)} | dict(holes)
    sort = _sort(reading, tree, {name: hole.sort for name, hole in holes.items()} | own)
    text = _WHOLE_ARGUMENT.sub(
        lambda hole: hole[0].replace(f"#{hole[1]}", holes[f"_{hole[1]}"].at(values.OR)), meaning.strip()
    )
    text = HOLE.sub(lambda hole: holes[f"_{hole[1]}"].at(values.ATOM), text)
    kind = type(tree.op) if isinstance(tree, ast.BinOp | ast.UnaryOp) else type(tree)
    rank = _RANKS.get(kind, values.PRODUCT if isinstance(tree, ast.BinOp) else values.ATOM)
    bound = {holes[name].text if name in holes else name for name in own}
    free = values.built(text, sort, rank, *used.values()).free - bound
    random = _is_random(tree, {name for name, value in used.items() if value.random})
    return Value(text, sort, rank, free, random)
