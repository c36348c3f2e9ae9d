"""The kinds of environment that matter to the reader."""

import re
from typing import Literal

Kind = Literal["statement", "aside", "definition", "proof", "other"]

DISPLAYS = {"equation", "align", "alignat", "flalign", "eqnarray", "gather", "multline", "displaymath"}
DISPLAYS |= {"IEEEeqnarray", "dmath"}
# These are displays too, so their links are reported as unread.
UNKNOWN_DISPLAYS = {"empheq", "numcases", "subnumcases", "xalignat", "subeqnarray"}
ROWS = {"split", "aligned", "alignedat", "gathered", "multlined", "array"}
_KINDS: dict[Kind, re.Pattern[str]] = {
    "proof": re.compile(r"proof|^pf|^prf"),
    "aside": re.compile(r"remark|example|^(rem|rmk|ex|exa|exmp|note)\b"),
    "definition": re.compile(r"definition|^(def|defn|defi|dfn)\b"),
    "statement": re.compile(
        r"theorem|lemma|proposition|corollary|claim|conjecture|^(thm|lem|prop|cor|fact)\b"
    ),
}


def kind_of(name: str, title: str | None) -> Kind:
    """`title` is the heading that `\\newtheorem` gave it."""
    for text in filter(None, [title, name]):
        for kind, pattern in _KINDS.items():
            if pattern.search(text.lower()):
                return kind
    return "other" if title is None else "statement"
