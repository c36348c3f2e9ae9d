"""The model of docs/trust.md for vectors, analysis and probability. It shares no code with the evaluator.

A quantifier over the reals runs over a grid, and each one inside it over a wider and finer grid. That tells
an open set from a closed one and a jump from a slope, if the ends and the jumps are at small integers.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from itertools import product

import numpy as np
from logic.total_model import OPERATIONS
from regretproof.logic.definitions import defining_claim, definition_of
from regretproof.logic.terms import BOOL, INT, MAT, PARAMETER, REAL, VEC
from scipy.integrate import quad

WEIGHTS = [Fraction(1, 6), Fraction(1, 3), Fraction(1, 6), Fraction(1, 3)]  # two independent coins
SHOWN = [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]]  # the last row repeats


@cache
def grid(depth):
    reach, steps = 3 + depth, 2**depth
    return sorted((k / steps for k in range(-reach * steps, reach * steps + 1)), key=abs)


def _is_near(a, b):
    return bool(np.allclose(np.array(a, float), np.array(b, float), rtol=0, atol=1e-7))


def _shown(s, w):
    return SHOWN[min(s, len(SHOWN) - 1)][w] if s >= 0 else 0


def _cell(t, w):
    return [v for v in range(len(WEIGHTS)) if all(_shown(s, v) == _shown(s, w) for s in range(t + 1))]


def _average(points, f):
    return sum(WEIGHTS[w] * f(w) for w in points) / sum(WEIGHTS[w] for w in points)


def _independent(a, b, alike):
    """The joint law is the product of the members' laws."""
    points = range(len(WEIGHTS))
    members = [[next(v for v in points if alike(i)(w)(v)) for w in points] for i in range(a, b)]

    def law(values):
        return sum(
            (Counter({value: weight}) for value, weight in zip(values, WEIGHTS, strict=True)), Counter()
        )

    joint, laws = law([tuple(member[w] for member in members) for w in points]), list(map(law, members))
    return all(
        joint[values] == math.prod(each[value] for each, value in zip(laws, values, strict=True))
        for values in product(*laws)
    )


def _least_eigenvalue(A):
    return np.linalg.eigvalsh(A)[0] if _is_near(A, A.T) else -math.inf


@dataclass
class Model:
    """An operator that it has no value for is read by its definition."""

    dim: int = 2
    windows: dict = field(default_factory=dict)  # for a sort, in the place of the usual values
    own: dict = field(default_factory=dict)  # for an operator, in the place of the usual function

    def __post_init__(self):
        d, points = self.dim, range(len(WEIGHTS))
        self.operations = OPERATIONS | {
            "eq": lambda a, b: _is_near(a, b) if np.ndim(a) else math.isclose(a, b, abs_tol=1e-7),
            "dim": lambda: d,
            "entry": lambda a, i: a[i] if 0 <= i < d else 0,
            "matrix_entry": lambda A, i, j: A[i, j] if 0 <= i < d and 0 <= j < d else 0,
            "vector": lambda f: np.array([f(i) for i in range(d)], float),
            "matrix": lambda f: np.array([[f(i)(j) for j in range(d)] for i in range(d)], float),
            "zero_vector": lambda: np.zeros(d),
            "zero_matrix": lambda: np.zeros((d, d)),
            "identity": lambda: np.eye(d),
            "plus": np.add,
            "scale": lambda c, a: float(c) * a,
            "total": lambda a, b, f: reduce(np.add, map(f, range(a, b)), 0 * f(0)),
            "inner": np.dot,
            "norm": np.linalg.norm,
            "matvec": np.matmul,
            "matmul": np.matmul,
            "transpose": np.transpose,
            "outer": np.outer,
            "trace": np.trace,
            "det": np.linalg.det,
            "inv": lambda A: np.zeros((d, d)) if _is_near(np.linalg.det(A), 0) else np.linalg.inv(A),
            "psd": lambda A: _least_eigenvalue(A) > -1e-9,
            "pd": lambda A: _least_eigenvalue(A) > 1e-9,
            "eigmin": _least_eigenvalue,
            "eigmax": lambda A: np.linalg.eigvalsh(A)[-1],
            "shown": _shown,
            "agree": lambda w, v, t: v in _cell(t, w),
            "integral": lambda f: _average(points, f),
            "mean": lambda f: _average(points, f),
            "given": lambda t, w, f: _average(_cell(t, w), f),
            "given_mean": lambda t, w, f: _average(_cell(t, w), f),
            "independent": _independent,
            "riemann": lambda a, b, f: quad(f, a, b)[0],
            "factorial": lambda n: math.factorial(max(n, 0)),
            "binomial": lambda n, k: math.comb(n, k) if 0 <= k <= n else 0,
            **self.own,
        }

    def window(self, sort, depth):
        if sort in self.windows:
            return self.windows[sort]
        if sort is VEC:
            return [np.array(v) for v in product(grid(depth if self.dim == 1 else 0), repeat=self.dim)]
        if sort is INT:
            return range(-3, 6 * (depth + 1))
        return {REAL: grid(depth), BOOL: [False, True], PARAMETER: range(len(WEIGHTS)), MAT: []}[sort]

    def value(self, term, values, scope=(), depth=0):
        if term.op == "number":
            return int(term.data) if term.sort is INT else float(term.data)
        if term.op == "bound":
            return scope[term.data[0]]
        if term.op == "lambda":
            return lambda argument: self.value(term.args[0], values, (argument, *scope), depth)
        if term.op == "forall":
            holds = self.value(term.args[0], values, scope, depth + 1)
            return all(map(holds, self.window(term.args[0].inputs[0], depth)))
        lazily = (self.value(arg, values, scope, depth) for arg in term.args)
        if term.op in ("and", "or"):
            return all(lazily) if term.op == "and" else any(lazily)
        if term.op == "implies":
            return not next(lazily) or next(lazily)
        args = list(lazily)
        if term.op == "apply":
            return values[term.data](*args) if args else values[term.data]
        if term.op in self.operations:
            return self.operations[term.op](*args)
        name, parameters = definition_of(term)
        return self.value(defining_claim(name).args[1], dict(zip(parameters, args, strict=True)), (), depth)
