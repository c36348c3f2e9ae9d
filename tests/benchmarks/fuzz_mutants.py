"""Mutates reference learners mechanically, and counts the mutants that the fuzzer catches at the first try.

python tests/benchmarks/fuzz_mutants.py. A mutant that predicts as the original does is left out. One that
survives may still keep its bound.
"""

import ast
import copy
import inspect
import math
import random
import sys
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from fuzzing import known_learners, other_learners
from regretproof.fuzzing import fuzz
from regretproof.fuzzing.search import Search
from regretproof.inductors.reference import majority, mixture

SWAPS = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Div], ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult], ast.Gt: [ast.GtE, ast.Lt], ast.Lt: [ast.Gt], ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}  # fmt: skip
NAMES = {"min": "max", "max": "min", "sum": "max"}


def changed(node):
    """Each small change to one node."""
    if isinstance(node, ast.BinOp):
        yield from (ast.BinOp(node.left, swap(), node.right) for swap in SWAPS.get(type(node.op), ()))
        yield from (node.left, node.right)
    elif isinstance(node, ast.Compare):
        yield from (
            ast.Compare(node.left, [swap()], node.comparators) for swap in SWAPS.get(type(node.ops[0]), ())
        )
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    elif isinstance(node, ast.Name) and node.id in NAMES:
        yield ast.Name(NAMES[node.id], ast.Load())
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, ast.Assign):
        yield ast.Pass()


def mutants(module, names):
    tree = ast.parse("\n".join(inspect.getsource(getattr(module, name)) for name in names))
    for place, node in enumerate(ast.walk(tree)):
        for replacement in changed(node):
            clone = copy.deepcopy(tree)
            victim = list(ast.walk(clone))[place]

            class Swap(ast.NodeTransformer):
                def visit(self, node, victim=victim, replacement=replacement):
                    return replacement if node is victim else self.generic_visit(node)

            space = dict(vars(module))
            exec(ast.unparse(ast.fix_missing_locations(Swap().visit(clone))), space)
            yield f"{ast.unparse(node)} -> {ast.unparse(replacement)}", space[names[-1]]


def mixing(kind):
    class Learner:
        def __init__(self, n):
            self.inner = kind([Fraction(1, n)] * n)

        def predict(self, advice):
            return self.inner.predict([(1 - Fraction(p), Fraction(p)) for p in advice])[1]

        def update(self, advice, label):
            self.inner.update([(1 - Fraction(p), Fraction(p)) for p in advice], label)

    return Learner


def behaviour(factory, bound):
    rng, outputs = random.Random(0), []
    try:
        for n in (2, 3, 4, 7) * 4:
            learner = factory(n)
            for _ in range(7):  # few, since a mutant's fractions may double in length each round
                row = [
                    rng.randint(0, 1) if bound == "weighted-majority" else rng.randint(1, 7) / 8
                    for _ in range(n)
                ]
                label = rng.choice((-1, 1) if bound == "perceptron" else (0, 1))
                outputs += learner.predict() if bound == "hedge" else [learner.predict(row)]
                learner.update(*([row] if bound == "hedge" else [row, label]))
        return [*map(float, outputs)]
    except Exception:
        return None


SUBJECTS = [
    ("log-loss", mixture, ["BayesMixture"], mixing),
    ("weighted-majority", majority, ["WeightedMajority"], lambda kind: kind),
    ("log-loss", known_learners, ["mean", "Bayes"], lambda kind: kind),
    ("squared-loss", other_learners, ["Squared"], lambda kind: kind),
    ("perceptron", other_learners, ["Perceptron"], lambda kind: kind),
]

if __name__ == "__main__":
    Search._shrunk = lambda self, failure: failure
    for bound, module, names, wrap in SUBJECTS:
        original, caught, survivors = behaviour(wrap(getattr(module, names[-1])), bound), 0, []
        for change, kind in mutants(module, names):
            outputs = behaviour(wrap(kind), bound)
            if outputs and all(map(math.isclose, outputs, original)):
                continue
            if fuzz(wrap(kind), bound, seconds=3, seed=0, witnesses=None).ok:
                survivors.append(change)
            else:
                caught += 1
        print(
            f"{names[-1]}: caught {caught} of {caught + len(survivors)}",
            *survivors,
            sep="\n  survived: ",
            flush=True,
        )
