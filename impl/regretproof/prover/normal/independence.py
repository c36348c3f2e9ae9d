"""Factors the mean of a product whose factors depend on different members of an independent family."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import (
    DIM,
    INT,
    PARAMETER,
    ZERO,
    Symbol,
    Term,
    eq,
    in_range,
    make,
    negation,
    subterms,
)
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import (
    Poly,
    leading_quotient,
    monomial_term,
    polynomial,
    product,
    total,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, assumed, by_z3, chain, discharged, flipped, rewritten, same
from regretproof.prover.formulas import has_parts, indicator, operators_in
from regretproof.prover.instances import instance
from regretproof.prover.matching import Fit, matches
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.steps import Normalise
from regretproof.prover.signs.congruence import Outcomes
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity
from regretproof.prover.signs.side_conditions import by_lemma, by_monotonicity, introduce

_MEMBER, _OTHER = Symbol("#member", INT), Symbol("#other", PARAMETER)


def has_independence(context: Context) -> bool:
    return any("independent" in operators_in(fact.claim) for fact in (*context.ground, *context.quantified))


def _families(context: Context, term: Term) -> list[Fact]:
    if not has_independence(context):
        return []
    return [
        fact for fact in (*context.ground, *hypotheses_about(context, term)) if fact.claim.op == "independent"
    ]


def _place(alike: Term, term: Term, outcome: Symbol) -> tuple[Term, Term] | None:
    """The index of the member that the term is, and that member as the family writes it."""
    relation = call(alike, _MEMBER(), outcome(), _OTHER())
    for part in relation.args if relation.op == "and" else [relation]:
        member = part.args[1].args[0] if part.op == "implies" else part.args[0]
        if part.op == "implies":
            indices = [part.args[0].args[1]]
        else:
            found = matches(member, term, frozenset([_MEMBER]), Fit.LINEAR)
            indices = [values[_MEMBER] for values in found if _MEMBER in values]
        for index in (index for index in indices if outcome not in index.symbols):
            written = substitute(member, {_MEMBER: index})
            if normal_indices(written).right is normal_indices(term).right:
                return index, written
    return None


def _group(alike: Term, term: Term, outcome: Symbol, depth: int = 0) -> set[Term] | None:
    """Conditions on an index, one of which holds of each member that the term depends on."""
    if outcome not in term.symbols:
        return set()
    if term.inputs or term is outcome():
        return None
    if found := _place(alike, term, outcome):
        return {eq(_MEMBER(), found[0])}
    parts = [_group(alike, arg, outcome, depth) for arg in term.args if not arg.inputs]
    if term.args[-1].inputs == (INT,) and len(term.args) > 2:
        j = Symbol(f"#place{depth}", INT)
        inner = _group(alike, body_at(term, j()), outcome, depth + 1)
        whole = {eq(_MEMBER(), j()): in_range(_MEMBER(), *term.args[:2])}
        spread = inner and {whole.get(each, each) for each in inner}
        parts.append(None if any(j in each.symbols for each in spread or ()) else spread)
    elif any(arg.inputs and outcome in arg.symbols for arg in term.args):
        return None
    return None if None in parts else set[Term]().union(*filter(None, parts))


@dataclass(frozen=True)
class _Alike(Outcomes):
    """Two outcomes at which the `assumption` says that some members are the same."""

    alike: Term
    assumption: Term

    def stated(self, context: Context, term: Term) -> Fact | None:
        found = _place(self.alike, term, self.new)
        if found is None:
            return None
        index, member = found
        fact = assumed(self.assumption)
        if self.assumption.op == "forall":
            fact = instance(fact, [index], partial(by_nearby_facts, context))
        if (
            normal_indices(fact.claim).right
            is not normal_indices(call(self.alike, index, self.new(), self.old)).right
        ):
            return None
        return self.restated(term, by_z3(eq(member, self.moved(member)), [fact]))

    def otherwise(self, context: Context, term: Term) -> Fact | None:
        """A member such as `X[i] * Y[i]` loses its shape when a multiple of it is multiplied out."""
        relation = call(self.alike, _MEMBER(), self.new(), self.old)
        if relation.op != "eq" or not is_arithmetic(term) or not is_arithmetic(relation.args[0]):
            return None
        indices = (arg for atom in atoms_in(term) for arg in atom.args if arg.sort is INT and not arg.loose)
        for member in (substitute(relation.args[0], {_MEMBER: index}) for index in dict.fromkeys(indices)):
            whole, own = polynomial(term, False), polynomial(member, False)
            varying = [
                Poly(p for p in poly if self.new in monomial_term(p[0]).symbols) for poly in (whole, own)
            ]
            scale = leading_quotient(*varying) if varying[1] else Poly()
            rest = whole - scale * own
            if self.new not in (scale.term + rest.term).symbols and (known := self.stated(context, member)):
                line = scale.term * member + rest.term
                moved = rewritten(line, [known, same(scale.term), same(rest.term)])
                return chain(
                    identity(context, term, line), moved, identity(context, moved.right, self.moved(term))
                )
        return None


def _premise(alike: Term, context: Context, claim: Term) -> Fact | None:
    """Also that a function has one value at two outcomes at which some members are alike."""
    is_on_pairs = claim.op == "forall" and claim.args[0].inputs == (PARAMETER,)
    if not is_on_pairs:
        prove = partial(_premise, alike)
        return introduce(context, claim, prove) if has_parts(claim) else by_nearby_facts(context, claim)
    first = context.fixing(u := context.fresh(PARAMETER))
    inner = first.fixing(v := first.fresh(PARAMETER))
    assumption, equation = call(call(claim.args[0], u()).args[0], v()).args
    found = _Alike(u, v(), alike, assumption).carried(inner, equation.args[0])
    return found and inner.closed(discharged(assumption, found), context)


def _by_family(context: Context, family: Fact, name: str, **values: Term) -> Fact | None:
    low, high, alike = family.claim.args
    prove = partial(_premise, alike, context)
    return context.library.apply(name, prove, family, a=low, b=high, alike=alike, **values)


def product_rule(context: Context, low: Term, high: Term, factors: Term) -> Fact | None:
    """That the mean of a product is the product of the means, if each factor depends on its own member."""
    for family in _families(context, call(factors, _MEMBER(), _OTHER())):
        if found := _by_family(context, family, "independent_prod", c=low, d=high, F=factors):
            return found
    return None


def splits(over: Averaging, pieces: Sequence[Term], join: str) -> Iterator[tuple[Term, Term, Fact]]:
    """Two parts that the pieces fall into, and that the mean of their product is the product of their means.
    Pieces that are joined by `add` are exponents."""
    context = over.context

    def joined(parts: list[Term]) -> Term:
        return product(parts) if join == "mul" else make("exp", total(parts))

    for family in _families(context, product(list(pieces))) if not over.domain.arguments else ():
        groups = [_group(family.claim.args[2], piece, over.point) for piece in pieces]
        known = [group for group in groups if group]
        for own in dict.fromkeys(map(frozenset, known)) if len(known) == len(pieces) else ():
            while (wider := own.union(*(group for group in known if group & own))) != own:
                own = wider
            first, second = (
                [p for p, g in zip(pieces, known, strict=True) if bool(g & own) == side] for side in (1, 0)
            )
            if second:
                S = function_of([_MEMBER], make("or", *sorted(own, key=repr)))
                f, g = over.function(joined(first)), over.function(joined(second))
                if found := _by_family(context, family, "independent_split", S=S, f=f, g=g):
                    yield joined(first), joined(second), found


def _indicator_as_product(over: Averaging, body: Term) -> Fact | None:
    """Of an `all` over a range, or of the `all` by which the kernel writes an `any`."""
    for name, term in (
        ("indicator_all_prod", body),
        ("indicator_any_prod", indicator(negation(body.args[0]))),
    ):
        lemma = over.context.library.named.get(name)
        for values in matches(lemma.conclusion.args[0], term, lemma.unknowns) if lemma else ():
            if lemma and (found := lemma.at(values, partial(by_nearby_facts, over.inner))):
                whole = next(part for part in subterms(found.right) if part.op == "prod")
                return by_z3(eq(body, whole), [found])
    return None


def _as_product(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    """`body == a product over a range`."""
    if body.op != "exp":
        return (
            same(body)
            if body.op == "prod"
            else _indicator_as_product(over, body)
            if body.op == "ite"
            else None
        )
    i, ends, terms = over.inner.fresh(INT), set(), []
    for monomial, value in polynomial(body.args[0]):
        varying = [pair for pair in monomial if over.varies(pair[0])]
        if [(atom.op, power) for atom, power in varying] != [("sum", 1)]:
            return None
        ends.add(varying[0][0].args[:2])
        scale = Poly.single(tuple(pair for pair in monomial if pair not in varying), value)
        terms.append(scale.term * body_at(varying[0][0], i()))
    if len(ends) != 1:
        return None
    return _from_normal_form(
        over, body, make("prod", *ends.pop(), function_of([i], make("exp", total(terms)))), normal
    )


def _from_normal_form(over: Averaging, body: Term, other: Term, normal: Normalise) -> Fact | None:
    equation = normal(over.inner, other)
    return flipped(equation) if equation.right is body else None


def _through(over: Averaging, pointwise: Fact | None, rule: Fact | None) -> Fact | None:
    """The rule is about the mean of a term that equals the body."""
    if pointwise is None or rule is None or pointwise.left is pointwise.right:
        return pointwise and rule
    claim = eq(over.mean(pointwise.left), rule.left)
    step = by_monotonicity(over.context, claim, over.inner.closed(pointwise, over.context))
    return step and chain(step, rule)


def factored(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    context = over.context
    if over.domain.arguments or not has_independence(context):
        return None
    pieces: list[Term] = []
    for atom, power in polynomial(body).ordered[0][0]:
        parts = (
            [make("exp", Poly([pair]).term) for pair in polynomial(atom.args[0])] if atom.op == "exp" else []
        )
        pieces += parts or [Poly.single(((atom, power),)).term]
    for _, _, rule in splits(over, pieces, "mul") if pieces[1:] else ():
        return _through(over, _from_normal_form(over, body, over.body(rule.left), normal), rule)
    if (equation := _as_product(over, body, normal)) and not any(map(over.varies, equation.right.args[:2])):
        low, high, f = equation.right.args
        i = over.inner.fresh(INT)
        return _through(
            over, equation, product_rule(context, low, high, function_of([i, over.point], call(f, i())))
        )
    return _of_inner(over, body) if body.op == "inner" and all(map(over.varies, body.args)) else None


def _of_inner(over: Averaging, body: Term) -> Fact | None:
    """The inner product of two independent vectors, entry by entry."""
    context = over.context
    ranging, i = Domain("sum", (ZERO, DIM)).open(context)
    each, (X, Y) = Averaging(ranging, over.domain), map(over.function, body.args)
    entries = [make("entry", call(side, each.point()), i()) for side in (X, Y)]
    for _, _, rule in splits(each, entries, "mul"):
        return by_lemma(context, "mean_of_uncorrelated_inner", ranging.closed(rule, context), X=X, Y=Y)
    return None
