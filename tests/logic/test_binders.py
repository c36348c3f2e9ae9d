import pytest
from logic.random_texts import theorem
from regretproof.language.text import show
from regretproof.logic.binders import binding
from regretproof.logic.terms import Sort, Symbol

HEAD = ("fix N: nat", "fix a: nat -> real", "fix f: W -> real", "fix mu: H, nat -> real")


def parts(claim, as_kernel):
    statement = theorem(*HEAD, f"show {claim}").statement
    term = statement.meaning(statement.conclusion.term) if as_kernel else statement.conclusion.term
    term = term.args[0] if term.op == "le" else term
    _, domain, filters, body = binding(term, Symbol("v", binding(term).variable.sort)())
    ends = domain if isinstance(domain, Sort) else " ".join(show(end) if end else "-" for end in domain)
    return ends, [show(kept) for kept in filters], show(body)


@pytest.mark.parametrize("as_kernel", [False, True])
@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("sum(a[i] for i in range(1, N) if i < 3) <= 0", ("1 N", ["v < 3"], "a[v]")),
        ("prod(a[i] if i < 3 else 0 for i in range(N)) <= 0", ("0 N", [], "a[v] if v < 3 else 0")),
        ("min(a[i] for i in range(N) if i < 3) <= 0", ("0 N", ["v < 3"], "a[v]")),
        ("max(a[i] for i in range(N)) <= 0", ("0 N", [], "a[v]")),
        ("E(f(w) for w in W if f(w) < 1) <= 0", ("W", ["f(v) < 1"], "f(v)")),
        ("expect(len(h) for h in paths(mu, 2, N)) <= 0", ("mu 2 N nil", [], "len(v)")),
        ("all(a[i] < 1 for i in range(N) if i < 3)", ("0 N", ["v < 3"], "a[v] < 1")),
        ("any(a[i] < 1 for i in range(N) if i < 3)", ("0 N", ["v < 3"], "a[v] < 1")),
        ("all(a[i] < 1 for i in nat)", ("0 -", [], "a[v] < 1")),
        ("all(x < 1 for x in real if 0 <= x)", ("real", ["0 <= v"], "v < 1")),
        ("all(i < 1 for i in int if 0 <= i < 2 * i)", ("int", ["0 <= v < 2 * v"], "v < 1")),
        ("all(len(h) < 1 for h in paths(mu, 2, N))", ("mu 2 N nil", [], "len(v) < 1")),
    ],
)
def test_a_binder_is_taken_apart_as_it_was_written(claim, expected, as_kernel):
    assert parts(claim, as_kernel) == expected
