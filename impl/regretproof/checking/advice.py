"""What to say beyond a verdict: missing conditions, and hypotheses that do too little or too much."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from regretproof.evaluation.shapes import conjuncts
from regretproof.language.text import body_and_clause, show
from regretproof.logic.binders import Range, binding
from regretproof.logic.certificate import Certificate
from regretproof.logic.definedness import Definedness
from regretproof.logic.kernel import Theorem
from regretproof.logic.statements import Claim, Statement, for_every
from regretproof.logic.terms import (
    INT,
    NAT,
    ONE,
    PARAMETER,
    REAL,
    TRUE,
    ZERO,
    Symbol,
    Term,
    conjunction,
    implies,
    le,
    lt,
    make,
    subterms,
)
from regretproof.prover.definitions import Definitions
from regretproof.prover.derivation import Derivation, Line
from regretproof.prover.solving import needed
from regretproof.refuter.search import Search

_AVERAGES = ("integral", "mean", "probability", "variance")


def _tidied(term: Term) -> Term:
    """Without the empty filter of a min or a max, and with a range's guard apart from a filter."""
    args = [_tidied(arg) for arg in term.args]
    if term.op == "and" and args and args[-1] is TRUE:
        return conjunction(*args[:-1])
    if term.op == "implies" and args[0].op == "and" and [part.op for part in args[0].args[:-1]] == ["and"]:
        within, kept = args[0].args
        return implies(within, implies(kept, args[1]))
    return make(term.op, *args, data=term.data)


def _some(failure: Term) -> str:
    """That the predicate fails somewhere. A min or a max asks just that its range is not empty."""
    member = failure.args[0].args[0]
    if member.op == "and" and [part.op for part in member.args] == ["le", "lt"]:
        (low, first), (second, high) = (part.args for part in member.args)
        if first is second and first.op == "bound" and not (low.loose or high.loose):
            return _said(lt(low, high))
    return show(make("exists", make("lambda", member, data=failure.data)))


def _said(condition: Term, clauses: str = "") -> str:
    match condition.op, condition.args:
        case "lt" | "le", (left, right) if left.op == "number":
            text = show(make({"lt": "gt", "le": "ge"}[condition.op], right, left))
        case "or", (_, _, *_):
            text = " or ".join(map(_said, condition.args))
        case "implies", (premise, conclusion):
            text = f"{_said(conclusion)} where {show(premise)}"
        case "forall", _:
            body, clause = body_and_clause(condition)
            return _said(body, f"{clauses} {clause}")
        case "not", (inner,) if inner.op == "forall" and inner.args[0].args[0].op == "not":
            text = _some(inner.args[0])
        case _:
            text = show(condition)
    return text + clauses


def plainly(condition: Term) -> str:
    """A condition as one would say it, as in `q[i] > 0 for i in range(N)`."""
    return _said(_tidied(condition))


def unmet_obligations(
    scope: Statement, certificate: Certificate, formula: Term, closed: Iterable[Term] = ()
) -> list[Term]:
    """In the formula's own names. A nested line gives them as `closed` over the `have`s around it."""
    written = Definedness(scope).as_written(formula)
    pairs = zip(closed or written, written.values(), strict=True)
    return [shown for claim, shown in pairs if certificate.theorem(claim) is None]


def with_definitions(scope: Statement, claim: Term) -> Term:
    """The claim with the author's names in the place of the definitions that are written out in it."""
    return Definitions(scope).folded(claim)


def _natural_hypotheses(symbols: Iterable[Symbol]) -> Iterator[Term]:
    for symbol in symbols:
        if symbol.result in (NAT, INT, REAL) and set(symbol.domain) <= {NAT, INT}:
            indices = tuple(Symbol(f"#{place}", sort) for place, sort in enumerate(symbol.domain))
            value = symbol(*(index() for index in indices))
            yield for_every(indices, lt(ZERO, value) if symbol.result is REAL else le(ONE, value))


def missing_hypotheses(derivation: Derivation, line: Line) -> list[Term]:
    """Signs of variables with which the line is proved, and which the hypotheses allow."""
    scope = derivation.scope
    symbols = [symbol for symbol in scope.variables if symbol in line.claim.symbols]
    found = derivation.sufficient(line, list(_natural_hypotheses(symbols)))
    stronger = replace(scope, hypotheses=(*scope.hypotheses, *(Claim(term, 0) for term in found)))
    return found if found and Search(stronger).example() else []


def unused_hypotheses(scope: Statement, certificate: Certificate, theorems: Iterable[Theorem]) -> list[Claim]:
    """Those that neither the theorems need, nor the definedness of a hypothesis that is needed."""
    used = set[Term]().union(*(theorem.hypotheses for theorem in theorems))
    unused, definedness = list(scope.hypotheses), Definedness(scope)
    while found := [claim for claim in unused if scope.meaning(claim.term) in used]:
        unused = [claim for claim in unused if claim not in found]
        obligations = (obligation for claim in found for obligation in definedness.obligations(claim.term))
        used.update(*(proof.hypotheses for proof in map(certificate.theorem, obligations) if proof))
    return unused


def idle_hypotheses(scope: Statement, values: Mapping[str, object]) -> Iterator[tuple[Claim, str]]:
    """Each `all` that an example meets only by giving 0 to the end of its range, with that variable."""
    empty = {
        symbol()
        for symbol in scope.variables
        if symbol.result is NAT and not symbol.domain and values.get(symbol.name) == "0"
    }
    for claim in scope.hypotheses:
        for part in conjuncts(scope.meaning(claim.term)):
            domain = binding(part).domain if part.op == "forall" else None
            if isinstance(domain, Range) and domain.high in empty:
                yield claim, show(domain.high)


def idle_means(scope: Statement) -> Iterator[Term]:
    """The means of variables in the conclusion, if none of the variables depends on the outcome."""
    if not any(PARAMETER in symbol.domain for symbol in scope.variables):
        for term in subterms(scope.conclusion.term):
            if term.op in _AVERAGES and (variable := term.args[-1]).symbols and not term.loose:
                yield from () if variable.args[0].loose else [term]


def _atoms(claim: Term) -> set[Term]:
    """What is left of a comparison once its arithmetic is taken apart."""
    if claim.op in ("lt", "le", "eq", "not", "add", "mul", "div", "number"):
        return set[Term]().union(*map(_atoms, claim.args))
    return {claim}


def assumes_conclusion(scope: Statement) -> bool:
    """Whether each part of the conclusion is a hypothesis, at most rearranged."""
    given = [part for claim in scope.hypotheses for part in conjuncts(scope.meaning(claim.term))]

    def is_same(one: Term, other: Term) -> bool:
        is_alike = one.op == other.op and _atoms(one) == _atoms(other)
        return is_alike and needed(one, [other]) == needed(other, [one]) == [0]

    conclusion = scope.meaning(scope.conclusion.term)
    return conclusion is not TRUE and all(
        part in given or any(is_same(part, other) for other in given) for part in conjuncts(conclusion)
    )
