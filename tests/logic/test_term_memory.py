import weakref

import z3
from regretproof import check
from regretproof.logic import terms
from regretproof.logic.notation import plain
from regretproof.logic.terms import REAL, ZERO, Symbol, make, number


def test_unused_terms_are_let_go_and_used_ones_stay_unique(monkeypatch):
    monkeypatch.setattr(terms, "MAX_RECENT_TERMS", 100)
    x = Symbol("a name of its own", REAL)
    kept, dropped = make("exp", x() + 1), weakref.ref(plain(make("tanh", x() + 2)))
    for value in range(1000):
        number(value)
    assert dropped() is None
    assert make("exp", x() + 1) is kept and number(0) is ZERO


def test_a_check_lets_go_of_the_terms_of_earlier_ones(monkeypatch):
    monkeypatch.setattr(terms, "MAX_IDLE_TERMS", 0)
    claim = "theorem t:\n    fix {0}: real\n    show 2 * {0} <= {0}**2 + 1\n"
    assert check(claim.format("earlier"), cache=False, jobs=1).theorems[0].ok
    variable = weakref.ref(Symbol("earlier", REAL)())
    assert check(claim.format("later"), cache=False, jobs=1).theorems[0].ok
    assert variable() is None


def test_the_judge_lets_go_of_each_solver_without_the_collector(monkeypatch):
    contexts, create = weakref.WeakSet(), z3.Context.__init__
    most = []

    def counted(context, *arguments):
        create(context, *arguments)
        contexts.add(context)
        most.append(len(contexts))

    monkeypatch.setattr(z3.Context, "__init__", counted)
    never = "all(a[t + 1] == -a[t] and a[t + 2] == 1 + a[t] for t in nat)"
    text = f"theorem t:\n fix a: nat -> real\n assume {never}\n show a[7] > 0\n"
    assert check(text, cache=False, jobs=1)["t"].verdict == "vacuous"
    assert len(most) > 10 and max(most) <= 5
