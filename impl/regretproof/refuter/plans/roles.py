"""Which of a statement's symbols are functions or sets of points, and what the hypotheses ask of them."""

from collections.abc import Iterable

from regretproof.evaluation.shapes import row_of
from regretproof.logic.operators import convexity
from regretproof.logic.terms import ARRAYS, REAL, TRUE, VEC, Symbol, Term, subterms
from regretproof.refuter.plans.clauses import Clause

ON_POINTS = frozenset(row.name for row in convexity.ROWS)


def point_variables(clause: Clause) -> list[Symbol]:
    return [variable.symbol for variable in clause.variables if variable.symbol.result in (REAL, *ARRAYS)]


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


def classes_asked(symbol: Symbol, clauses: Iterable[Clause]) -> set[str]:
    """The operators that the clauses apply to the symbol, and "bounded" if they bound it below everywhere."""
    asked = set()
    for clause in clauses:
        atom, points = clause.atom, point_variables(clause)
        is_everywhere, is_unguarded = (
            bool(points),
            all(guard.symbols.isdisjoint(points) for guard in clause.guards),
        )
        if (
            atom.op == "argmin"
            and atom.args[2].args[0] is TRUE
            and (row_of(atom.args[1]) or [None])[0] == symbol
        ) or (
            is_everywhere
            and is_unguarded
            and atom.op in ("le", "lt")
            and atom.args[1].data == symbol
            and symbol not in atom.args[0].symbols
        ):
            asked.add("bounded")
        for term in subterms(atom) if is_everywhere else (atom,):
            row = row_of(term.args[0]) if term.op in ON_POINTS and term.args[0].inputs else None
            if row is None or row[0] != symbol:
                continue
            if term.op in ("grad", "differentiable_at"):
                asked |= {"smooth"} if is_everywhere else set()
            elif term.op != "lipschitz" or term.args[-1].args[0] is TRUE:
                asked.add(term.op)
    return asked
