"""The mean of a random vector. Its laws are those of the mean of its inner product with a fixed vector."""

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, ONE, VEC, Symbol, Term, eq, make
from regretproof.prover.algebra.polynomials import Poly, monomial_term, polynomial, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, chain, deferred, flipped, generalised, rewritten, same
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.combinations import combination
from regretproof.prover.normal.domains import body_at
from regretproof.prover.normal.stated_means import stated_value
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.of_terms import identity
from regretproof.prover.signs.side_conditions import by_lemma, evident

_DIRECTION = Symbol("#direction", VEC)


def extracted(over: Averaging, body: Term, _: Normalise) -> Fact | None:
    """`E(c * inner(X, y))` is `inner(E(c * X), y)` for a fixed y."""
    monomial = polynomial(body).ordered[0][0]
    vectors = [(atom, power) for atom, power in monomial if atom.op == "inner"]
    if [power for _, power in vectors] != [1]:
        return None
    atom = vectors[0][0]
    varying, fixed = sorted(atom.args, key=over.varies, reverse=True)
    if over.varies(fixed):
        return None
    scale = monomial_term(times(monomial, ((atom, -1),)))
    turned = by_lemma(over.inner, "inner_comm", a=fixed, b=varying) if atom.args[0] is fixed else same(atom)
    spread = by_lemma(over.inner, "inner_scale", c=scale, a=varying, v=fixed)
    if turned is None or spread is None:
        return None
    if scale is not ONE:
        scaled = rewritten(scale * atom, [turned, same(scale)])
        turned = chain(identity(over.inner, body, scale * atom), scaled, flipped(spread))
    X = over.function(turned.right.args[0])
    return over.lemma("given_inner", evident, turned, X=X, y=fixed, f=over.function(body))


def _coefficient(poly: Poly, depth: int = 0) -> Term | None:
    """The vector whose inner product with the direction is this normal form."""
    parts = []
    for monomial, value in poly:
        linear = [(atom, power) for atom, power in monomial if _DIRECTION in atom.symbols]
        if [power for _, power in linear] != [1]:
            return None
        atom, vector = linear[0][0], None
        if atom.op == "inner" and _DIRECTION() in atom.args:
            vector = atom.args[atom.args[0] is _DIRECTION()]
        elif atom.op == "sum":
            i = Symbol(f"#term{depth}", INT)
            each = _coefficient(polynomial(body_at(atom, i())), depth + 1)
            vector = each and make("total", *atom.args[:2], function_of([i], each))
        if vector is None or _DIRECTION in vector.symbols:
            return None
        parts.append((vector, Poly.single(times(monomial, ((atom, -1),)), value).term))
    return combination(VEC, parts)


def _vector_mean(context: Context, term: Term, normal: Normalise) -> Fact | None:
    if term.sort is not VEC or _DIRECTION in term.symbols:
        return None
    over = Averaging.of(context, term)
    along = normal(context, over.mean(make("inner", over.body(term), _DIRECTION())))
    value = _coefficient(polynomial(along.right))
    if value is None or value is term:
        return stated_value(context, term, normal)
    passed = over.lemma("inner_given", evident, X=term.args[-1], y=_DIRECTION())

    def proof() -> Fact | None:
        read = make("inner", value, _DIRECTION())
        # While the term was under way, it stood for itself in the normal forms of this context.
        zero = normal(context.apart("reading a mean"), along.right - read)
        each = by_z3(eq(make("inner", term, _DIRECTION()), read), filter(None, [passed, along, zero]))
        return by_lemma(context, "eq_of_every_inner", generalised(_DIRECTION, each), a=term, b=value)

    return passed and deferred(eq(term, value), proof)


STEPS: dict[str, Step] = {"mean": _vector_mean, "given_mean": _vector_mean}
