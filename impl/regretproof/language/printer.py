"""Prints a term. Brackets, signs, chains and bound variables are decided here; a notation spells them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise

from regretproof.language.def_uses import is_after, template
from regretproof.language.signs import names_in
from regretproof.logic.binders import Binding, Range, binding
from regretproof.logic.operators import CALL, GENERATOR, INFIX, NEUTRAL, OPERATORS, UnknownOperator
from regretproof.logic.substitution import call
from regretproof.logic.terms import BOOL, INT, NAT, ZERO, Symbol, Term, conjunction, implies, le, make, number

# How tightly a form holds together, the loosest first.
LOOSEST, IMPLIES, OR, AND, NOT, RELATION, SUM, BIG_OPERATOR, PRODUCT, SIGN, POWER, ATOM = range(12)
Ranked = tuple[str, int]
_RANKS = {
    "implies": IMPLIES, "or": OR, "and": AND, "add": SUM, "sub": SUM,
    **dict.fromkeys(("lt", "le", "gt", "ge", "eq", "ne"), RELATION),
    **dict.fromkeys(("mul", "div", "floordiv", "mod"), PRODUCT),
}  # fmt: skip


def display_name(symbol: Symbol) -> str:
    """The name as it was written, without the mark that tells local variables apart."""
    return template(symbol) or symbol.name.partition("#")[0] or "i"


def _variable(function: Term, *beside: Term) -> Term:
    """One for the lambda, named unlike all that it could be confused with."""
    sort, written = function.data
    symbols = {symbol for term in (function, *beside) for symbol in term.symbols}
    taken = {*map(display_name, symbols), *names_in(" ".join(template(each) or "" for each in symbols))}
    usual = {"int": "ijkmn", "W": "wvu", "H": "hg"}.get(sort, "xyz")
    names = [written.partition("#")[0], *usual, *(f"{usual[0]}{count}" for count in range(len(taken) + 1))]
    return Symbol(next(name for name in names if name and name not in taken), sort)()


def as_written(term: Term) -> Binding:
    """A binder's parts, with a domain that can stand after `in`."""
    variable, domain, filters, body = binding(term, _variable(term.args[-1], term))
    if isinstance(domain, Range) and domain.high is None:
        if domain.low is ZERO:
            domain = NAT
        else:
            for condition in filters:
                body = implies(condition, body) if term.op == "forall" else conjunction(condition, body)
            filters, domain = (le(domain.low, variable),), INT
    if term.op in ("exists", "witness"):
        filters, body = (), conjunction(*filters, body)
    return Binding(variable, domain, filters, body)


def clauses(op: str, first: Binding) -> list[Binding]:
    """The binder's own, and those of the binders of its kind that stand directly inside it."""
    nested = [first]
    while nested[-1].body.op == op and op in ("forall", "exists", "sum", "prod"):
        nested.append(as_written(nested[-1].body))
    return nested


def opposite(term: Term) -> Term | None:
    """x, for a negative numeral or a product with one in front, which reads as -x."""
    if term.op == "number" and term.data < 0:
        return -term
    if term.op == "mul" and len(term.args) > 1 and term.args[0].op == "number" and term.args[0].data < 0:
        factors = term.args[1:] if term.args[0] is number(-1) else (-term.args[0], *term.args[1:])
        return factors[0] if len(factors) == 1 else make("mul", *factors)
    return None


def _is_chain(parts: Sequence[Term]) -> bool:
    """Whether the comparisons read as one, as in `0 <= k < N`."""
    ops = {part.op for part in parts}
    is_one_way = ops <= {"lt", "le"} or ops <= {"gt", "ge"}
    return is_one_way and all(one.args[1] is other.args[0] for one, other in pairwise(parts))


