"""Shows that a random vector, or a function of a random variable, can be integrated."""

from collections.abc import Iterator
from functools import partial

from regretproof.language.twins import twin_name
from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import INT, MAT, REAL, TRUE, VEC, Symbol, Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.lemmas import LemmaRule
from regretproof.prover.matching import matches
from regretproof.prover.signs.known_facts import hypotheses_about

_ON_SETS = ("continuous", "lipschitz")


def _rules(context: Context, op: str) -> Iterator[LemmaRule]:
    """The operator's lemma, for each sort that it is stated for."""
    named = context.library.named
    every = (f"random_{op}", *(twin_name(f"random_{op}", sort) for sort in (REAL, MAT)))
    return (LemmaRule(named[name], (), False) for name in every if name in named)


def by_operator(context: Context, claim: Term, w: Symbol) -> Fact | None:
    """By the lemma `random_OPERATOR`, which is read only where its operator is met."""
    body, evident = call(claim.args[0], w()), partial(context.session.evident, context)
    for rule in _rules(context, body.op if w in body.symbols else "const"):
        stated = [fact.claim for fact in (*context.ground, *hypotheses_about(context, claim))]
        for values in matches(rule.lemma.conclusion, claim, rule.lemma.unknowns):
            if found := rule.instance(values, evident, stated):
                return found
    return None


def _indices(term: Term) -> tuple[Term, ...]:
    """The arguments that say which member of a family, or which range, the term is about."""
    if term.op in ("ite", "entry", "matrix_entry", "grad", "lambda"):
        return _indices(term.args[0])
    return (
        term.args if term.op == "apply" else term.args[:2] if term.args[2:] and term.args[-1].inputs else ()
    )


def at_random_index(context: Context, claim: Term, w: Symbol) -> Fact | None:
    """An integer variable has finitely many values, so it is enough that the term is bounded at each."""
    body, i = call(claim.args[0], w()), context.fixing(w).fresh(INT)
    for index in (arg for arg in _indices(body) if arg.sort is INT and w in arg.symbols and not arg.loose):
        table = function_of([i, w], replace(body, {index: i()}))
        name = {VEC: "random_index", MAT: "random_index_mat"}.get(body.sort, "random_index_real")
        evident = partial(context.session.evident, context)
        return context.library.apply(name, evident, F=table, A=function_of([w], index))
    return None


def of_function(context: Context, claim: Term, w: Symbol) -> Fact | None:
    """Of a function that is continuous, everywhere or on a stated set. Any other need not be measurable."""
    body, evident = call(claim.args[0], w()), partial(context.session.evident, context)
    varying = [arg for arg in body.args if w in arg.symbols]
    if body.op != "apply" or body.sort is not REAL or [arg.sort for arg in varying] not in ([REAL], [VEC]):
        return None
    x = context.fixing(w).fresh(varying[0].sort)
    values = {"f": function_of([x], replace(body, {varying[0]: x()})), "X": function_of([w], varying[0])}
    facts = (fact.claim for fact in (*context.ground, *hypotheses_about(context, claim)))
    stated = (each.args[-1] for each in facts if each.op in _ON_SETS and each.args[0] is values["f"])
    name = "random_continuous" if x.result is VEC else "random_continuous_real"
    sets = dict.fromkeys([function_of([x], TRUE), *stated])
    return next(filter(None, (context.library.apply(name, evident, K=K, **values) for K in sets)), None)
