"""Parses text as a Python expression, and says what to write instead where that fails."""

import ast
import re
import warnings
from functools import lru_cache

from regretproof.language.limits import MAX_NESTING, TOO_DEEP, is_too_deep
from regretproof.language.source import Line

LONE_EQUALS = re.compile(r"(?<![<>=!])=(?![<>=])")
_SUM, _ALL = "sum(x[i] for i in range(N))", "all(... for i in range(N))"
# What mathematicians type, and how the language says it.
_HABITS = {
    r"\^": "**",
    r"\|+|[∣‖]": "abs(x), or `or`",
    r"&+": "`and`",
    r"<=>|<->|[⇔⟺↔]|\\iff": "(p) == (q)",
    r"=>|->|[⇒⟹]|\\implies|\\Rightarrow": "implies(p, q)",
    r"=<|\\leq?\b": "<=",
    r"\\geq?\b": ">=",
    r"<>|\\neq?\b": "!=",
    r"\\cdot|\\times": "*",
    r"\\[dt]?frac|[¼-¾⅐-⅞⁄]": "a / b",
    r"√|\\sqrt": "sqrt(x)",
    r"∑|\\sum": _SUM,
    r"∏|\\prod": "prod(x[i] for i in range(N))",
    r"∀|\\forall": _ALL,
    r"∃|\\exists": "any(... for i in range(N))",
    r"[⌊⌈]|\\lfloor|\\lceil": "floor(x) or ceil(x)",
    r"⟨|\\langle": "sum(x[i] * y[i] for i in range(d))",
    r"∞|\\infty": "a bound for every finite size",
    r"\\left|\\right|(?<![_^])\{": "round brackets",
    r"_\{|[₀-₉]": "x[t]",
    r"['′’]": "a name such as x2",
    r"\\\s*$": "brackets around an expression that goes on in the next line",
    r"\\[A-Za-z]+|\$": "the name alone, as in eta or η",
    r"!(?!=)": "prod(i for i in range(1, n + 1)), or `not`",
    r"\.\.+|…": "range(a, b), which stops before b",
}
_HABIT = re.compile("|".join(f"({pattern})" for pattern in _HABITS))
_WORDS = "(?:for|if|else|and|or|not|in|lambda)"
_JUXTAPOSED = re.compile(
    rf"(?<![\w.])[\d.]+ *(?!{_WORDS}\b|[eE][-+]?\d)[^\W\d]"  # 2x
    rf"|(?:\b(?!{_WORDS}\b)\w+ +|[)\]] *)(?!{_WORDS}\b)\w"  # x y, and (x + 1) y
)


def _refuse_habits(text: str, line: Line) -> None:
    """Names all of them at once, so that a pasted formula is mended in one go."""
    found = list(_HABIT.finditer(text))
    if found:
        first = {match.lastindex or 0: match[0].strip() for match in reversed(found)}
        advice = list(_HABITS.values())
        causes = [f"for {sign} write {advice[place - 1]}" for place, sign in sorted(first.items())]
        cause = f"{found[0][0].strip()} is not part of the language: {'; '.join(causes)}"
        raise line.error(cause, text.count("\n", 0, found[0].start()))


def _cause(error: SyntaxError, text: str, line: Line) -> str:
    if "too many nested" in error.msg:
        return TOO_DEEP
    if re.search(r"\blambda\b(?![\w\s,]*:)", text):
        return "lambda is a reserved word: write lam or λ"
    if LONE_EQUALS.search(text) and line.keyword not in ("use", "example"):
        return "write == for an equation"
    if re.search(r"\bfor\s+(all|each|every)\b|\bforall\b", text):
        return f"write {_ALL}"
    if re.search(r"\bby\b", text):
        return "`by induction` may end a `have` or a `show`; name a lemma with `use` on a line above"
    if call := re.search(r"\b(ln|log2?|exp|sqrt|abs|tanh) +\w", text):
        return f"a function needs its brackets, as in {call[1]}(x)"
    cause = f"cannot read this expression: {error.msg.partition('. ')[0]}"
    return f"{cause}; a product needs its *, as in 2*x" if _JUXTAPOSED.search(text) else cause


def parse(text: str, line: Line) -> tuple[ast.expr, str]:
    """The expression's tree, and the source that its positions refer to."""
    _refuse_habits(text, line)
    source = f"({text})"
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        raise line.error(_cause(error, text, line), min((error.lineno or 1) - 1, text.count("\n"))) from None
    except (RecursionError, MemoryError):
        raise line.error(TOO_DEEP) from None
    except ValueError as error:
        raise line.error(f"cannot read this expression: {error}") from None
    if len(source) > MAX_NESTING and is_too_deep(tree):
        raise line.error(TOO_DEEP)
    return tree, source


@lru_cache(maxsize=1)
def _rows(source: str) -> list[bytes]:
    return source.encode().split(b"\n")


def segment(source: str, node: ast.expr) -> str:
    """As `ast.get_source_segment`, which reads the whole source again at each call."""
    rows = _rows(source)[node.lineno - 1 : node.end_lineno]
    rows[-1] = rows[-1][: node.end_col_offset]
    return b" ".join(rows)[node.col_offset :].decode()
