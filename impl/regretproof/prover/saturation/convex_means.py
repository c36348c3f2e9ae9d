"""Jensen's inequality for the means in sight: of a norm, of its square, and of a convex function."""

from collections.abc import Iterator

from regretproof.logic.terms import VEC, Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.side_conditions import evident


def _facts(context: Context, mean: Term) -> Iterator[Fact | None]:
    over = Averaging.of(context, mean)
    body = over.body(mean)
    if body.op == "norm" or (body.op == "inner" and body.args[0] is body.args[1]):
        yield over.lemma("norm_given_mean_le", evident, X=over.function(body.args[0]))
    facts = (*context.ground, *hypotheses_about(context, mean)) if body.op == "apply" else ()
    for f in (fact.left for fact in facts if fact.claim.op in ("convex", "strongly_convex")):
        for X in (arg for arg in body.args if over.varies(arg) and body.data in f.symbols):
            name = "given_jensen" if X.sort is VEC else "given_jensen_real"
            yield over.lemma(name, evident, f=f, X=over.function(X))


def add_jensen(board: Blackboard) -> None:
    for mean in [atom for atom in board.atoms if atom.op in MEANS]:
        board.learn(_facts(board.context, mean))
