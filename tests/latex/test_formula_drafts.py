"""The sorts that are drafted for names that a paper has not declared."""

import pytest
from latex.formula_scopes import scope_of
from regretproof.latex.formulas import draft_sorts
from regretproof.latex.tokens import tokenise


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        (
            r"\sum_{s=1}^T g_s^2 ; \eta w_{t,k}",
            "T: nat; g: nat -> real; eta: real; t, k: nat; w: nat, nat -> real",
        ),
        (r"f(x + y) ; \eta(x - y) + \eta", "f: ?; x, y, eta: real"),
        (r"\sum_x p(x) \log p(x)", "index x, log: ?; p: nat -> real"),
        (r"\pi e^x \Gamma(x) + O(x)", "x: real"),
        (r"\hat{y}_t + L_{\max} + c_1 + x^*", "t: nat; y_hat: nat -> real; L_max, c_1, x_star: real"),
        (r"\|x_t - \eta g_t - x\|", "t: nat; x, g: nat -> vec; x_bare: vec; eta: real"),
        (r"f(u) ; \nabla f(v)^\top A w ; w_i", "f: vec -> real; u, v, w: vec; A: mat; i: nat"),
        (r"\Pi_K(x) ; \min_{u \in K} \|u - x\|", "x: vec; K: ?"),
        (r"\mathbb{E}[\xi] ; \Pr(c \xi > \lambda)", "xi: random real; c, lam: real"),
        (r"\mathbb{E}[a b] ; \Pr(A \cup B^c)", "a, b: ?; A, B: random bool"),
        (
            r"\sum x_i + \max_{j = 1, \dots, n} v^\top(u - w_j)",
            "index i: ?; x: nat -> real; n: nat; u, v: vec; w: nat -> vec",
        ),
        (r"S_\lambda + \int_0^1 u \, du", "lam: real; S: ?"),
    ],
)
def test_use_settles_a_sort_or_leaves_it_open(sides, expected):
    groups = (line.split(": ") for line in expected.split("; "))
    sorts = {name: sort for names, sort in groups for name in names.split(", ")}
    assert draft_sorts([tokenise(side) for side in sides.split(" ; ")], scope_of()) == sorts


def test_what_is_declared_is_not_drafted():
    scope = scope_of("x: vec", "log = ln", "index i in range(3)", r"read \mathcal{D} as 1")
    assert draft_sorts([tokenise(r"x - y"), tokenise(r"\sum_i \log x_i + \mathcal{D}")], scope) == {
        "y": "vec"
    }
