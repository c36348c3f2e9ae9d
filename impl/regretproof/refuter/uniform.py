"""Hypotheses about constant functions. Most loops then fall away, so that a range of any length is cheap."""

from dataclasses import replace

from regretproof.evaluation.shapes import loop_of
from regretproof.logic.binders import Range, binder_of, binding
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import INT, TRUE, ZERO, Sort, Symbol, Term, implies, lt, make


def _without_loop(term: Term) -> Term:
    """The binder, or its value if its body is the same everywhere."""
    variable, domain, filters, body = binding(term)
    if filters or variable.data in body.symbols:
        return term
    match binder_of(term).join, domain:
        case "and", Range(low, Term() as high):
            return implies(lt(low, high), body)
        case "add", Range(low, Term() as high):
            return make("max", high - low, ZERO) * body
        case "mul", Range(low, Term() as high):
            return make("ipow" if body.sort is INT else "pow", body, make("max", high - low, ZERO))
        case ("and" | "add" | "min" | "max", Range() | Sort()):
            return body
    return term


def with_constant_functions(statement: Statement) -> Statement:
    """Each function gives way to a variable of its name. A witness writes both in the same way."""
    constants = {symbol: Symbol(symbol.name, symbol.result) for symbol in statement.variables}
    done: dict[Term, Term] = {}

    def flat(term: Term) -> Term:
        if term.op == "apply" and term.data in constants:
            return constants[term.data]()
        if term not in done:
            made = make(term.op, *map(flat, term.args), data=term.data)
            done[term] = (
                _without_loop(made)
                if made.op != "lambda" and made.args and made.args[-1].inputs and loop_of(made)
                else made
            )
        return done[term]

    def meaning(term: Term) -> Term:
        return flat(statement.meaning(term))

    return Statement(
        tuple(constants.values()),
        tuple(replace(rec, base=meaning(rec.base), step=meaning(rec.step)) for rec in statement.recursions),
        tuple(Claim(meaning(claim.term), claim.line) for claim in statement.hypotheses),
        Claim(TRUE, statement.conclusion.line),
    )
