"""Reads a claim and its assumptions from SymPy as a statement."""

import keyword
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy.core.assumptions import assumptions
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from regretproof.language.integers import Integers
from regretproof.language.signs import appearance, folded, invisible
from regretproof.language.vocabulary import GUARDED
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    BOOL,
    INT,
    NAT,
    REAL,
    ZERO,
    Sort,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    in_range,
    le,
    make,
    number,
)
from regretproof.symbolic.conversion import COUNTED, Conversion, Expression, Untranslatable, brief

# Each with its comparison to 0, the strongest first.
_SIGNS = {
    "zero": "eq", "positive": "gt", "negative": "lt",
    "nonnegative": "ge", "nonpositive": "le", "nonzero": "ne",
}  # fmt: skip
_REMAINDERS = {"even": 0, "odd": 1}
_TRANSLATED = ("real", "integer", *_SIGNS, *_REMAINDERS)
# A symbol may shadow any other built-in name, as a translation never uses it.
_GRAMMAR = ("sum", "prod", "all", "any", "expect", "bounded", "range", "paths", "bool", "nat", "int", "real")
_RESERVED = {*(GUARDED - {"KL", "entropy"}), *_GRAMMAR, *keyword.kwlist}
# How these are read depends on the other assumptions.
_DEPENDENT = (
    sympy.Sum,
    sympy.Product,
    sympy.Integral,
    sympy.Piecewise,
    sympy.Indexed,
    AppliedUndef,
    *COUNTED,
)
_Relation = tuple[Expression, tuple[Expression, ...]]  # with the limits over which it is said to hold


def _identifier(name: str) -> str:
    """The nearest name that a .thm file can hold, as eta_1 for \\eta_{1}."""
    name = folded(name)
    kept = (
        sign if f"x{sign}".isidentifier() and sign != "·" and not invisible(sign) else " " for sign in name
    )
    word = folded("_".join("".join(kept).replace("_ ", " ").split()))
    return f"{word}_" if word in _RESERVED else word if word.isidentifier() else f"x{word}"


def _kind(expression: Expression, head: Expression) -> dict[str, bool]:
    """The assumptions on a symbol, or on the values of a function. All must have a translation."""
    given = assumptions(expression)
    if not given.get("real"):
        maker = "Function" if isinstance(expression, AppliedUndef) else type(head).__name__
        advice = f"declare it as {maker}({head.name!r}, real=True), or with integer=True or positive=True"
        raise Untranslatable(f"to SymPy, {brief(head)} need not be a real number: {advice}")
    kind = {name: True for name in _TRANSLATED if given.get(name)}
    if others := sorted(given.items() - assumptions(sympy.Dummy(**kind)).items()):
        named = ", ".join(f"{name}={value}" for name, value in others)
        raise Untranslatable(f"{brief(head)} has assumptions that are not supported: {named}")
    return kind


def _promises(value: Term, kind: dict[str, bool], sort: Sort) -> Iterator[Term]:
    """What the assumptions say of a value, beyond its sort."""
    sign = next((op for name, op in _SIGNS.items() if name in kind), None)
    if sign and (sign, sort) != ("ge", NAT):
        yield make(sign, value, ZERO)
    for name, remainder in _REMAINDERS.items():
        if name in kind and sign != "eq":
            yield eq(make("mod", value, number(2)), number(remainder))


def _for_all(variable: Symbol, guard: Term | None, body: Term) -> Term:
    return make("forall", function_of([variable], implies(guard, body) if guard else body, named=True))


@dataclass
class _Variable:
    """While a claim is read, a function takes reals. `domain` has the narrowest sorts that hold its uses."""

    symbol: Symbol
    kind: dict[str, bool]
    domain: list[Sort]

    @property
    def declared(self) -> Symbol:
        return self.symbol._replace(domain=tuple(self.domain))

    def promises(self) -> Iterator[Term]:
        inputs = [Symbol(f"#{place}", sort) for place, sort in enumerate(self.domain)]
        for claim in _promises(self.declared(*(each() for each in inputs)), self.kind, self.symbol.result):
            for each in reversed(inputs):
                claim = _for_all(each, le(ZERO, each()) if each.result is NAT else None, claim)
            yield claim


