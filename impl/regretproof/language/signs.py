"""Reads pasted signs as they are meant, and finds characters that cannot be seen or told apart."""

import re
import unicodedata

_PASTED = str.maketrans(
    {
        **dict.fromkeys("≤⩽≦", "<="),
        **dict.fromkeys("≥⩾≧", ">="),
        **dict.fromkeys("−–‐‑", "-"),
        **dict.fromkeys("·×⋅∗∙\u0387", "*"),
        **dict.fromkeys("÷∕", "/"),
        # Marks that web pages and word processors leave behind, and that change nothing on the screen.
        **dict.fromkeys("\u034f\u200b\u200c\u200d\u200e\u202a\u202c\u2060\u2061\ufeff", ""),
        **dict.fromkeys(map(chr, range(0xFE00, 0xFE10)), ""),
        **{"≠": "!=", "≔": ":=", "→": "->", "∧": " and ", "∨": " or ", "¬": " not ", "∈": " in "},
        **{"ℕ": "nat", "ℤ": "int", "ℝ": "real"},
    }
)
_ODD_SPACE = re.compile(r"[^\S \t]")
_EXPONENT = "⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+"
# Python groups powers from the right, so it would take x²**3 for x**(2**3).
STACKED_POWER = re.compile(r"[⁰¹²³⁴-⁹]\s*(\*\*|⁻)|[⁰¹²³⁴-⁹]\s+[⁰¹²³⁴-⁹]")
# Some editors end a line at these, and then show the rest of a comment as a line of its own.
HIDDEN_LINE = re.compile(
    r"([\v\x1c-\x1e\x85\u2028\u2029])[ \t]*"
    r"(?:(?:theorem|erratum|proof|theory|include|def|fix|assume|let|rec|example|have|show|calc|use)\b|[<>=≤≥])"
)
# Python allows these within a name, though they show as a space or as nothing.
_BLANK_LETTERS = re.compile("[\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\U000e0100-\U000e01ef]")
_GREEK_AND_CYRILLIC = "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο" + "АВЕКМНОРСТХаеорсухіјѕ"
_AS_LATIN = str.maketrans(_GREEK_AND_CYRILLIC, "ABEZHIKMNOPTYXo" + "ABEKMHOPCTXaeopcyxijs")
NAME = r"[\w\u0300-\u036f\u20d0-\u20ff]+"  # with hats, bars and arrows


def plain_signs(text: str) -> str:
    return _ODD_SPACE.sub(" ", text if text.isascii() else text.translate(_PASTED))


def plain_powers(text: str) -> str:
    return re.sub(_EXPONENT, lambda run: f"**({plain_signs(folded(run[0]))})", text)


def folded(name: str) -> str:
    """The name as Python reads it."""
    return unicodedata.normalize("NFKC", name)


def names_in(text: str) -> set[str]:
    return set(map(folded, set(re.findall(NAME, text))))


def appearance(name: str) -> str:
    """The same for two names that the eye takes for one."""
    return name.translate(_AS_LATIN)


def invisible(code: str) -> str | None:
    """The first character that shows as nothing."""
    hidden = (sign for sign in code if _BLANK_LETTERS.match(sign) or not (sign.isprintable() or sign == "\t"))
    return None if code.isascii() and code.isprintable() else next(hidden, None)


def described(sign: str) -> str:
    return f"U+{ord(sign):04X} {unicodedata.name(sign, '')}".strip()
