"""Facts that follow because ln, exp and sqrt are increasing."""

from collections.abc import Iterator

from regretproof.logic.terms import ONE, ZERO, Term, eq, le, lt, make, subterms
from regretproof.prover.algebra.polynomials import Stuck, is_group, polynomial, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.lemmas import Prove
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.steps import by_lemma
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.arithmetic import POSITIVE, direction
from regretproof.prover.signs.side_conditions import evident, sign

_NEUTRAL = {"ln": ONE, "exp": ZERO, "sqrt": ONE}


def atom_needs(board: Blackboard, within: int) -> dict[tuple[Term, int], None]:
    """Each needed atom, with 1 if it should be bounded from below and -1 if from above."""
    found: dict[tuple[Term, int], None] = {}
    for (monomial, way), far in list(board.needs.items()):
        for atom, power in monomial if far <= within else ():
            slope = direction(board.sign_of(times(monomial, ((atom, -1),))).signs) * (1 if power > 0 else -1)
            found |= dict.fromkeys([(atom, way * slope)] if slope else [(atom, 1), (atom, -1)])
    return found


def want_arguments(board: Blackboard) -> None:
    """A bound on a log, an exp, a root or a denominator may come from a bound on what is inside."""
    for atom, way in atom_needs(board, 2):
        if atom.op in _NEUTRAL or is_group(atom):
            board.want(polynomial(atom if is_group(atom) else atom.args[0]), [way], 2)


def _increasing(context: Context, op: str, order: Fact, prove: Prove) -> Fact | None:
    name = f"{op}_{order.claim.op}_{op}"
    return context.library.apply(name, prove, order, x=order.left, y=order.right)


def _is_near(board: Blackboard, fact: Fact | None) -> bool:
    try:
        atoms = normal_poly(board.context, fact.right - fact.left)[0].atoms if fact else ()
    except Stuck:
        return False
    new = [
        atom
        for atom in atoms
        if atom.symbols and atom.op != "apply" and atom not in board.atoms and atom not in board.by_atom
    ]
    return any(atom in board.atoms for atom in atoms) and len(new) <= 1


def ordered_pairs(board: Blackboard, prove: Prove, is_strict: bool) -> Iterator[Fact | None]:
    """f(x) <= f(y), where the goal has both and x <= y can be shown."""
    context, needs = board.context, atom_needs(board, 1)
    for op, neutral in _NEUTRAL.items():
        small, large = (
            [a.args[0] for a, w in needs if a.op == op and w == way and a.symbols][:4] for way in (-1, 1)
        )
        for x in [*small, neutral]:
            for y in [*large, neutral]:
                if x is not y:
                    order = evident(context, lt(x, y)) or (is_strict and prove(lt(x, y))) or prove(le(x, y))
                    yield order and _increasing(context, op, order, prove)


def images(board: Blackboard, prove: Prove) -> Iterator[Fact | None]:
    """f(x) <= f(u) for a known bound u on x, and likewise from below."""
    for atom, way in atom_needs(board, 1):
        if not (atom.symbols and (atom.op in _NEUTRAL or is_group(atom))):
            continue
        x = polynomial(atom if is_group(atom) else atom.args[0])
        monomial, value = x.ordered[-1]
        for constraint in board.by_monomial.get(monomial, [])[:8]:
            weight = value / constraint.poly[monomial]
            bound = x - constraint.poly.scaled(weight)
            if (weight * way > 0 or constraint.relation == "eq") and len(bound) <= 4:
                pair = (bound.term, x.term) if way > 0 else (x.term, bound.term)
                order = by_z3((lt if constraint.relation == "lt" else le)(*pair), [constraint.fact])
                found = _increasing(board.context, "one_div" if is_group(atom) else atom.op, order, prove)
                yield found if _is_near(board, found) else None


def logs_of_hypotheses(board: Blackboard) -> Iterator[Fact | None]:
    if not any(term.op == "ln" and term.symbols for term in subterms(*board.atoms)):
        return
    for source in list(board.sources.values()):
        left, right = source.args
        lower = source.args if source.op == "eq" else [left]
        if source.symbols and any(sign(board.context, side).signs is POSITIVE for side in lower):
            stated = board.stated[source]
            if source.op == "eq":
                found: Fact | None = by_z3(eq(make("ln", left), make("ln", right)), [stated])
            else:
                found = by_lemma(board.context, f"ln_{source.op}_ln", stated, x=left, y=right)
            yield found if _is_near(board, found) else None
