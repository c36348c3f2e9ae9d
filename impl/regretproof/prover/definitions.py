"""A line with its `let`s and `def`s as unknowns, which is how its author reads it.

The kernel knows no definitions, so a proof with unknowns is instantiated at their bodies. A body is
recognised by matching, and so it is folded too where a lemma or the author has written it out.
"""

from collections.abc import Collection, Sequence
from functools import cache, partial

from regretproof.logic import kernel
from regretproof.logic.binders import Range, binding
from regretproof.logic.statements import Definition, Statement, for_every
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import INT, REAL, TRUE, ZERO, Symbol, Term, implies, le, lt, make, subterms
from regretproof.prover.algebra.polynomials import is_local
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, assumed, cut
from regretproof.prover.matching import matches
from regretproof.prover.search import Folded
from regretproof.prover.signs.side_conditions import evident

# A definition this small is no burden to the search.
_LEAST_SIZE = 10


def _range_ends(context: Context) -> list[Term]:
    domains = (binding(fact.claim).domain for fact in context.quantified)
    ends = (domain.high for domain in domains if isinstance(domain, Range) and domain.high)
    return [end for end in dict.fromkeys(ends) if not any(map(is_local, end.symbols))]


def _are_linked(claim: Term, facts: Sequence[Term], named: Collection[Symbol]) -> bool:
    """Whether the facts lead from each sequence or named quantity in the claim to each other."""
    wanted, *groups = ({s for s in term.symbols if s.domain or s in named} for term in (claim, *facts))
    reached = {min(wanted)}
    while new := [group for group in groups if group & reached and not group <= reached]:
        reached = reached.union(*new)
    return wanted <= reached


class Definitions:
    def __init__(self, statement: Statement) -> None:
        self._named: dict[Symbol, tuple[tuple[Symbol, ...], Term]] = {}
        self._folded: dict[Term, Term] = {}
        for definition in reversed(statement.definitions):
            if isinstance(definition, Definition):
                inputs = tuple(Symbol(f"#input{n}", sort) for n, sort in enumerate(definition.symbol.domain))
                body = statement.meaning(definition.symbol(*(each() for each in inputs)))
                is_whole = body.symbols.issuperset(inputs) and body.sort is definition.symbol.result
                if is_whole and (body.size >= _LEAST_SIZE or any(term.inputs for term in subterms(body))):
                    self._named[definition.symbol] = inputs, body

    def folded(self, term: Term) -> Term:
        if term not in self._folded:
            self._folded[term] = self._fold(term)
        return self._folded[term]

    def _fold(self, term: Term) -> Term:
        if term.op == "lambda":
            variable = Symbol(f"#fold{term.size}", term.inputs[0])
            return function_of([variable], self.folded(call(term, variable())))
        for symbol, (inputs, body) in self._named.items():
            for values in matches(body, term, frozenset(inputs)):
                if substitute(body, values) is term:
                    return symbol(*(self.folded(values[each]) for each in inputs))
        return make(term.op, *map(self.folded, term.args), data=term.data)

    def _sign(self, context: Context, symbol: Symbol) -> Fact | None:
        """What the definition shows of its sign: everywhere, or up to the end of a stated range."""
        inputs, body = self._named[symbol]
        if not REAL.accepts(body.sort):
            return None
        ranges = [TRUE]
        if inputs and inputs[0].result.carrier is INT:
            ranges += [below(inputs[0](), end) for end in _range_ends(context) for below in (le, lt)]
        claims = (implies(within, below(ZERO, body)) for below in (lt, le) for within in ranges)
        return next(filter(None, (evident(context, for_every(inputs, claim)) for claim in claims)), None)

    def _mirror(self, context: Context) -> Context:
        """The context with every fact folded, and assumed."""
        facts = [assumed(self.folded(fact.claim)) for fact in context.new]
        if context.parent is None:
            return Context(context.session, facts)
        outer = self._mirror(context.parent)
        if context.variable:
            return outer.fixing(context.variable)
        return (outer.assuming(self.folded(context.assumption)) if context.assumption else outer).knowing(
            *facts
        )

    def reading(self, context: Context, claim: Term) -> Folded | None:
        """None if the claim has no definition to fold."""
        short = self.folded(claim) if self._named else claim
        if short is claim:
            return None
        facts = [self.folded(fact) for fact in context.known]
        used = short.symbols.union(*(fact.symbols for fact in facts))

        @cache
        def contexts(with_signs: bool) -> tuple[Context, Context]:
            signs = (self._sign(context, name) for name in self._named if with_signs and name in used)
            informed = context.knowing(*filter(None, signs))
            return informed, self._mirror(informed)

        def prove(with_signs: bool, search: Search) -> Fact | None:
            informed, mirror = contexts(with_signs)
            found, known = search(mirror, short), informed.known.values()
            bodies = tuple((name, function_of(*self._named[name])) for name in self._named)
            return found and Fact(claim, lambda: cut(kernel.instantiate(found.theorem(), bodies), known))

        return Folded(partial(prove, False), partial(prove, True), _are_linked(short, facts, self._named))
