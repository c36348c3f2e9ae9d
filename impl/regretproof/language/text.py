"""The notation of a .thm file."""

from collections.abc import Iterator, Sequence

from regretproof.language.def_uses import HOLE, is_after, template
from regretproof.language.printer import (
    ATOM,
    LOOSEST,
    NOT,
    OR,
    POWER,
    PRODUCT,
    SIGN,
    Printer,
    Ranked,
    as_written,
    clauses,
    display_name,
    opposite,
)
from regretproof.logic.binders import Binding, Paths, Range
from regretproof.logic.operators import OPERATORS
from regretproof.logic.statements import Recursion, Statement
from regretproof.logic.substitution import function_of, substitute
from regretproof.logic.terms import INT, NIL, TRUE, ZERO, Symbol, Term


def _starts_with_rounding(term: Term) -> bool:
    """Whether a sign in front would go inside a // or a %: -a % b * c is ((-a) % b) * c."""
    if term.op == "apply" and is_after(term.data):
        return _starts_with_rounding(term.args[-1])
    if term.op in ("mul", "div") or (term.op == "add" and len(term.args) == 1):
        return any(map(_starts_with_rounding, term.args[:1]))
    return term.op in ("floordiv", "mod")


class _Text(Printer):
    comma = ", "

    def sign(self, op: str) -> str:
        return OPERATORS[op].notation.text

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def name(self, symbol: Symbol) -> str:
        return display_name(symbol)

    def truth(self, value: bool) -> str:
        return str(value)

    def call(self, op: str, arguments: Sequence[Term]) -> str:
        return f"{self.sign(op)}({self.listed(arguments)})"

    def application(self, symbol: Symbol, arguments: Sequence[Term]) -> str:
        left, right = "[]" if all(sort.carrier is INT for sort in symbol.domain) else "()"
        return f"{self.name(symbol)}{left}{self.listed(arguments)}{right}"

    def def_use(self, written: str, arguments: Sequence[Term]) -> str:
        return HOLE.sub(
            lambda hole: self.within(arguments[int(hole[1])], ATOM if hole[2] else LOOSEST), written
        )

    def function(self, variables: Sequence[Term], body: Term) -> Ranked:
        return f"lambda {self.listed(variables)}: {self.show(body)}", LOOSEST

    def binder(self, op: str, parts: Binding) -> Ranked:
        nested = clauses(op, parts)
        return f"{self.sign(op)}({self.show(nested[-1].body)} {' '.join(map(self.clause, nested))})", ATOM

    def clause(self, parts: Binding) -> str:
        match parts.domain:
            case Range(low, Term() as high):
                domain = f"range({self.listed([high] if low is ZERO else [low, high])})"
            case Paths() as paths:
                domain = f"paths({self.listed(paths[:3] if paths.start is NIL else paths)})"
            case sort:
                domain = str(sort)
        conditions = "".join(f" if {self.within(condition, OR)}" for condition in parts.filters)
        return f"for {self.show(parts.variable)} in {domain}{conditions}"

    def own_form(self, term: Term) -> Ranked | None:
        if (negated := opposite(term)) is not None:
            return f"-{self.within(negated, ATOM if _starts_with_rounding(negated) else PRODUCT)}", PRODUCT
        match term.op, term.args:
            case "number", _:
                return str(term.data), ATOM if term.data.denominator == 1 else PRODUCT
            case "neg", (operand,):
                return f"-{self.within(operand, SIGN)}", SIGN
            case "not", (operand,):
                return f"not {self.within(operand, NOT)}", NOT
            case "pow" | "ipow", (base, exponent):
                return f"{self.within(base, ATOM)}**{self.within(exponent, ATOM)}", POWER
            case "ite", (condition, then, otherwise):
                choice = f"{self.within(then, OR)} if {self.within(condition, OR)}"
                return f"{choice} else {self.show(otherwise)}", LOOSEST
            case "at" | "take", (history, index):
                return f"{self.within(history, ATOM)}{self.sign(term.op)}{self.show(index)}]", ATOM
        return None


_TEXT = _Text()


def show(term: Term) -> str:
    return _TEXT.show(term)


def body_and_clause(term: Term) -> tuple[Term, str]:
    """A binder's body, and the `for` that follows it."""
    parts = as_written(term)
    return parts.body, _TEXT.clause(parts)


def _result(symbol: Symbol, statement: Statement) -> str:
    return f"{symbol.result} bounded" if symbol in statement.bounded else str(symbol.result)


def _sort(symbol: Symbol, statement: Statement) -> str:
    inputs = f"{', '.join(symbol.domain)} -> " if symbol.domain else ""
    return f"{inputs}{_result(symbol, statement)}"


def variable_lines(statement: Statement) -> Iterator[str]:
    sorts: dict[str, list[str]] = {}
    for variable in statement.variables:
        sorts.setdefault(_sort(variable, statement), []).append(variable.name)
    yield from (f"fix {', '.join(names)}: {sort}" for sort, names in sorts.items())


def statement_lines(statement: Statement) -> Iterator[str]:
    """A text that stands by itself: its theories and the uses of `def`s are written out."""
    uses: dict[Symbol, Term] = {}

    def written(term: Term) -> str:
        return show(substitute(term, uses))

    yield from variable_lines(statement)
    for item in statement.definitions:
        parameters = ", ".join(f"{display_name(each)}: {each.result}" for each in item.parameters)
        head = f"{item.symbol.name}({parameters})" if parameters else item.symbol.name
        if isinstance(item, Recursion):
            yield f"rec {head}: {_result(item.symbol, statement)}"
            yield from (f"    {show(left)} = {written(value)}" for left, value in item.cases())
        elif template(item.symbol):
            uses[item.symbol] = function_of(item.parameters, substitute(item.body, uses))
        else:
            yield f"let {head} = {written(item.body)}"
    yield from (f"assume {written(claim.term)}" for claim in statement.hypotheses if claim.term is not TRUE)
    yield f"show {written(statement.conclusion.term)}"
