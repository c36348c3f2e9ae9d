import weakref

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
