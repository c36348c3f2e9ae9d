"""Has other libraries repeat what a verdict takes on trust from Z3, FLINT, Arb and the evaluator."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from regretproof.checking import obligations
from regretproof.checking.results import REPEATED, Note, Opinion, TheoremResult
from regretproof.checking.verdicts import Examination
from regretproof.evaluation.witnesses.opening import opened
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.evaluation.witnesses.written import read
from regretproof.logic.kernel import Theorem
from regretproof.logic.statements import Claim, Statement, sort_claims
from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, TRUE, ZERO, Symbol, Term, eq, le, make, number
from regretproof.symbolic.identities import is_continuous, is_derivative, is_identity
from regretproof.symbolic.intervals import Intervals, NoValue, Unknown

Answer = bool | None  # confirmed, disagrees or unknown
_REMEMBERED = 2_000  # the theorems of one run share most of their lemmas
_NO_VARIABLES = Statement((), (), (), Claim(TRUE, 0))
_X = Symbol("#second opinion", REAL)


def _truth(intervals: Intervals, claim: Term) -> Answer:
    try:
        return intervals.holds(claim)
    except Unknown:
        return None
    except NoValue:
        return False


@lru_cache(_REMEMBERED)
def _algebra(claim: Term) -> Answer:
    return is_identity(*claim.args)


@lru_cache(_REMEMBERED)
def _enclosure(claim: Term) -> Answer:
    return _truth(Intervals(_NO_VARIABLES, {}), claim)


@lru_cache(_REMEMBERED)
def _derivative(function: Term, claim: Term) -> Answer:
    """The slope is taken from the claim, which says that f(b) - f(a) == slope * (b - a) somewhere."""
    nowhere = claim.args[1].args[0]
    attained = call(nowhere.args[0], _X()).args[0].args[-1]
    return is_derivative(call(function, _X()), _X, attained.args[1].args[0])


@lru_cache(_REMEMBERED)
def _gradient(function: Term, claim: Term) -> Answer:
    return is_derivative(call(function, _X()), _X, call(claim.args[0], _X()).args[1].args[2])


@lru_cache(_REMEMBERED)
def _continuity(function: Term, claim: Term) -> Answer:
    x = _X._replace(result=function.inputs[0])
    has_values, *others = claim.args[0].args
    parts = [call(other.args[0], x()) for other in others]
    return is_continuous(call(function, x()), x, call(has_values.args[0], x()).args[1], parts)


# The rules about a function, each with the kind of its answers and what repeats it.
_OF_FUNCTIONS = {
    "mean_value": ("derivatives", _derivative),
    "differentiate": ("derivatives", _gradient),
    "elementary": ("continuity", _continuity),
}


def _counterexample(statement: Statement, claim: Term, witness: Witness, is_undefined: bool) -> Answer:
    if witness.recurrences:
        return None  # its values are for another statement
    instance, freed = opened(TRUE if witness.line else claim)
    values = {symbol: read(witness.values[symbol.name], symbol) for symbol in statement.variables}
    values |= {symbol: read(witness.at[symbol.name.strip("#")], symbol) for symbol in freed}
    prior = [read(weight, Symbol("E", REAL)) for weight in witness.prior]
    intervals = Intervals(statement, values, prior)
    intervals.revealed = witness.given
    given = [promise for symbol in statement.variables for promise in sort_claims(symbol, bounded=False)]
    given += [*(le(ZERO, weight) for weight in prior), eq(make("add", *prior), number(1))] if prior else []
    if witness.line:
        instance = make("and", *(each.term for each in statement.hypotheses if each.line == witness.line))
    else:
        given += [hypothesis.term for hypothesis in statement.hypotheses]
    answers: list[Answer] = []
    try:
        answers.append(not intervals.holds(instance) and not is_undefined)
        # Definitions are written out here, which can drop an argument that has no value.
        if is_undefined and (statement.definitions or witness.line or instance is not claim):
            answers[-1] = None
    except Unknown:
        answers.append(None)
    except NoValue:
        answers.append(is_undefined)
    answers += (_truth(intervals, hypothesis) for hypothesis in given)
    return False if False in answers else None if None in answers else True


def _counterexamples(examination: Examination, result: TheoremResult) -> Iterator[Answer]:
    found = [
        (claim, step.counterexample, step.verdict == "undefined")
        for step, claim in zip(result.steps, examination.questions(), strict=True)
        if step.counterexample
    ]
    witness = result.counterexample
    if witness and all(witness != other for _, other, _ in found):
        if result.verdict == "refuted" or witness.line:
            found.append((result.conclusion.term, witness, result.verdict == "undefined"))
        else:
            yield None
    yield from (_counterexample(examination.scope, *each) for each in found)


def _opinion(answers: Sequence[Answer]) -> Opinion:
    return Opinion(*map(answers.count, (True, None, False)))


def with_second_opinion(
    result: TheoremResult, examination: Examination, theorems: Sequence[Theorem]
) -> TheoremResult:
    answers: dict[str, list[Answer]] = defaultdict(list)
    steps = obligations.steps_under(theorems)
    notes: list[Note] = []
    for script, step in obligations.scripts(theorems).items():
        if step.rule == "algebra" and (answer := _algebra(step.claim)) is not None:
            answers["algebra"].append(answer)
            continue
        try:
            answers["solver"] += [obligations.by_cvc5(script)]
        except obligations.Unread as error:
            cause = f"cvc5 could not read an obligation, so that step has no second opinion: {error!s:.200}"
            notes = [Note(result.file, result.line, cause, True)]
    for step in {step.claim: step for step in steps if step.rule in ("enclose", *_OF_FUNCTIONS)}.values():
        if step.rule == "enclose":
            answers["enclosures"].append(_enclosure(step.claim))
        else:
            kind, repeat = _OF_FUNCTIONS[step.rule]
            answers[kind].append(repeat(step.inputs[0], step.claim))
    answers["counterexamples"] += _counterexamples(examination, result)
    return replace(
        result,
        second_opinions={kind: _opinion(answers[kind]) for kind in REPEATED},
        notes=(*result.notes, *notes),
    )
