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
    is_numeral,
    is_sign,
    rows_within,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import TIMES
from regretproof.latex.formulas.fences import bracketed, constructed, not_read, with_scripts
from regretproof.latex.formulas.functions import Scripted
from regretproof.latex.formulas.names import declared_symbol, named
from regretproof.latex.formulas.patterns import matched
from regretproof.latex.formulas.reading import Cursor, Reading, Stop
from regretproof.latex.formulas.undeclared import undeclared
from regretproof.latex.formulas.values import POWER, PRODUCT, SUM, Factor, Value, built, of_sort
from regretproof.latex.formulas.words import ITALIC_WORDS
from regretproof.latex.tokens import Unread

_LATTICE = {r"\vee": "max", r"\wedge": "min"}
_MAX_TERMS = 200
_MAX_FACTORS = 5_000
_MAX_TEXT = 50_000


@dataclass(frozen=True)
class Reader(Reading):
    def expression(self, row: Row) -> Value:
        row = self.resolved(row)
        if len(row) == 3 and len(parts := split(row, r"\bmod", "mod", "%")) == 2:
            left, right = (of_sort(self.expression(part), "real", "each side of `mod`") for part in parts)
            sort = values.common_sort(left, right, "divides")
            return built(f"{left.at(PRODUCT)} % {right.at(POWER)}", sort, SUM, left, right)
        for lattice_sign, function in _LATTICE.items():
            if row is not self.side and (parts := split(row, lattice_sign))[1:]:
                return self._extreme_of(function, row, parts)
        return self.terms(Cursor(row), len(row))

    def _extreme_of(self, function: str, row: Row, parts: list[Row]) -> Value:
        """`a \\vee b` in brackets. At the outer level, the sign may join two statements."""
        is_mixed = any(split(part, *_LATTICE)[1:] or split(part[1:], "+", "-", "/")[1:] for part in parts)
        if is_mixed or any(map(is_large, row)) or any(is_sign(part[0], ("-",)) for part in parts[:1] if part):
            raise Unread(f"it is not clear what each side of `{show(row)}` is", "add brackets")
        items = [of_sort(self.expression(part), "real", f"each side of `{show(row)}`") for part in parts]
        return self.built_in(function, max((item.sort for item in items), key=values.NUMBERS.index), *items)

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
        start = cursor.place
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
        if cursor.row is self.side and not factors[1:] and not cursor.role:
            _refuse_label(cursor.row[start : cursor.place])
        return values.multiply(factors)

    def _after_sign(self, cursor: Cursor) -> Value:
        if (atom := cursor.peek()) and is_sign(atom, ("-",)):
            self._sign(cursor)
            return values.negative(self._factor(cursor))
        return self._factor(cursor)

    def _denominator(self, cursor: Cursor) -> Value:
        start = cursor.place
        # The brackets of 1/(2 n) x would be needless if the denominator went on.
        first = inside(cursor.rest[:1], ROUND) or ()
        is_whole = len(first) > 1 and not split(first, "+", "-", "/")[1:]
        is_whole &= all(each.text != ROUND for each in cursor.rest[1:2])  # As in 1/(2n)(2n + 1).

        def stops(atom: Atom) -> bool:
            advice = r"put brackets around the denominator or the quotient, or write \frac"
            question = cursor.row[start - 1 : cursor.place + 1]
            return is_whole or is_sign(atom, TIMES) or self.attempt.choose(question, (False, True), advice)

        with cursor.within("denominator"):
            return self._signed(cursor, stops)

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
            case "numeral" if _is_indicator(atom, cursor):
                return functions.indicator(self, atom, cursor)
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
        return undeclared(self, atom, cursor)


def _is_indicator(atom: Atom, cursor: Cursor) -> bool:
    """A 1 in a font of its own, or with a condition."""
    if atom.text != "1" or functions.function_name(atom):
        return atom.text == "1"
    # In `= 1 (n > 0)`, the condition is a remark.
    is_remark = any(each.apart or (each.text == ROUND and len(cursor.row) == 2) for each in cursor.rest[:1])
    return conditions.holds_relation(atom.script("_") or (() if is_remark else cursor.rest[:1]))


def _refuse_label(term: Row) -> None:
    """Authors call the terms of a long formula `(1)`, `(a)` or `(I)`."""
    within = inside(term, ROUND) or ()
    if len(within) == 1 and texts(within)[0].isalnum():
        raise Unread(
            f"`{show(term)}` may be the label of a term", "drop the brackets, or add a `%@ read` line"
        )


def _refuse_italic_word(cursor: Cursor) -> None:
    ahead = cursor.row[cursor.place - 1 : cursor.place + 2]
    letters = "".join(atom.text if atom.kind == "letter" and not atom.font else " " for atom in ahead)
    for word in ITALIC_WORDS:
        if letters.startswith(word) and not any(atom.scripts for atom in ahead[: len(word) - 1]):
            advice = f"add `%@ read {word} as {word}`, or put \\cdot between the letters"
            raise Unread(f"the italic letters `{word}` may be a function or a product", advice)


def _refuse_false_product(before: Atom, atom: Atom) -> None:
    """Two things side by side that are no product, or may be none."""
    if atom.apart:
        raise Unread(f"a wide space stands before `{show((atom,))}`", r"if it is a factor, write \cdot")
    follows_numeral = before.kind == "numeral" and not before.scripts and not before.font
    if follows_numeral and atom.text == r"\frac" and all(map(is_numeral, atom.parts)):
        raise Unread(f"`{show((before, atom))}` may be a sum or a product", r"write + or \cdot between them")
    if atom.kind == "numeral" and not atom.font and not atom.scripts:
        rows = (
            [row for row in rows_within(before) if row] if before.scripts or before.kind == "command" else []
        )
        last = rows[-1][-1] if rows else before
        if last.kind == "numeral":
            raise Unread(f"`{show((before, atom))}` may be meant as one number", r"add braces or \cdot")
    elif follows_numeral and atom.kind == "numeral" and not atom.font:
        raise Unread(f"`{show((before, atom))}` may be meant as one number", r"write \cdot between them")
