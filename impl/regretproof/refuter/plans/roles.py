"""Which of a statement's symbols are functions or sets of points, and what the hypotheses ask of them."""

from collections.abc import Iterable

from regretproof.evaluation.shapes import loose_indices
from regretproof.logic.operators import convexity
from regretproof.logic.terms import ARRAYS, REAL, TRUE, VEC, Symbol, Term, subterms

ON_POINTS = frozenset(row.name for row in convexity.ROWS)


def row_of(function: Term) -> tuple[Symbol, int] | None:
    """If the lambda only passes its variable to a symbol: that symbol, and the variable's place."""
    body = function.args[0]
    places = [place for place, arg in enumerate(body.args) if 0 in loose_indices(arg)]
    if body.op == "apply" and len(places) == 1 and body.args[places[0]].op == "bound":
        return body.data, places[0]
    return None


def _on_points(term: Term) -> bool:
    return term.op in ON_POINTS and any(arg.inputs[:1] in ((VEC,), (REAL,)) for arg in term.args)


def is_geometric(*terms: Term) -> bool:
    return any(
        part.op == "dim" or _on_points(part) or not ARRAYS.isdisjoint((part.sort, *part.inputs))
        for part in subterms(*terms)
    )


def functions_of_points(variables: Iterable[Symbol], terms: Iterable[Term]) -> list[Symbol]:
    """Those that take a vector or a matrix, and those of a real that an operator of convexity reads."""
    read = {symbol for term in subterms(*terms) if _on_points(term) for symbol in term.symbols}
    return [v for v in variables if not ARRAYS.isdisjoint(v.domain) or (REAL in v.domain and v in read)]


def classes_asked(symbol: Symbol, atoms: Iterable[tuple[Term, bool]]) -> set[str]:
    """Each atom comes with whether it is claimed at infinitely many points."""
    asked = set()
    for atom, is_everywhere in atoms:
        for term in subterms(atom) if is_everywhere else (atom,):
            row = row_of(term.args[0]) if term.op in ON_POINTS and term.args[0].inputs else None
            if row is None or row[0] != symbol:
                continue
            if term.op in ("grad", "differentiable_at"):
                asked |= {"smooth"} if is_everywhere else set()
            elif term.op != "lipschitz" or term.args[-1].args[0] is TRUE:
                asked.add(term.op)
    return asked
