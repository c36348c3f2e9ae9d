"""A result as a notebook shows it. Formulas are typeset, and all other text is escaped."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from html import escape

from regretproof.checking.stack import with_deep_stack
from regretproof.language.text import show
from regretproof.logic.terms import Term

# Written outside \texttt, where LaTeX and MathJax read them alike.
_SIGNS = {
    **{sign: rf"\{sign}" for sign in "{}$&#%_"},
    **{"\\": r"\backslash{}", "^": r"\hat{\ }", "~": r"{\sim}", "<": "{<} ", ">": "{>}", "`": r"\grave{\ }"},
}
_PIECE = re.compile(f"[^{re.escape(''.join(_SIGNS))}]+|.")

Row = tuple[str, Term | str]  # a label, and a formula or a line of text


def _latex(content: Term | str) -> str:
    from regretproof.language.latex import latex
    from regretproof.language.mathml import MAX_TYPESET_NODES

    if isinstance(content, Term):
        return latex(content) if content.size <= MAX_TYPESET_NODES else _latex(show(content))
    pieces = _PIECE.findall(" ".join(content.split()))
    return "".join(_SIGNS.get(piece) or rf"\texttt{{{piece}}}" for piece in pieces)


def _html(content: Term | str) -> str:
    from regretproof.language.mathml import formula

    return str(formula(content)) if isinstance(content, Term) else f"<code>{escape(content)}</code>"


class Typeset(ABC):
    @abstractmethod
    def rows(self) -> Iterator[Row]: ...

    @with_deep_stack
    def _repr_latex_(self) -> str:
        lines = (rf"{_latex(label)} & \displaystyle {_latex(content)}" for label, content in self.rows())
        return r"$\begin{array}{ll} " + r" \\ ".join(lines) + r" \end{array}$"

    @with_deep_stack
    def _repr_html_(self) -> str:
        left = 'style="text-align: left"'
        lines = (
            f"<tr><th {left}>{escape(label)}</th><td {left}>{_html(content)}</td></tr>"
            for label, content in self.rows()
        )
        return f"<table>{''.join(lines)}</table>"