class Printer(ABC):
    """A subclass is a notation."""

    comma: str

    @abstractmethod
    def sign(self, op: str) -> str:
        """The operator's name or sign."""

    @abstractmethod
    def bracketed(self, text: str) -> str: ...

    @abstractmethod
    def name(self, symbol: Symbol) -> str: ...

    @abstractmethod
    def truth(self, value: bool) -> str: ...

    @abstractmethod
    def call(self, op: str, arguments: Sequence[Term]) -> str: ...

    @abstractmethod
    def application(self, symbol: Symbol, arguments: Sequence[Term]) -> str: ...

    @abstractmethod
    def def_use(self, written: str, arguments: Sequence[Term]) -> str:
        """`written` has a hole for each argument."""

    @abstractmethod
    def function(self, variables: Sequence[Term], body: Term) -> Ranked: ...

    @abstractmethod
    def binder(self, op: str, parts: Binding) -> Ranked: ...

    @abstractmethod
    def own_form(self, term: Term) -> Ranked | None:
        """Of a numeral, a sign, a power, a choice, a label, and all that this notation lays out by itself."""

    def show(self, term: Term) -> str:
        return self.ranked(term)[0]

    def within(self, term: Term, rank: int) -> str:
        text, own = self.ranked(term)
        return text if own >= rank else self.bracketed(text)

    def listed(self, terms: Iterable[Term]) -> str:
        return self.comma.join(map(self.show, terms))

    def ranked(self, term: Term) -> Ranked:
        op, args = term.op, term.args
        match op:
            case "apply" if is_after(term.data):
                return self.ranked(args[-1])
            case "apply" if written := template(term.data):
                return self.def_use(written, args), ATOM
            case "apply":
                return self.application(term.data, args) if args else self.name(term.data), ATOM
            case "lambda":
                return self._lambda(term)
            case "not" if args[0].op == "eq":
                return self.ranked(make("ne", *args[0].args))
            case _ if op in NEUTRAL and len(args) == 1:
                return self.ranked(args[0])
            case _ if op in NEUTRAL and not args:
                value = NEUTRAL[op]
                return self.truth(value) if isinstance(value, bool) else str(value), ATOM
            case "and" if _is_chain(args):
                links = (f"{self.sign(link.op)} {self.within(link.args[1], SUM)}" for link in args)
                return " ".join([self.within(args[0].args[0], SUM), *links]), RELATION
            case "add":
                return " ".join([self.within(args[0], SUM), *map(self._summand, args[1:])]), SUM
        return self.own_form(term) or self._by_row(term)

    def _by_row(self, term: Term) -> Ranked:
        form = OPERATORS[term.op].notation.form if term.op in OPERATORS else None
        if form is INFIX:
            return self.infix(term)
        if form is GENERATOR:
            return self.binder(term.op, as_written(term))
        if form is CALL or term.op == "possible":
            return self.call(term.op, term.args) if term.args else self.sign(term.op), ATOM
        raise UnknownOperator(f"{term.op} has no notation")

    def infix(self, term: Term) -> Ranked:
        """Arithmetic groups to the left. Conditions do not group at all."""
        rank = _RANKS[term.op]
        texts = []
        for place, arg in enumerate(term.args):
            least = rank if place == 0 and rank > RELATION else rank + 1
            is_equivalence = arg.op in ("eq", "ne") and arg.args[0].sort is BOOL
            texts.append(self.within(arg, SUM if is_equivalence else least))
        return f" {self.sign(term.op)} ".join(texts), rank

    def _summand(self, term: Term) -> str:
        if (subtracted := opposite(term)) is not None:
            return f"- {self.within(subtracted, SUM + 1)}"
        return f"+ {self.within(term, SUM + 1)}"

    def _lambda(self, term: Term) -> Ranked:
        variables: list[Term] = []
        while term.op == "lambda":
            variables.append(_variable(term, *variables))
            term = call(term, variables[-1])
        if term.op == "apply" and list(term.args) == variables and not template(term.data):
            return self.name(term.data), ATOM
        return self.function(variables, term)
