"""The notation of a .thm file."""

from collections.abc import Iterator, Sequence

from regretproof.language.clauses import Clause, Row, as_written, clauses, over_entries, over_members
from regretproof.language.def_uses import HOLE, is_after, template
from regretproof.language.lists import listed
from regretproof.language.printer import (
    ATOM,
    LOOSEST,
    NOT,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SIGN,
    SUM,
    Printer,
    Ranked,
    display_name,
    opposite,
    split_indices,
)
from regretproof.language.randomness import OUTCOME, at_present_outcome, is_random
from regretproof.logic.binders import Interval, Paths, Range
from regretproof.logic.operators import OPERATORS
from regretproof.logic.statements import Recursion, Statement
from regretproof.logic.substitution import function_of, substitute
from regretproof.logic.terms import NIL, TRUE, ZERO, Symbol, Term


def _starts_with_rounding(term: Term) -> bool:
    """Whether a sign in front would go inside a // or a %: -a % b * c is ((-a) % b) * c."""
    if term.op == "apply" and is_after(term.data):
        return _starts_with_rounding(term.args[-1])
    if term.op in ("mul", "div", "scale") or (term.op == "add" and len(term.args) == 1):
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

    def application(self, row: Row) -> str:
        indices, others = map(self.listed, split_indices(row))
        return "".join([self.name(row.symbol), indices and f"[{indices}]", others and f"({others})"])

    def membership(self, member: str, members: str, is_denied: bool) -> str:
        return f"{member} {'not in' if is_denied else 'in'} {members}"

    def mean(self, op: str, variable: Term, time: Term | None) -> str:
        return f"{self.sign(op)}({self.show(variable)}{f', given={self.show(time)}' if time else ''})"

    def def_use(self, written: str, arguments: Sequence[Term]) -> str:
        return HOLE.sub(
            lambda hole: self.within(arguments[int(hole[1])], ATOM if hole[2] else LOOSEST), written
        )

    def function(self, variables: Sequence[Term], body: Term) -> Ranked:
        return f"lambda {self.listed(variables)}: {self.show(body)}", LOOSEST

    def binder(self, op: str, parts: Clause) -> Ranked:
        return self._generator(op, clauses(op, parts)), ATOM

    def _generator(self, op: str, nested: Sequence[Clause]) -> str:
        return f"{self.sign(op)}({self.show(nested[-1].body)} {' '.join(map(self.clause, nested))})"

    def clause(self, parts: Clause) -> str:
        match parts.domain:
            case Range(low, Term() as high):
                domain = f"range({self.listed([high] if low is ZERO else [low, high])})"
            case Paths() as paths:
                domain = f"paths({self.listed(paths[:3] if paths.start is NIL else paths)})"
            case Interval(start, end):
                domain = f"interval({self.show(start)}, {self.show(end) if end else 'inf'})"
            case Row() as members:
                domain = self.application(members)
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
            case "neg" | "opposite", (operand,):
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
            case "entry" | "matrix_entry", (array, *indices):
                return f"{self.within(array, ATOM)}[{self.listed(indices)}]", ATOM
            case "transpose", (matrix,):
                return f"{self.within(matrix, ATOM)}.T", ATOM
            case "vector" | "matrix", _ if rows := listed(term):
                text = ", ".join(f"[{self.listed(row)}]" for row in rows)
                return text if term.op == "vector" else f"[{text}]", ATOM
            case "vector" | "matrix", _:
                return self._generator(term.op, over_entries(term)), ATOM
            case "sup" | "inf", _:
                return self._generator(term.op, [over_members(term)]), ATOM
            case "argmin" | "argmax", (member, _, _):
                return (
                    f"{self.within(member, SUM)} in {self._generator(term.op, [over_members(term)])}",
                    RELATION,
                )
        return None


_TEXT = _Text()


def show(term: Term) -> str:
    return _TEXT.show(at_present_outcome(term))


def body_and_clause(term: Term) -> tuple[Term, str]:
    """A binder's body, and the `for` that follows it."""
    parts = as_written(term)
    return parts.body, _TEXT.clause(parts)


def _result(symbol: Symbol, statement: Statement) -> str:
    if symbol in statement.random:
        return f"random {symbol.result}"
    return f"{symbol.result} bounded" if symbol in statement.bounded else str(symbol.result)


def sort_text(symbol: Symbol, statement: Statement) -> str:
    domain = symbol.domain[:-1] if symbol in statement.random else symbol.domain
    inputs = f"{', '.join(domain)} -> " if domain else ""
    return f"{inputs}{_result(symbol, statement)}"


def variable_lines(statement: Statement) -> Iterator[str]:
    sorts: dict[str, list[str]] = {}
    for variable in statement.variables:
        sorts.setdefault(sort_text(variable, statement), []).append(variable.name)
    yield from (f"fix {', '.join(names)}: {sort}" for sort, names in sorts.items())


def statement_lines(statement: Statement) -> Iterator[str]:
    """A text that stands by itself: its theories and the uses of `def`s are written out."""
    uses: dict[Symbol, Term] = {}

    def written(term: Term) -> str:
        return show(substitute(term, uses))

    yield from variable_lines(statement)
    for item in statement.definitions:
        parameters = ", ".join(
            f"{display_name(each)}: {each.result}" for each in item.parameters if each != OUTCOME
        )
        head = f"{item.symbol.name}({parameters})" if parameters else item.symbol.name
        if isinstance(item, Recursion):
            yield f"rec {head}: {_result(item.symbol, statement)}"
            yield from (f"    {show(left)} = {written(value)}" for left, value in item.cases())
        elif template(item.symbol):
            uses[item.symbol] = function_of(item.parameters, substitute(item.body, uses))
        else:
            is_lifted = item.symbol in statement.random and not is_random(item.body)
            needs_sort = is_lifted or item.body.op in ("zero_vector", "zero_matrix")
            yield f"let {head}{f': {_result(item.symbol, statement)}' * needs_sort} = {written(item.body)}"
    yield from (f"assume {written(claim.term)}" for claim in statement.hypotheses if claim.term is not TRUE)
    yield f"show {written(statement.conclusion.term)}"
