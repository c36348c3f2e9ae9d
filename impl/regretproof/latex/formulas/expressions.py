"""Reads sums, products and factors, led by the declared sorts."""

from dataclasses import dataclass

from regretproof.latex.formulas import conditions, functions, large, values
from regretproof.latex.formulas.atoms import (
    MAX_NESTING,
    ROUND,
    TOO_DEEP,
    Atom,
    Misfit,
    Row,
    inside,
    is_large,
    is_sign,
    rows_within,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import TIMES
from regretproof.latex.formulas.fences import bracketed, constructed, not_read, with_scripts
from regretproof.latex.formulas.functions import Scripted
from regretproof.latex.formulas.names import declared_symbol, named, record
from regretproof.latex.formulas.patterns import matched
from regretproof.latex.formulas.reading import Cursor, Reading, Stop
from regretproof.latex.formulas.symbols import ALIAS, usual_symbol
from regretproof.latex.formulas.values import ONE, POWER, PRODUCT, SUM, Factor, Value, built, of_sort
from regretproof.latex.tokens import Unread

_MAX_TERMS = 200
_MAX_FACTORS = 5_000
_MAX_TEXT = 50_000
_ITALIC_WORDS = ("exp", "log", "ln", "min", "max", "sup", "inf", "sin", "cos", "det", "Pr", "Var")
LANDAU = ("O", "o", r"\Omega", r"\Theta")


@dataclass(frozen=True)
class Reader(Reading):
    def expression(self, row: Row) -> Value:
        row = self.resolved(row)
        if len(row) == 3 and len(parts := split(row, r"\bmod", "mod", "%")) == 2:
            left, right = (of_sort(self.expression(part), "real", "each side of `mod`") for part in parts)
            sort = values.common_sort(left, right, "divides")
            return built(f"{left.at(PRODUCT)} % {right.at(POWER)}", sort, SUM, left, right)
        return self.terms(Cursor(row), len(row))

    def condition(self, row: Row) -> Value:
        return conditions.condition(self, row)

    def terms(self, cursor: Cursor, end: int, stop: Stop | None = None) -> Value:
        total = self._signed(cursor, stop)
        for _ in range(_MAX_TERMS):
            if cursor.place >= end or (stop and not is_sign(cursor.row[cursor.place], ("+", "-"))):
                return total
            sign = self._sign(cursor)
            total = values.add(total, sign, self._signed(cursor, stop))
        raise Unread(f"it has more than the limit of {_MAX_TERMS} terms in a row")

    def _sign(self, cursor: Cursor) -> str:
        if (atom := cursor.take()).scripts:
            raise Misfit(f"`{show((atom,))}` has a script")
        return atom.text

    def _signed(self, cursor: Cursor, stop: Stop | None) -> Value:
        following = cursor.peek()
        sign = self._sign(cursor) if following and is_sign(following, ("+", "-")) else "+"
        value = self.product(cursor, stop)
        return values.negative(value) if sign == "-" else value

    def product(self, cursor: Cursor, stop: Stop | None = None) -> Value:
        factors: list[Factor] = [("", self._factor(cursor))]
        while (atom := cursor.peek()) and not is_sign(atom, ("+", "-")):
            if len(factors) > _MAX_TERMS:
                raise Unread(f"it has more than the limit of {_MAX_TERMS} factors in a row")
            if stop and stop(atom):
                break
            if is_sign(atom, ("/",)):
                factors.append((self._sign(cursor), self._denominator(cursor)))
            elif is_sign(atom, TIMES):
                factors.append((self._sign(cursor), self._after_sign(cursor)))
            else:
                _refuse_false_product(cursor.row[cursor.place - 1], atom)
                factors.append(("", self._factor(cursor)))
        return values.multiply(factors)

    def _after_sign(self, cursor: Cursor) -> Value:
        if (atom := cursor.peek()) and is_sign(atom, ("-",)):
            self._sign(cursor)
            return values.negative(self._factor(cursor))
        return self._factor(cursor)

    def _denominator(self, cursor: Cursor) -> Value:
        start = cursor.place
        # The brackets of 1/(2 n) x would be needless if the denominator went on.
        is_whole = (
            len(first := inside(cursor.rest[:1], ROUND) or ()) > 1 and not split(first, "+", "-", "/")[1:]
        )

        def stops(atom: Atom) -> bool:
            advice = r"put brackets around the denominator or the quotient, or write \frac"
            question = cursor.row[start - 1 : cursor.place + 1]
            return is_whole or is_sign(atom, TIMES) or self.attempt.choose(question, (False, True), advice)

        was_enclosed, cursor.enclosed = cursor.enclosed, True
        value = self._signed(cursor, stops)
        cursor.enclosed = was_enclosed
        return value

    def _factor(self, cursor: Cursor) -> Value:
        self.attempt.depth += 1
        self.attempt.factors += 1
        if self.attempt.depth > MAX_NESTING:
            raise Unread(TOO_DEEP)
        value = with_scripts(self, *self._primary(cursor.take(), cursor))
        if (atom := cursor.peek()) and is_sign(atom, ("!",)):
            if cursor.row[cursor.place - 1].script("^"):
                raise Unread(f"`{value.text}!` may be a factorial or a power of one", "add brackets")
            value = self.built_in("factorial", "nat", of_sort(value, "int", "what stands before `!`"))
            value = with_scripts(self, value, cursor.take().scripts)
        self.attempt.depth -= 1
        if self.attempt.factors > _MAX_FACTORS or len(value.text) > _MAX_TEXT:
            raise Unread("it is too long once it is written out", "define a part of it with `%@ let`")
        return value

    def _primary(self, atom: Atom, cursor: Cursor) -> Scripted:
        if is_sign(atom, (r"\int",)):
            return large.integral(self, atom, cursor), ()
        if is_large(atom) and atom.text in (r"\sum", r"\prod", *large.EXTREMES):
            return large.over_range(self, atom, cursor), ()
        if is_sign(atom, (r"\nabla",)):
            return functions.gradient(self, atom, cursor)
        match atom.kind:
            case "letter" | "word":
                return self._symbol(atom, cursor)
            case "numeral" if functions.function_name(atom) or functions.is_indicator(atom, cursor):
                return functions.function(self, "indicator", atom, cursor)
            case "numeral" if not atom.font or atom.text == "0" or atom.font == r"\mathrm":
                return Value(atom.text, "real" if "." in atom.text else "nat"), atom.scripts
            case "brackets":
                return bracketed(self, atom)
            case "command":
                if atom.text == r"\frac" and atom.scripts:
                    raise Unread(
                        f"the script of `{show((atom,))}` may belong to its numerator", "add brackets"
                    )
                return constructed(self, atom), atom.scripts
            case "pattern":
                return matched(self, atom, cursor)
        raise not_read(atom)

    def _symbol(self, atom: Atom, cursor: Cursor) -> Scripted:
        _refuse_italic_word(cursor)
        is_command = atom.kind == "word" and not atom.font
        if not is_command and (symbol := declared_symbol(self, atom)):
            return named(self, symbol, atom, cursor)
        following = cursor.peek()
        has_brackets = following is not None and following.text == ROUND
        name = usual_symbol(atom).name
        if self.declares(f"{name}_bare") and not atom.script("_"):
            bare = usual_symbol(atom)._replace(name=f"{name}_bare")
            record(self, bare, None, (atom,))
            return named(self, bare, atom, cursor)
        if name == "e" and not atom.script("_"):
            powers = [row for _, row in atom.scripts]
            exponent = of_sort(self.expression(powers[0]), "real", "an exponent") if powers else ONE
            if powers[1:]:
                raise Unread("`e` has a second exponent", "add brackets")
            return self.built_in("exp", "real", exponent), ()
        if name == "pi" and not atom.script("_") and not has_brackets:
            return Value("pi"), atom.scripts
        if name in ("I", "I_bf", "Id", "I_bb") and self._is_identity(atom, following):
            self.refuse_hidden("I")
            return Value("I", "mat"), tuple(script for script in atom.scripts if script[0] == "^")
        is_indicator = conditions.holds_relation(atom.script("_") or cursor.rest[:1])
        if (function := functions.function_name(atom)) and (name != "I" or is_indicator):
            return functions.function(self, function, atom, cursor)
        if result := functions.called(self, atom, cursor):
            return result
        if atom.text in LANDAU and has_brackets:
            raise Unread(f"`{show((atom,))}(...)` hides a constant", "write the bound with a named constant")
        if name in ("argmin", "argmax", "arg"):
            raise Unread(
                f"`{name}` is a set, which may have several members",
                r"state it as `%@ assume x in argmin(...)`",
            )
        if name == "Gamma" and has_brackets:
            raise Unread(
                "the language has no gamma function", r"write a factorial, or declare your own `Gamma`"
            )
        if name.endswith("_prime") and has_brackets and self.declares(plain := name.removesuffix("_prime")):
            advice = (
                f"for a derivative, add `%@ read {show((atom,))}(#1) as grad({plain}, #1)`; else declare it"
            )
            raise Unread(f"`{name}` is not declared", advice)
        if is_command or (atom.font == ALIAS and name == "dim"):
            if atom.font:
                return Value("dim", "nat"), atom.scripts
            raise not_read(atom)
        raise Unread(f"`{name}` is not declared", f"add `%@ fix {name}: SORT`, or define it with `%@ let`")

    def _is_identity(self, atom: Atom, following: Atom | None) -> bool:
        """`I` or `I_d`, where there are matrices or vectors and no condition follows."""
        size = "".join(texts(atom.script("_") or ()))
        has_arrays = any(each.result.endswith(("vec", "mat")) for each in self.scope.names.values())
        is_indicator = following is not None and conditions.holds_relation((following,))
        is_size = not atom.script("_") or size == (
            self.scope.dim or size if size in ("d", "n", "p") else self.scope.dim
        )
        return has_arrays and is_size and not is_indicator


def _refuse_italic_word(cursor: Cursor) -> None:
    ahead = cursor.row[cursor.place - 1 : cursor.place + 2]
    letters = "".join(atom.text if atom.kind == "letter" and not atom.font else " " for atom in ahead)
    for word in _ITALIC_WORDS:
        if letters.startswith(word) and not any(atom.scripts for atom in ahead[: len(word) - 1]):
            advice = f"add `%@ read {word} as {word}`, or put \\cdot between the letters"
            raise Unread(f"the italic letters `{word}` may be a function or a product", advice)


def _refuse_false_product(before: Atom, atom: Atom) -> None:
    """Two things side by side that are no product, or may be none."""
    if atom.apart:
        raise Unread(f"a wide space stands before `{show((atom,))}`", r"if it is a factor, write \cdot")
    is_numeral = before.kind == "numeral" and not before.scripts and not before.font
    if is_numeral and atom.text == r"\frac" and all("".join(texts(part)).isdigit() for part in atom.parts):
        raise Unread(f"`{show((before, atom))}` may be a sum or a product", r"write + or \cdot between them")
    if atom.kind == "numeral" and not atom.font and not atom.scripts:
        rows = (
            [row for row in rows_within(before) if row] if before.scripts or before.kind == "command" else []
        )
        last = rows[-1][-1] if rows else before
        if last.kind == "numeral":
            raise Unread(f"`{show((before, atom))}` may be meant as one number", r"add braces or \cdot")
    elif is_numeral and atom.kind == "numeral" and not atom.font:
        raise Unread(f"`{show((before, atom))}` may be meant as one number", r"write \cdot between them")
