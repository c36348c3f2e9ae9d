import weakref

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
