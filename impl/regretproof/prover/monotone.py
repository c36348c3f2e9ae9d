"""Facts that follow because ln, exp and sqrt are increasing."""

from collections.abc import Iterator

from regretproof.logic.terms import ONE, ZERO, Term, eq, le, lt, make, subterms
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, follows
from regretproof.prover.lemmas import Prove
from regretproof.prover.normal import normal_poly
from regretproof.prover.normal.steps import by_lemma
from regretproof.prover.polynomials import Stuck, is_group, polynomial, times
from regretproof.prover.pool import Pool
from regretproof.prover.quick import quick, sign
from regretproof.prover.signs import POSITIVE, direction

_NEUTRAL = {"ln": ONE, "exp": ZERO, "sqrt": ONE}


def atom_needs(pool: Pool, within: int) -> dict[tuple[Term, int], None]:
    """Each needed atom, with 1 if it should be bounded from below and -1 if from above."""
    found: dict[tuple[Term, int], None] = {}
    for (monomial, way), far in list(pool.needs.items()):
        for atom, power in monomial if far <= within else ():
            slope = direction(pool.sign_of(times(monomial, ((atom, -1),))).signs) * (1 if power > 0 else -1)
            found |= dict.fromkeys([(atom, way * slope)] if slope else [(atom, 1), (atom, -1)])
    return found


def want_arguments(pool: Pool) -> None:
    """A bound on a log, an exp, a root or a denominator may come from a bound on what is inside."""
    for atom, way in atom_needs(pool, 2):
        if atom.op in _NEUTRAL or is_group(atom):
            pool.want(polynomial(atom if is_group(atom) else atom.args[0]), [way], 2)


def _increasing(context: Context, op: str, order: Fact, prove: Prove) -> Fact | None:
    name = f"{op}_{order.claim.op}_{op}"
    return context.library.apply(name, prove, order, x=order.left, y=order.right)


def _is_near(pool: Pool, fact: Fact | None) -> bool:
    try:
        atoms = normal_poly(pool.context, fact.right - fact.left)[0].atoms if fact else ()
    except Stuck:
        return False
    new = [
        atom
        for atom in atoms
        if atom.symbols and atom.op != "apply" and atom not in pool.atoms and atom not in pool.by_atom
    ]
    return any(atom in pool.atoms for atom in atoms) and len(new) <= 1


def ordered_pairs(pool: Pool, prove: Prove, is_strict: bool) -> Iterator[Fact | None]:
    """f(x) <= f(y), where the goal has both and x <= y can be shown."""
    context, needs = pool.context, atom_needs(pool, 1)
    for op, neutral in _NEUTRAL.items():
        small, large = (
            [a.args[0] for a, w in needs if a.op == op and w == way and a.symbols][:4] for way in (-1, 1)
        )
        for x in [*small, neutral]:
            for y in [*large, neutral]:
                if x is not y:
                    order = quick(context, lt(x, y)) or (is_strict and prove(lt(x, y))) or prove(le(x, y))
                    yield order and _increasing(context, op, order, prove)


def images(pool: Pool, prove: Prove) -> Iterator[Fact | None]:
    """f(x) <= f(u) for a known bound u on x, and likewise from below."""
    for atom, way in atom_needs(pool, 1):
        if not (atom.symbols and (atom.op in _NEUTRAL or is_group(atom))):
            continue
        x = polynomial(atom if is_group(atom) else atom.args[0])
        monomial, value = x.ordered[-1]
        for constraint in pool.by_monomial.get(monomial, [])[:8]:
            weight = value / constraint.poly[monomial]
            bound = x - constraint.poly.scaled(weight)
            if (weight * way > 0 or constraint.relation == "eq") and len(bound) <= 4:
                pair = (bound.term, x.term) if way > 0 else (x.term, bound.term)
                order = follows((lt if constraint.relation == "lt" else le)(*pair), [constraint.fact])
                found = _increasing(pool.context, "one_div" if is_group(atom) else atom.op, order, prove)
                yield found if _is_near(pool, found) else None


def logs_of_hypotheses(pool: Pool) -> Iterator[Fact | None]:
    if not any(term.op == "ln" and term.symbols for term in subterms(*pool.atoms)):
        return
    for source in list(pool.sources.values()):
        left, right = source.args
        lower = source.args if source.op == "eq" else [left]
        if source.symbols and any(sign(pool.context, side).signs is POSITIVE for side in lower):
            stated = pool.stated[source]
            if source.op == "eq":
                found: Fact | None = follows(eq(make("ln", left), make("ln", right)), [stated])
            else:
                found = by_lemma(pool.context, f"ln_{source.op}_ln", stated, x=left, y=right)
            yield found if _is_near(pool, found) else None
