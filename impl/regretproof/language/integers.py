"""Tells where a power may be read as an integer, and where an integer must not be negative."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from regretproof.language.def_uses import after, is_after
from regretproof.language.limits import MAX_UNFOLDED_NESTING
from regretproof.logic.definedness import Definedness
from regretproof.logic.statements import Claim, Definition, Statement
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import INT, NAT, REAL, Symbol, Term, conjunction, make

_KEEP_INTEGERS = ("add", "sub", "mul", "neg", "pow", "mod", "abs", "min", "max", "ite")
_BINDERS = ("sum", "prod", "least", "greatest", "lambda")


@dataclass(frozen=True)
class Integers:
    """What is known of the names in scope, beyond their sorts."""

    naturals: frozenset[Symbol] = frozenset()
    forms: Mapping[Symbol, Term] = field(default_factory=dict)  # of the real `let`s that have one

    def is_natural(self, term: Term) -> bool:
        """Whether its shape shows that the term has a value, which is not negative."""
        if term.op in ("add", "mul", "ipow"):
            return all(map(self.is_natural, term.args))
        if term.op == "number":
            return bool(term.sort is INT and term.data >= 0)
        return (
            term.op == "apply" and not term.args and (term.data.result is NAT or term.data in self.naturals)
        )

    def with_variable(self, variable: Symbol, least: Term) -> "Integers":
        return replace(self, naturals=self.naturals | {variable}) if self.is_natural(least) else self

    def with_let(self, let: Definition) -> "Integers":
        if let.body.sort is not REAL:
            return self.with_variable(let.symbol, let.body)
        form = self.needed(let.body)
        if form.sort is REAL or form.size > MAX_UNFOLDED_NESTING:
            return self
        return replace(self, forms={**self.forms, let.symbol: function_of(let.parameters, form)})

    def needed(self, term: Term) -> Term:
        """The term as an integer, if it has such a form. That has no value at a negative exponent."""
        if term.op == "apply" and is_after(term.data):
            return after(term.args[0], self.needed(term.args[1]))
        if term.op == "apply" and term.data in self.forms and all(map(self.is_natural, term.args)):
            return call(self.forms[term.data], *term.args)
        if term.sort is not REAL or term.op not in (*_KEEP_INTEGERS, *_BINDERS):
            return term
        return _rebuilt(term, list(map(self.needed, term.args)))

    def evident(self, term: Term) -> Term:
        """The term as an integer, if it has such a form with a value wherever it has one itself."""
        if term.op == "apply" and is_after(term.data):
            return after(term.args[0], self.evident(term.args[1]))
        if term.sort is not REAL or term.op not in _KEEP_INTEGERS:
            return term
        args = list(map(self.evident, term.args))
        return term if term.op == "pow" and not self.is_natural(args[1]) else _rebuilt(term, args)


def _rebuilt(term: Term, args: list[Term]) -> Term:
    if any(arg.sort is REAL for arg in args):
        return term
    return make("ipow" if term.op == "pow" else term.op, *args, data=term.data)


def promises(statement: Statement, lets: Sequence[Definition]) -> Iterator[Claim]:
    """For each `let` of sort nat, that it is not negative wherever the statement uses it."""

    def obligations(of: Statement) -> list[Term]:
        definedness = Definedness(of)
        return [o for claim in (*of.hypotheses, of.conclusion) for o in definedness.obligations(claim.term)]

    # A function that takes a nat asks just this of its argument.
    check, value = Symbol("#check", INT, (NAT,)), Symbol("#value", INT)
    usual = set(obligations(statement)) if lets else set()
    for let in lets:
        definitions = (replace(d, body=check(let.body)) if d is let else d for d in statement.definitions)
        marked = replace(statement, variables=(*statement.variables, check), definitions=tuple(definitions))
        unmarked = (substitute(o, {check: function_of([value], value())}) for o in obligations(marked))
        if owed := [claim for claim in dict.fromkeys(unmarked) if claim not in usual]:
            yield Claim(conjunction(*owed), let.line)
