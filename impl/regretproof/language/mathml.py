"""Terms as MathML."""

from itertools import pairwise
from xml.etree import ElementTree

from latex2mathml.converter import convert
from markupsafe import Markup

from regretproof.language.latex import latex
from regretproof.language.text import show
from regretproof.logic.terms import Term

MAX_TYPESET_NODES = 1_000
_BREAKS = set("=<>≤≥≠+−∧∨⇒")
_CLOSERS = set(")]|⌋⌉")


def typeset(source: str) -> Markup:
    """Browsers do not break lines inside <math>, so a new one starts at each outermost relation or sum."""
    # Only identifiers and numerals of a user's file get here, and the tree is written out with escapes.
    (row,) = ElementTree.fromstring(convert(source.replace(r"\_", "_"), xmlns="", display="block"))
    for before, sign in (pair for parent in row.iter("mrow") for pair in pairwise(parent)):
        if sign.text == "−" and before.tag == "mo" and before.text not in _CLOSERS:
            sign.set("form", "prefix")
    pieces = [ElementTree.Element("math", displaystyle="true")]
    for element in row:
        if element.tag == "mo" and element.text in _BREAKS and len(pieces[-1]) and pieces[-1][-1].tag != "mo":
            pieces.append(ElementTree.Element("math", displaystyle="true"))
            element.set("form", "infix")
        pieces[-1].append(element)
    return Markup(
        "<wbr>".join(ElementTree.tostring(p, "unicode", short_empty_elements=False) for p in pieces)
    )


def formula(term: Term, brackets_sums: bool = False) -> Markup:
    if term.size > MAX_TYPESET_NODES:
        return Markup("<code>{}</code>").format(show(term))
    return typeset(latex(term, brackets_sums))
