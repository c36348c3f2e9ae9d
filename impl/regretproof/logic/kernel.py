"""The rules of inference. Nothing else can make a `Theorem`.

    axiom(name)                  |- one of axioms.AXIOMS
    definition(name)             |- what a defined operator is, from its row
    assume(p)                    p |- p
    discharge(p, G |- q)         G - p |- p -> q
    modus_ponens(p -> q, p)      |- q; also from p == q
    generalise(x, G |- p)        G |- all x. p, if G does not mention x
    specialise(all x. p, t)      |- p at t
    choose(all x. p)             |- p at (some x with not p, if there is one) -> all x. p
    instantiate(G |- p, values)  G |- p with terms for its symbols
    congruence(t, a == b, ...)   |- t == t with b for a
    transitivity(a == b, b == c) |- a == c
    algebra(a, b)                each denominator != 0 |- a == b, for one rational function
    decide(q, premises, theory)  |- q, if Z3 finds the premises and `not q` unsatisfiable
    enclose(t)                   |- low <= t <= high, for pi, or the exp, ln or sqrt of a numeral
    mean_value(f, a, b)          |- the mean value theorem, with f's derivative written out
    differentiate(f)             |- f's derivative, written out, is its gradient where its conditions hold
    elementary(f, K)             |- f is continuous on K, if it has a value there and its other parts are

A theorem keeps the hypotheses of the theorems that it is made from.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, ParamSpec

from regretproof.logic import smtlib, solver
from regretproof.logic.algebra import denominator, identical, skeleton
from regretproof.logic.axioms import AXIOMS
from regretproof.logic.calculus import continuity, derivative, enclosure
from regretproof.logic.definitions import DEFINITIONS, defining_claim
from regretproof.logic.substitution import call, forall, function_of, replace, substitute
from regretproof.logic.terms import (
    BOOL,
    REAL,
    Sort,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    le,
    lt,
    make,
    negation,
    nonzero,
    number,
)


class KernelError(Exception):
    """A rule does not apply."""


class Theorem:
    """`claim` holds wherever all `hypotheses` do. `rule` and `inputs` say how it was made."""

    __slots__ = ("claim", "hypotheses", "inputs", "rule")
    claim: Term
    hypotheses: frozenset[Term]
    rule: str
    inputs: tuple[Any, ...]

    def _refuse(*_: object) -> NoReturn:
        raise KernelError("only the kernel's rules make a theorem, and none can be changed or copied")

    __new__ = _refuse  # type: ignore[assignment]
    __setattr__ = __delattr__ = __reduce_ex__ = __init_subclass__ = _refuse


_Sequent = tuple[frozenset[Term], Term]
_Inputs = ParamSpec("_Inputs")
_NONE: frozenset[Term] = frozenset()
RULES: dict[str, Callable[..., Theorem]] = {}


def _require(condition: object, rule: str) -> None:
    if not condition:
        raise KernelError(rule)


def _require_formula(claim: Term) -> None:
    _require(claim.sort is BOOL and not claim.loose and not claim.inputs, "a claim is a closed formula")


def _is_input(value: object) -> bool:
    """No look-alike of a theorem, and no collection that could differ when it is read a second time."""
    if type(value) is tuple:
        return all(map(_is_input, value))
    return type(value) in (Theorem, Term, Symbol) or isinstance(value, str)


def _rule(infer: Callable[_Inputs, _Sequent]) -> Callable[_Inputs, Theorem]:
    @wraps(infer)
    def apply(*inputs: _Inputs.args, **_: _Inputs.kwargs) -> Theorem:
        _require(_is_input(inputs), "a rule takes theorems, terms, symbols, names and tuples of them")
        hypotheses, claim = infer(*inputs, **_)
        _require_formula(claim)
        theorem: Theorem = object.__new__(Theorem)
        for name, value in zip(Theorem.__slots__, (claim, hypotheses, inputs, infer.__name__), strict=True):
            object.__setattr__(theorem, name, value)
        return theorem

    RULES[infer.__name__] = apply
    return apply


def _hypotheses(*theorems: Theorem) -> frozenset[Term]:
    return _NONE.union(*(theorem.hypotheses for theorem in theorems))


@_rule
def axiom(name: str, /) -> _Sequent:
    _require(name in AXIOMS, "no axiom has this name")
    return _NONE, AXIOMS[name]


@_rule
def definition(name: str, /) -> _Sequent:
    _require(name in DEFINITIONS, "no definition has this name")
    return _NONE, defining_claim(name)


@_rule
def assume(claim: Term, /) -> _Sequent:
    return frozenset({claim}), claim


@_rule
def discharge(hypothesis: Term, theorem: Theorem, /) -> _Sequent:
    return theorem.hypotheses - {hypothesis}, implies(hypothesis, theorem.claim)


@_rule
def modus_ponens(rule: Theorem, premise: Theorem, /) -> _Sequent:
    claim = rule.claim
    _require(claim.op in ("implies", "eq") and claim.args[0] is premise.claim, "the premise must match")
    return _hypotheses(rule, premise), claim.args[1]


@_rule
def generalise(variable: Symbol, theorem: Theorem, /) -> _Sequent:
    hypotheses = theorem.hypotheses
    _require(all(variable not in other.symbols for other in hypotheses), "a hypothesis mentions the variable")
    return hypotheses, forall([variable], theorem.claim)


@_rule
def specialise(theorem: Theorem, value: Term, /) -> _Sequent:
    _require(theorem.claim.op == "forall" and not value.loose, "only `all` is specialised, to a closed term")
    return theorem.hypotheses, call(theorem.claim.args[0], value)


def counterexample(claim: Term) -> Term:
    """A value at which `all x. p` fails, if it fails anywhere."""
    predicate = claim.args[0]
    return make("witness", make("lambda", negation(predicate.args[0]), data=predicate.data))


@_rule
def choose(claim: Term, /) -> _Sequent:
    _require(claim.op == "forall", "only `all` has a counterexample")
    return _NONE, implies(call(claim.args[0], counterexample(claim)), claim)


@_rule
def instantiate(theorem: Theorem, values: tuple[tuple[Symbol, Term], ...], /) -> _Sequent:
    table = dict(values)
    hypotheses = frozenset(substitute(other, table) for other in theorem.hypotheses)
    return hypotheses, substitute(theorem.claim, table)


@_rule
def congruence(term: Term, equations: tuple[Theorem, ...], /) -> _Sequent:
    _require(all(equation.claim.op == "eq" for equation in equations), "only equations rewrite")
    table = {equation.claim.args[0]: equation.claim.args[1] for equation in equations}
    return _hypotheses(*equations), eq(term, replace(term, table))


@_rule
def transitivity(first: Theorem, second: Theorem, /) -> _Sequent:
    one, two = first.claim, second.claim
    _require(one.op == two.op == "eq" and one.args[1] is two.args[0], "the equations must meet")
    return _hypotheses(first, second), eq(one.args[0], two.args[1])


@_rule
def algebra(left: Term, right: Term, /) -> _Sequent:
    _require(REAL.accepts(left.sort) and identical(left, right), "the sides are not one rational function")
    divisors = (divisor for node in skeleton(left, right) if (divisor := denominator(node)) is not None)
    return frozenset(nonzero(divisor) for divisor in divisors if divisor.op != "number"), eq(left, right)


def query(goal: Term, premises: tuple[Term, ...], theory: str) -> str:
    """The SMT-LIB text that must be unsatisfiable for the goal to follow."""
    return smtlib.script([*premises, negation(goal)], smtlib.Theory(theory))


@_rule
def decide(goal: Term, premises: tuple[Theorem, ...], theory: str, /) -> _Sequent:
    _require_formula(goal)
    text = query(goal, tuple(premise.claim for premise in premises), theory)
    _require(solver.is_unsatisfiable(text, smtlib.Theory(theory)), "Z3 did not confirm the goal")
    return _hypotheses(*premises), goal


@_rule
def enclose(term: Term, /) -> _Sequent:
    bounds = enclosure(term)
    if bounds is None:
        raise KernelError("only pi, or the exp, ln or sqrt of a numeral, is enclosed")
    return _NONE, conjunction(le(number(bounds[0]), term), le(term, number(bounds[1])))


def _new_variable(sort: Sort, *terms: Term) -> Symbol:
    """No name in use is as long."""
    return Symbol(
        "#" * (1 + max((len(each.name) for term in terms for each in term.symbols), default=0)), sort
    )


@_rule
def mean_value(function: Term, start: Term, end: Term, /) -> _Sequent:
    _require(function.inputs == (REAL,), "the function takes one real")
    x = _new_variable(REAL, function, start, end)
    conditions: list[Term] = []
    slope = derivative(call(function, x()), x, conditions)
    if slope is None:
        raise KernelError("the function has no elementary derivative")
    smooth = forall([x], implies(conjunction(le(start, x()), le(x(), end)), make("and", *conditions)))
    attained = eq(call(function, end) - call(function, start), slope * (end - start))
    nowhere = forall([x], negation(conjunction(lt(start, x()), lt(x(), end), attained)))
    return _NONE, implies(conjunction(lt(start, end), smooth), negation(nowhere))


@_rule
def differentiate(function: Term, /) -> _Sequent:
    _require(function.inputs == (REAL,), "the function takes one real")
    x, conditions = _new_variable(REAL, function), list[Term]()
    slope = derivative(call(function, x()), x, conditions, through_calls=True)
    if slope is None:
        raise KernelError("the function has no elementary derivative")
    return _NONE, forall([x], implies(make("and", *conditions), make("is_gradient", function, x(), slope)))


@_rule
def elementary(function: Term, domain: Term, /) -> _Sequent:
    claim, x = make("continuous", function, domain), _new_variable(function.inputs[0], function, domain)
    conditions, parts = continuity(call(function, x()), x)
    has_values = forall([x], implies(call(domain, x()), make("and", *conditions)))
    others = (make("continuous", function_of([x], part), domain) for part in parts)
    return _NONE, implies(make("and", has_values, *others), claim)
