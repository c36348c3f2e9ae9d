"""Lays out a formula's tokens as TeX does, and drops what has no meaning: sizes, spaces and colours."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, takewhile

from regretproof.latex.formulas import commands as tex
from regretproof.latex.formulas.atoms import MAX_NESTING, TOO_DEEP, Atom, Row, is_sign, sign
from regretproof.latex.formulas.brackets import paired
from regretproof.latex.formulas.fonts import in_font, with_overprints
from regretproof.latex.tokens import Token, Unread, is_word

MAX_TOKENS = 20_000
_DIGITS = frozenset("0123456789")
_IN_NUMERALS = frozenset({*_DIGITS, *"{,} .e+-", r"\,"})
_MAX_DIGITS = 400
_NUMERAL = re.compile(r"\d{1,3}(?:(?:\{,\}|~)\d{3})+(?!\d)|\d(?: ?\d)*(?:\.\d+)?|\.\d+")
_FLOAT = re.compile(r"e[-+]\d")
_LENGTH = re.compile(r"[-+ ]*[\d.]+ ?(?:mu|pt|em|ex|mm|cm|in)")
_NEGATED = {"=": r"\ne", r"\in": r"\notin"}
_TABLES = ("cases", "dcases", "cases*", "dcases*", "array", "subarray", "aligned", "split", "gathered")


def lay_out(tokens: Sequence[Token]) -> Row:
    if len(tokens) > MAX_TOKENS:
        raise Unread(f"it has more than the limit of {MAX_TOKENS:,} tokens")
    return _laid_out(tuple(token.text for token in tokens))


@lru_cache(maxsize=256)
def _laid_out(tokens: tuple[str, ...]) -> Row:
    texts = (text for token in tokens for text in (token if token.isalnum() else [token]))
    atoms = _Layout(with_overprints([tex.SYNONYMS.get(text, text) for text in texts])).until("")
    while atoms and is_sign(atoms[-1], (".", ",", ";")):
        atoms.pop()
    return paired(atoms)


def _braces(atoms: Sequence[Atom]) -> Atom:
    return Atom("braces", "", (tuple(atoms),))


def _has_numeric_power(atom: Atom) -> bool:
    """The mean of a square, `\\overline{x^2}`, is not the square of `\\overline{x}`."""
    return any(row[0].kind == "numeral" or (row[0].text == "-" and row[1:]) for _, row in atom.powers)


class _Layout:
    def __init__(self, tokens: list[str], depth: int = 0) -> None:
        self.tokens, self.place, self.depth = tokens, 0, depth

    def peek(self) -> str:
        while self.place < len(self.tokens):
            if (token := self.tokens[self.place]) != " ":
                return token
            self.place += 1
        return ""

    def take(self) -> str:
        token = self.peek()
        self.place += 1
        return token

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def raw(self, opening: str = "{", closing: str = "}") -> list[str]:
        """The tokens of an argument."""
        if not self.skip(opening):
            return [self.take()] if opening == "{" else []
        start, depth = self.place, 1
        while depth:
            if not (token := self.take()):
                raise Unread(f"`{opening}` is never closed")
            depth += (token == opening) - (token == closing)
        return self.tokens[start : self.place - 1]

    def within(self, tokens: list[str]) -> list[Atom]:
        return _Layout(["{", *tokens, "}"], self.depth + 1).argument()

    def argument(self) -> list[Atom]:
        while self.peek() in tex.UNSEEN:
            self.take()
        if self.peek() in ("", "}", "_", "^"):
            raise Unread("an argument is missing")
        if self.skip("{"):
            return self.until("}")
        return [Atom("numeral", self.take())] if self.peek() in _DIGITS else self.item()

    def skip_argument(self) -> None:
        if self.peek() == "{":
            self.raw()
        else:
            self.argument()

    def until(self, end: str) -> list[Atom]:
        """The atoms up to a closing brace, `\\right`, `\\end` or the end of all. Only a brace is taken."""
        atoms: list[Atom] = []
        apart = False
        while (token := self.peek()) not in ("", "}", r"\end"):
            if token in tex.RIGHT:
                if end == r"\right":
                    break
                self.take()  # Its \left is in another side.
                atoms += self.delimiter("right")
            elif token in ("_", "^", "'"):
                self.attach_script(atoms)
            elif token in tex.WIDE_SPACES:
                apart = bool(self.take())
            elif token in tex.SWITCHES:
                self.take()
                return atoms + in_font(self.deeper(end), tex.SWITCHES[token])
            elif token in (r"\over", r"\choose", r"\atop"):
                if not end:
                    raise Unread(f"`{token}` stands outside braces", "put braces around the fraction")
                self.take()
                below = self.deeper(end)
                if token == r"\atop":
                    return [*atoms, sign(","), *below]
                command = r"\frac" if token == r"\over" else r"\binom"
                return [Atom("command", command, (paired(atoms), paired(below)))]
            elif new := self.item():
                atoms += [new[0]._replace(apart=True), *new[1:]] if apart else new
                apart = False
            else:
                apart = apart or token == r"\hspace"
        if (token == "}") != (end == "}") and end != r"\right":
            raise Unread("its braces do not pair")
        if token == r"\end" and end != token:
            raise Unread(r"`\end` ends nothing")
        self.place += end == "}"
        return atoms

    def deeper(self, end: str) -> list[Atom]:
        self.descend()
        atoms = self.until(end)
        self.depth -= 1
        return atoms

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unread(TOO_DEEP)

    def attach_script(self, atoms: list[Atom]) -> None:
        token = self.take()
        script = ("^", (sign(r"\prime"),)) if token == "'" else (token, self.nested_row())
        if not atoms:
            raise Unread(f"`{token}` follows nothing")
        if script[1]:
            atoms[-1] = atoms[-1]._replace(scripts=(*atoms[-1].scripts, script))

    def nested_row(self) -> Row:
        self.descend()
        atoms = self.argument()
        self.depth -= 1
        return paired(atoms)

    def delimiter(self, side: str) -> list[Atom]:
        while self.peek() in tex.UNSEEN:
            self.take()
        token = "".join(self.raw()).strip()
        if token in (".", ""):
            return []
        token = {"<": r"\langle", ">": r"\rangle"}.get(token, token)
        text, own_side = tex.BARS.get(token, (token, ""))
        return [Atom("sign", text, side=(side or own_side) if text in ("|", r"\|") else "")]

    def numeral(self) -> Atom:
        ahead = takewhile(_IN_NUMERALS.__contains__, self.tokens[self.place : self.place + _MAX_DIGITS + 1])
        text = "".join("~" if token == r"\," else token for token in ahead)
        match = _NUMERAL.match(text)
        assert match
        if match.end() > _MAX_DIGITS:
            raise Unread(f"a number has more than the limit of {_MAX_DIGITS} digits")
        if _FLOAT.match(text, match.end()):
            raise Unread(f"`{text[: match.end() + 3]}` may be a number or a difference", r"write \cdot 10^n")
        if re.fullmatch(r"0\{,\}\d+|\d+\{,\}\d(?!00)\d\d", match[0]):
            raise Unread(f"the comma in `{match[0]}` may be a decimal point", "write a point or no comma")
        self.place += match.end()
        whole, point, fraction = re.sub(r"[^\d.]", "", match[0]).partition(".")
        return Atom("numeral", (whole.lstrip("0") or "0") + point + fraction)

    def item(self) -> list[Atom]:
        """What the next token makes, with its arguments."""
        token, following = self.peek(), "".join(self.tokens[self.place + 1 : self.place + 2])
        if token in _DIGITS or (token == "." and following[:1] in _DIGITS):
            return [self.numeral()]
        self.take()
        if token in tex.LETTERS or (token.isascii() and token.isalpha()):
            return [Atom("letter", token)]
        if token == "." and following.startswith("."):
            while self.skip("."):
                pass
            return [sign(r"\dots")]
        if token == "#" and self.peek() in _DIGITS:
            return [Atom("hole", f"#{self.take()}")]
        if token == "𝟙":
            return [Atom("numeral", "1", font=r"\mathbb")]
        if token in tex.SIGNS or not (is_word(token) or token in tex.UNSEEN or token == "{"):
            return [sign(token)]
        self.descend()
        atoms = self.unseen(token) or self.command(token)
        self.depth -= 1
        return [atom for atom in atoms if atom.parts != ((),) or atom.kind != "braces"]

    def unseen(self, token: str) -> list[Atom]:
        """Empty braces, if the command prints nothing."""
        if (token, self.peek()) in ((r"\mathclose", r"\bgroup"), (r"\aftergroup", r"\egroup")):
            self.take()
        elif token in tex.HIDING:
            self.skip("*")
            self.raw("[", "]")
            self.raw()
        elif token in tex.KERNS and (length := _LENGTH.match("".join(self.tokens[self.place :][:20]))):
            self.place += length.end()
        elif token in (r"\smash", r"\smashoperator"):
            self.raw("[", "]")
        elif token not in tex.UNSEEN:
            return []
        return [_braces(())]

    def command(self, token: str) -> list[Atom]:
        if token == "{":
            return [_braces(self.until("}"))]
        if token in tex.LEFT:
            return self.fenced()
        if token in tex.SIZES:
            return self.delimiter(tex.SIZES[token])
        if token in tex.BARS:
            return [Atom("sign", tex.BARS[token][0], side=tex.BARS[token][1])]
        if token in tex.WORDS:
            return [Atom("word", token[1:])]
        if token in tex.FONTS:
            return [_braces(in_font(self.argument(), token))]
        if token == r"\operatorname":
            self.skip("*")
            return [_braces(in_font(self.argument(), r"\mathrm"))]
        if token in tex.TEXTS:
            return self.text(self.raw(), tex.TEXTS[token])
        if token in tex.ACCENTS:
            row = self.nested_row()
            if len(row) == 1 and row[0].is_symbol and not _has_numeric_power(row[0]):
                return [row[0]._replace(accents=(*row[0].accents, token))]
            return [Atom("command", token, (row,))]
        if token in tex.CAPTIONED:
            atoms = self.argument()
            if self.skip(tex.CAPTIONED[token]):
                self.skip_argument()
            return [_braces(atoms)]
        return self.structure(token)

    def structure(self, token: str) -> list[Atom]:
        match token:
            case r"\frac" | r"\binom":
                return [Atom("command", token, (self.nested_row(), self.nested_row()))]
            case r"\sqrt":
                degree = paired(self.within(self.raw("[", "]")))
                return [Atom("command", token, (self.nested_row(), degree))]
            case r"\substack":
                return [sign(",") if atom.text == "\\\\" else atom for atom in self.argument()]
            case r"\underset" | r"\overset":
                script, row = self.nested_row(), self.nested_row()
                if len(row) == 1 and (row[0].kind == "word" or row[0].font or row[0].text in tex.LARGE):
                    place = "_" if token == r"\underset" else "^"
                    return [row[0]._replace(scripts=(*row[0].scripts, (place, script)))]
                return [Atom("command", token, (script, row))]
            case r"\not" if self.peek() in _NEGATED:
                return [sign(_NEGATED[self.take()])]
            case r"\mathchoice":
                display, *_ = (self.raw() for _ in range(4))
                return [_braces(self.within(display))]
            case r"\begin":
                return self.table()
        arguments = []
        while self.peek() == "{":
            arguments.append(self.nested_row())
        return [Atom("command", token, tuple(arguments))]

    def fenced(self) -> list[Atom]:
        opening, atoms = self.delimiter("left"), self.until(r"\right")
        closing = self.delimiter("right") if self.peek() in tex.RIGHT and self.take() else []
        if opening == [sign(r"\{")] and not closing and len(atoms) == 1 and atoms[0].text == r"\begin":
            return [atoms[0]._replace(text=r"\cases")]
        return opening + atoms + closing

    def table(self) -> list[Atom]:
        name = "".join(self.raw())
        if name not in _TABLES:
            raise Unread(f"the environment `{name}` is not read inside a formula")
        if name.endswith("array"):
            self.raw("[", "]")
            self.raw()
        atoms = self.until(r"\end")
        self.take()
        self.raw()
        if name == "subarray":
            return [sign(",") if atom.text == "\\\\" else atom for atom in atoms]
        return [Atom("command", r"\cases" if "cases" in name else r"\begin", (paired(atoms),))]

    def text(self, tokens: list[str], font: str) -> list[Atom]:
        if "".join(token for token in tokens if token not in tex.UNSEEN) in ("s.t.", "suchthat"):
            return [sign(":")]
        atoms: list[Atom] = []
        pieces: list[list[str]] = [[]]
        for token in tokens:
            if token == "$":
                pieces.append([])
            else:
                pieces[-1].append(token)
        for place, piece in enumerate(pieces):
            if place % 2 or "{" in piece:
                atoms += self.within(piece) if place % 2 else in_font(self.within(piece), font)
                continue
            for _, word in groupby(piece, lambda token: token in tex.UNSEEN):
                atoms += in_font(self.within(list(word)), font)
        return atoms
