"""The words in a display: reasons, side conditions, marks over signs, and other text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from regretproof.latex.displays import signs
from regretproof.latex.displays.items import Item
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token, spell, tokenise

_FORMULA = "□"  # Stands for a piece of mathematics among words.
_CONDITIONAL = re.compile(
    r"\b(for|if|when|whenever|probability|provided|assuming|unless|otherwise|subject|as long as|on the event"
    r"|mod|modulo|up to|in (expectation|distribution|law|the limit)|asymptotically|approximately|eventually"
    r"|almost|suppose|assume|w\.?h?\.?p|a\.s|a\.e|s\.t)\b|∀",
    re.IGNORECASE,
)
# A numbered statement, or a well-known name or property, is a reason without a word before it.
_CITATION = (
    r"(lemma|lem|theorem|thm|proposition|prop|corollary|cor|claim|fact|assumption|definition|eqn?|equation)"
    r"[.( ]*[\d§][\d.§) ]*$|(jensen|cauchy|c-s|h.{1,4}lder|young|markov|chebyshev|hoeffding|chernoff|pinsker"
    r"|azuma|am-gm|triangle ineq|union bound|convexity|concavity|smoothness|linearity|telescop)"
)
_REASON = re.compile(rf"(by|since|using|because|from|due to|as)\b|∵|§|{_CITATION}", re.IGNORECASE)
_RESTRICTION = re.compile(
    r"(?:(for|∀)(?: ?(?:all|every|each|any|∀))?|if|when|whenever) ?(?=□)", re.IGNORECASE
)
_JOINS = re.compile(r"(□|[ ,]|and|with|such that|(for )?(all|every|each|any)|∀)+")
_KEYWORD = re.compile(
    r"(by|since|using|because|due to|for ?(all)?|if|when|whenever|and|or|where|with|s\.t|a\.s)\b",
    re.IGNORECASE,
)
_PART = re.compile(r"\b(terms?|parts?|sides?|sum|error|bias|variance|regret|equation)\b", re.IGNORECASE)
_ARROWS = ("\\to", "\\rightarrow", "\\longrightarrow", "\\downarrow", "\\uparrow", "\\gg", "\\ll")
_FONTS = {"\\rm", "\\it", "\\bf", "\\sf", "\\sc", "\\em", "\\upshape", "\\normalfont", "\\scriptscriptstyle"}


@dataclass
class Prose:
    """Text with its formulas. In `words`, each formula is □ and each reference is §."""

    words: str = ""
    formulas: list[list[Token]] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    written: str = ""

    @property
    def is_conditional(self) -> bool:
        is_limit = any(token.text in _ARROWS for formula in self.formulas for token in formula)
        return is_limit or bool(_CONDITIONAL.search(self.words))

    @property
    def says_all(self) -> bool:
        return bool(re.match(r"(for ?)?(all|every|each|any|∀)", self.words, re.IGNORECASE))

    @property
    def says_why(self) -> bool:
        """Whether it is a reason by its first word, and not just by its brackets."""
        return bool(re.match(r"[(\[ ]*(by|since|using|because|from|due to|∵)", self.words, re.IGNORECASE))

    @property
    def is_label(self) -> bool:
        """As `(II)`, `(first term)` or a bare reference, which may stand for a formula."""
        return not re.search(r"[a-zA-Z]{4}", self.words) or bool(_PART.search(self.words))

    @property
    def may_restrict(self) -> bool:
        """For text that is no reason."""
        return self.is_conditional or bool(re.search(r"\b(where|with|or|iff)\b", self.words))

    @property
    def is_reason(self) -> bool:
        is_bracketed = re.fullmatch(r"[(\[].*[)\]]", self.words)
        return bool(is_bracketed or _REASON.match(self.words))

    def condition(self) -> tuple[list[Token], bool] | None:
        """What follows "for" or "if", and whether it starts with "for"."""
        start = _RESTRICTION.match(self.words)
        if start is None or not _JOINS.fullmatch(self.words, start.end()):
            return None
        tokens = list(self.formulas[0])
        for formula in self.formulas[1:]:
            tokens += [*(() if tokens[-1].text == "," else tokenise("\\text{ and }")), *formula]
        return tokens, bool(start[1])


def _pieces(tokens: Sequence[Token], is_text: bool, prose: Prose, depth: int = 0) -> list[Token | str]:
    """Words as strings, and mathematics as tokens."""
    stream, pieces = Stream(tokens), list[Token | str]()
    while stream.waiting:
        token = stream.pop()
        text = token.text
        if text in signs.REFERENCES:
            stream.take("*")
            prose.cited += map(str.strip, stream.word().split(","))
            pieces.append("§")
        elif depth < 20 and (text in signs.TEXTS or (text in signs.NAMES and _starts_with_keyword(stream))):
            group = stream.written_argument() or []
            inner = _pieces(group[1:-1] or group, True, prose, depth + 1)
            is_name = not is_text and _is_name(spell(group[1:-1], False)) and _has_script(stream, pieces)
            pieces += [token, *group] if is_name else inner
        elif text in ("$", "\\(", "\\)"):
            is_text = not is_text
        elif text in ("\\forall", "∀", "\\because"):
            pieces.append("∵" if text == "\\because" else "∀")
        elif text in signs.SPACES:
            pieces.append(" ")
        elif not is_text:
            pieces.append(token)
        elif text not in ("{", "}") and text not in _FONTS:
            pieces.append(text)
    return pieces


def _starts_with_keyword(stream: Stream) -> bool:
    ahead = "".join(token.text for token in stream.waiting[:-16:-1])
    return bool(_KEYWORD.match(re.sub(r"\\[ ,;]|~", " ", ahead).lstrip("{ (")))


def _has_script(stream: Stream, before: Sequence[Token | str]) -> bool:
    marks = [piece.text for piece in before[-2:] if isinstance(piece, Token)]
    return stream.is_next("_") or "_" in marks or "^" in marks


def _is_name(text: str) -> bool:
    """Whether `\\text{...}` around this may be a name, as in `\\text{Reg}_T`."""
    return bool(re.fullmatch(r"[\w-]+", re.sub(r"\\[a-z]+ ?|[{}]", "", text))) and not _KEYWORD.fullmatch(
        text
    )


def prose_of(tokens: Sequence[Token], is_text: bool = False) -> Prose:
    prose, words = Prose(written=spell(tokens)), list[str]()
    pieces = _pieces(tokens, is_text, prose)
    while pieces and (pieces[-1] if isinstance(pieces[-1], str) else pieces[-1].text) in " .,;":
        pieces.pop()
    is_in_formula = False
    for piece in pieces:
        if isinstance(piece, Token):
            if not is_in_formula:
                words.append(_FORMULA)
                prose.formulas.append([])
            prose.formulas[-1].append(piece)
        elif not (is_in_formula and piece == " "):
            words.append(piece)
        is_in_formula = isinstance(piece, Token) or (is_in_formula and piece == " ")
    prose.words = " ".join("".join(words).replace(_FORMULA, f" {_FORMULA} ").split()).strip(" ,.;")
    printed = [piece if isinstance(piece, str) else piece.text for piece in pieces]
    printed = [text for text in printed if text not in (" ", "{", "}", ",") and text not in signs.SIZES]
    if printed and printed[0] in ("(", "[") and printed[-1] in (")", "]") and prose.words[0] not in "([":
        prose.words = f"({prose.words})"
    elif prose.words[:1] in ("(", "[") and printed[-1] in (")", "]"):
        prose.words += ")"
    return prose


def starts_prose(item: Item, is_set_off: bool) -> bool:
    """Whether the formula ends here. `is_set_off` says that a wide space, column or comma precedes it."""
    first = item.tokens[0].text
    if item.kind == "forall" or first in signs.REFERENCES or first == "\\because":
        return True
    if item.kind == "text":
        content = "".join(" " if token.text in signs.SPACES else token.text for token in item.inside)
        if first in signs.NAMES:
            return bool(_KEYWORD.match(content.lstrip(" ("))) and len(item.inside) > 1
        return not _is_name(spell(item.inside, False))
    texts = [token.text for token in item.tokens if token.text not in signs.SIZES and token.text != " "]
    if item.kind != "atom" or len(texts) < 3 or texts[0] not in ("(", "[", "{"):
        return False
    if texts[1] in signs.REFERENCES or texts[1] in ("\\because", "\\forall"):
        return True
    if texts[0] == "{" and texts[1] in _FONTS:
        return bool(_KEYWORD.match("".join(texts[2:]).replace("\\ ", " ").replace("~", " ").strip()))
    if not signs.TEXTS.intersection(texts[:3]):
        return False
    prose = prose_of(item.tokens)
    words = prose.words.strip(f"()[] {_FORMULA}")
    return bool(_KEYWORD.match(words)) or (is_set_off and bool(words))


def mark_over_sign(tokens: Sequence[Token]) -> tuple[Literal["reason", "definition", "other"], Prose]:
    prose = prose_of(tokens)
    ignored = {"{", "}", "$", *signs.TEXTS, *signs.NAMES, *signs.SPACES, *_FONTS}
    letters = "".join(token.text for token in tokens if token.text not in ignored)
    if letters.lower().rstrip(".") in ("def", "df", "\\triangle", "\\delta", "\\vartriangle"):
        return "definition", prose
    if re.fullmatch(r"\(?(a\.s|a\.e|w\.?h?\.?p)\.?\)?", letters):
        prose.words = "a.s"
    is_number = re.fullmatch(r"\((?![?!]).+\)|\\(circled|textcircled)\??\w|\\ding\d+|[①-⑳]", letters)
    return "reason" if is_number or prose.cited or prose.is_reason else "other", prose