class _Reader(Conversion):
    def __init__(self, expressions: Iterable[Expression]) -> None:
        super().__init__()
        self.variables: dict[Expression, _Variable] = {}
        self.ranges: list[Term] = []  # of each Idx that is free
        self._written = {atom.name for each in expressions for atom in each.atoms(sympy.Symbol, AppliedUndef)}

    def index_name(self, index: Expression) -> str:
        return _identifier(index.name)

    def _refuse_namesake(self, head: Expression) -> None:
        """Among the variables, and the indices of the ranges around it."""
        for other in (*self.variables, *self.terms):
            if other != head and other.name == head.name and sympy.Dummy not in (type(other), type(head)):
                advice = "use one of them, or rename one"
                raise Untranslatable(f"two different symbols are named {brief(head.name)}: {advice}")

    def _name(self, head: Expression) -> str:
        taken = {appearance(variable.symbol.name) for variable in self.variables.values()}
        name = _identifier(head.name)
        while appearance(name) in taken or (name != head.name and name in self._written):
            name += "_"
        return name

    def _declare(self, head: Expression, kind: dict[str, bool], arity: int) -> None:
        sort = BOOL if not kind else REAL if "integer" not in kind else NAT if "nonnegative" in kind else INT
        symbol = Symbol(self._name(head), sort, (REAL,) * arity)
        self.variables[head] = _Variable(symbol, kind, [NAT] * arity)
        if not arity:
            self.facts += _promises(symbol(), kind, sort.carrier)
        if type(head) is sympy.Idx:
            ends = ((head.lower, "ge"), (head.upper, "le"))
            bounds = [
                make(op, symbol(), self.term(end))
                for end, op in ends
                if end is not None and not end.is_infinite
            ]
            self.facts += bounds
            self.ranges += bounds

    def other(self, expression: Expression, is_condition: bool) -> Term:
        form = type(expression)
        arguments: Sequence[Expression]
        if form is sympy.Idx and (expression.label in self.terms or not expression.label.is_Symbol):
            return self.term(expression.label)
        if form in (sympy.Symbol, sympy.Dummy, sympy.Idx):
            head, arguments = expression, ()
        elif form is sympy.Indexed and type(expression.base.label) in (sympy.Symbol, sympy.Dummy):
            head, arguments = expression.base, expression.indices
        elif isinstance(expression, AppliedUndef) and not hasattr(expression, "_imp_"):
            head, arguments = expression.func, expression.args
        else:
            return super().other(expression, is_condition)
        self._refuse_namesake(head)
        if head not in self.variables:
            is_flag = is_condition and assumptions(expression) == {"commutative": True}
            self._declare(head, {} if is_flag else _kind(expression, head), len(arguments))
        variable = self.variables[head]
        if len(arguments) != len(variable.domain):
            raise Untranslatable(
                f"{brief(head)} has {len(variable.domain)} and also {len(arguments)} arguments"
            )
        terms = [Integers().evident(self.term(argument)) for argument in arguments]
        for place, term in enumerate(terms):
            if term.sort is not INT:
                variable.domain[place] = REAL
            elif variable.domain[place] is NAT and not self.is_known(le(ZERO, term)):
                variable.domain[place] = INT  # to SymPy, x[-1] is one more entry
        return variable.symbol(*terms)

    def for_all(self, relation: Expression, limits: Sequence[Expression]) -> Term:
        """The limits are written as those of a Sum. A lone symbol takes all values of its kind."""
        if not limits:
            return self.condition(relation)
        *inner, outer = limits
        if isinstance(outer, sympy.Idx) and outer.lower is not None:
            outer = sympy.Tuple(outer, outer.lower, outer.upper)
        index, *ends = outer if isinstance(outer, sympy.Tuple) else (outer,)
        if type(index) not in (sympy.Symbol, sympy.Dummy, sympy.Idx) or len(ends) not in (0, 2):
            raise Untranslatable(f"{brief(outer)} must be a symbol, or limits such as (i, 0, n - 1)")
        variable = self.variable(index)
        if not ends:
            kind = _kind(index, index)
            variable = variable if "integer" in kind else variable._replace(result=REAL)
            guards = list(_promises(variable(), kind, variable.result))
        elif ends[1] is sympy.oo:
            guards = [le(self.integer(ends[0]), variable())]
        else:
            guards = [in_range(variable(), self.integer(ends[0]), self.after(ends[1]))]
        with self.binding(index, variable()), self.knowing(*guards):
            return _for_all(variable, conjunction(*guards) if guards else None, self.for_all(relation, inner))

    def declared(self, term: Term) -> Term:
        """The term with each function at its final sort."""
        final = {variable.symbol: variable.declared for variable in self.variables.values()}

        def rebuilt(node: Term) -> Term:
            data = final.get(node.data, node.data) if node.op == "apply" else node.data
            return make(node.op, *map(rebuilt, node.args), data=data)

        return rebuilt(term)


