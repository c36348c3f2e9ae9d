"""Reads a symbol that is not declared: a constant, a built-in function, or a reason to stop."""

from regretproof.latex.formulas import functions
from regretproof.latex.formulas.atoms import ROUND, Atom, show, split, texts
from regretproof.latex.formulas.conditions import holds_relation
from regretproof.latex.formulas.fences import not_read
from regretproof.latex.formulas.functions import Scripted
from regretproof.latex.formulas.meanings import MAX_HOLES
from regretproof.latex.formulas.means import MEANS, covariance, mean
from regretproof.latex.formulas.names import declared_symbol, named
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.symbols import ALIAS, usual_symbol
from regretproof.latex.formulas.values import ONE, Value, of_sort, transposed
from regretproof.latex.tokens import Unread

LANDAU = ("O", "o", r"\Omega", r"\Theta")
_IDENTITIES = ("I", "I_bf", "I_bb", "Id")


def _is_identity(reading: Reading, atom: Atom) -> bool:
    """`I` or `I_d`, where there are matrices or vectors."""
    sizes = [reading.scope.dim] if reading.scope.dim else ["d", "n", "p"]
    return reading.has_arrays and texts(atom.script("_") or ()) in ([], *([size] for size in sizes))


def _exponential(reading: Reading, atom: Atom) -> Value:
    row = atom.script("^")
    return reading.built_in(
        "exp", "real", of_sort(reading.expression(row), "real", "an exponent") if row else ONE
    )


def _call(reading: Reading, name: str, brackets: Atom) -> Scripted:
    """Of a `def` or a built-in function that a `%@ read` line names alone."""
    items = split(reading.resolved(brackets.parts[0]), ",", ";", r"\|")
    if len(items) > MAX_HOLES:
        raise Unread(f"`{name}` has more than the limit of {MAX_HOLES} arguments")
    holes = ", ".join(f"#{place}" for place in range(1, len(items) + 1))
    return reading.expression((Atom("pattern", f"{name}({holes})", tuple(items)),)), brackets.scripts


def _refusal(reading: Reading, atom: Atom, name: str, is_called: bool, is_phrase: bool) -> Unread:
    if atom.text in LANDAU and is_called:
        return Unread(f"`{show((atom,))}(...)` hides a constant", "write the bound with a named constant")
    if name in ("argmin", "argmax", "arg"):
        advice = "state it as `%@ assume x in argmin(...)`"
        return Unread(f"`{name}` is a set, which may have several members", advice)
    if name == "Gamma" and is_called:
        return Unread("regretproof has no gamma function", "write a factorial, or declare your own `Gamma`")
    if atom.kind == "word" and not atom.font:
        return not_read(atom)
    advice = f"add a line such as `%@ fix {name}: real`, or define it with `%@ let`"
    if atom.kind == "word" and is_phrase:
        advice = "if these words name a quantity, give them a meaning with a `%@ read` line"
    if is_called and reading.declares(plain := name.removesuffix("_prime")):
        advice = f"for a derivative, add `%@ read {show((atom,))}(#1) as grad({plain}, #1)`; else declare it"
    return Unread(f"`{name}` is not declared", advice)


def _primed_vector(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted | None:
    """`x' y`, where `x` is a vector and no `x'` is declared."""
    plain = atom._replace(scripts=tuple(each for each in atom.scripts if texts(each[1]) != [r"\prime"]))
    is_followed = any(each.is_symbol or each.text == ROUND for each in cursor.rest[:1])
    symbol = (
        declared_symbol(reading, plain)
        if is_followed and len(atom.scripts) == len(plain.scripts) + 1
        else None
    )
    if not symbol or reading.variable(symbol.name).sort != "vec":
        return None
    value, scripts = named(reading, symbol, plain, Cursor(()))
    return (transposed(value), ()) if value.sort == "vec" and not scripts else None


def undeclared(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    symbol, lower = usual_symbol(atom), atom.script("_")
    name, is_called = symbol.name, any(each.text == ROUND for each in cursor.rest[:1])
    has_condition = holds_relation(lower or cursor.rest[:1])
    if not lower and reading.declares(f"{name}_bare"):
        return named(reading, symbol._replace(name=f"{name}_bare"), atom, cursor)
    if not lower and name == "e":
        return _exponential(reading, atom), ()
    if not lower and name == "pi" and not is_called:
        return Value("pi"), atom.scripts
    if not lower and name == "dim" and atom.font == ALIAS:
        return Value("dim", "nat"), atom.scripts
    if name in _IDENTITIES and not has_condition and _is_identity(reading, atom):
        reading.refuse_hidden("I")
        return Value("I", "mat"), atom.powers
    if functions.is_projection(reading, atom):
        return functions.function(reading, "proj", atom, cursor)
    if functions.function_name(atom) == "Cov":
        return covariance(reading, atom, cursor)
    if (function := functions.function_name(atom)) and (name != "I" or has_condition):
        return (mean if function in MEANS else functions.function)(reading, function, atom, cursor)
    if row_vector := _primed_vector(reading, atom, cursor):
        return row_vector
    if atom.font == ALIAS and not atom.scripts and cursor.brackets:
        return _call(reading, name, cursor.take())
    raise _refusal(
        reading, atom, name, is_called, any(each.kind == "word" and each.font for each in cursor.rest[:1])
    )