def _relation(given: object, role: str) -> _Relation:
    relation, *limits = given if isinstance(given, tuple) and given else (given,)
    if isinstance(relation, bool):
        advice = "Python's == and != compare the forms of expressions, so write Eq(a, b) or Ne(a, b)"
        raise Untranslatable(f"{role} is Python's {relation}, and no relation: {advice}")
    if not isinstance(relation, Boolean):
        raise Untranslatable(f"{role} must be a SymPy relation, and not {type(relation).__name__}")
    for limit in limits:
        parts = limit if isinstance(limit, tuple | sympy.Tuple) else (limit,)
        if not all(isinstance(part, sympy.Expr) or type(part) is int for part in parts) or not parts:
            raise Untranslatable(f"after {role} comes a symbol, or limits such as (i, 0, n - 1)")
    if relation is sympy.false or (relation is sympy.true and role == "the claim"):
        advice = "to have it checked, build it with evaluate=False, as in Ge(a, b, evaluate=False)"
        raise Untranslatable(f"SymPy has already reduced {role} to {relation}: {advice}")
    return relation, tuple(sympy.Tuple(*limit) if isinstance(limit, tuple) else limit for limit in limits)


def _free(relation: Expression, limits: Sequence[Expression]) -> set[Expression]:
    return {*relation.free_symbols} - {
        limit[0] if isinstance(limit, sympy.Tuple) else limit for limit in limits
    }


def _refuse_loose_index(goal: _Relation, given: list[_Relation]) -> None:
    """`p[i] > 0` beside a sum over i speaks of one entry, though it is surely meant of all."""
    totals = (total for relation, _ in (goal, *given) for total in relation.atoms(sympy.Sum, sympy.Product))
    assumed = {symbol for each in given for symbol in _free(*each)} - _free(*goal)
    if loose := sorted(str(index) for total in totals for index in total.variables if index in assumed):
        advice = f"to assume it for each {loose[0]}, write (relation, ({loose[0]}, first, last))"
        raise Untranslatable(f"`{loose[0]}` is the index of a sum, and is free in an assumption: {advice}")


def statement(claim: object, assuming: Iterable[object]) -> Statement:
    """Raises `Untranslatable`."""
    goal = _relation(claim, "the claim")
    given = [
        (part, limits)
        for place, assumption in enumerate(assuming, 1)
        for relation, limits in [_relation(assumption, f"assumption {place}")]
        for part in ([relation] if limits or type(relation) is not sympy.And else relation.args)
        if part is not sympy.true
    ]
    _refuse_loose_index(goal, given)
    reader = _Reader(relation for relation, _ in (goal, *given))
    # Only assumptions that read one way may decide how the others are read.
    simple = {each: reader.for_all(*each) for each in given if not each[1] and not each[0].has(*_DEPENDENT)}
    reader.facts += simple.values()
    terms = [simple.get(each) or reader.for_all(*each) for each in (*given, goal)]
    *hypotheses, conclusion = map(reader.declared, (*reader.ranges, *terms))
    variables = sorted(reader.variables.values(), key=lambda variable: variable.symbol.name)
    promises = [promise for variable in variables for promise in variable.promises()]
    return Statement(
        tuple(variable.declared for variable in variables),
        (),
        tuple(Claim(term, 0) for term in dict.fromkeys([*promises, *hypotheses])),
        Claim(conclusion, 0),
    )
