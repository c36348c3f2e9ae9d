"""Prints a term. Brackets, signs, chains and bound variables are decided here; a notation spells them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise

from regretproof.language.clauses import (
    Clause,
    Row,
    as_written,
    row_at,
    variable_for,
    written_arguments,
)
from regretproof.language.clauses import display_name as display_name
from regretproof.language.def_uses import HOLE, is_after, template
from regretproof.language.randomness import OUTCOME, hides_outcome
from regretproof.language.vocabulary import has_optional_set
from regretproof.logic.binders import Range
from regretproof.logic.operators import CALL, GENERATOR, INFIX, NEUTRAL, OPERATORS, UnknownOperator
from regretproof.logic.substitution import call
from regretproof.logic.terms import ARRAYS, BOOL, INT, PARAMETER, TRUE, VEC, Symbol, Term, make, number

# How tightly a form holds together, the loosest first.
LOOSEST, IMPLIES, OR, AND, NOT, RELATION, SUM, BIG_OPERATOR, PRODUCT, SIGN, POWER, ATOM = range(12)
Ranked = tuple[str, int]
_RANKS = {
    "implies": IMPLIES, "or": OR, "and": AND, "add": SUM, "sub": SUM, "minus": SUM,
    **dict.fromkeys(("lt", "le", "gt", "ge", "eq", "ne"), RELATION),
    **dict.fromkeys(("matrix_lt", "matrix_le", "matrix_gt", "matrix_ge"), RELATION),
    **dict.fromkeys(("mul", "div", "floordiv", "mod", "scale", "times", "over", "matvec", "matmul"), PRODUCT),
}  # fmt: skip
_MEANS = ("integral", "mean", "probability", "variance")
_GIVEN_MEANS = ("given", "given_mean", "given_probability", "given_variance")
_ALSO_WITH_FOR = ("integral", "mean", "bounded", "bounded_entries", "forall")


def random_variable(function: Term) -> Term:
    """A function on W as a random term, if it was written as one."""
    return call(function, OUTCOME()) if hides_outcome(function) else function


def split_indices(row: Row) -> tuple[Sequence[Term], Sequence[Term]]:
    """The arguments that are printed as indices, and the others."""
    sorts = [sort.carrier for sort in row.symbol.domain[: len(row.arguments)]]
    count = next((place for place, sort in enumerate(sorts) if sort is not INT), len(sorts))
    count = count if count == len(sorts) or ARRAYS & {row.symbol.result, *sorts} else 0
    return row.arguments[:count], row.arguments[count:]


def opposite(term: Term) -> Term | None:
    """x, for a negative numeral or a product with one in front, which reads as -x."""
    if term.op == "number" and term.data < 0:
        return -term
    if (
        term.op in ("mul", "scale")
        and term.args[1:]
        and term.args[0].op == "number"
        and term.args[0].data < 0
    ):
        factors = term.args[1:] if term.args[0] is number(-1) else (-term.args[0], *term.args[1:])
        return factors[0] if len(factors) == 1 else make(term.op, *factors)
    return None


def _is_chain(parts: Sequence[Term]) -> bool:
    """Whether the comparisons read as one, as in `0 <= k < N`."""
    ops = {part.op.removeprefix("matrix_") for part in parts}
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
    def application(self, row: Row) -> str: ...

    @abstractmethod
    def membership(self, member: str, members: str, is_denied: bool) -> str: ...

    @abstractmethod
    def mean(self, op: str, variable: Term, time: Term | None) -> str:
        """`E`, `P` or `Var`."""

    @abstractmethod
    def def_use(self, written: str, arguments: Sequence[Term]) -> str:
        """`written` has a hole for each argument."""

    @abstractmethod
    def function(self, variables: Sequence[Term], body: Term) -> Ranked: ...

    @abstractmethod
    def binder(self, op: str, parts: Clause) -> Ranked: ...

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
                holes = {int(hole[1]) for hole in HOLE.finditer(written)}
                others = (arg for place, arg in enumerate(args) if place not in holes)
                outcome = next((arg for arg in others if arg.sort is PARAMETER), OUTCOME())
                return self._at(self.def_use(written, args), outcome), ATOM
            case "apply":
                return self._member(term) or (self.application(Row(term.data, written_arguments(term))), ATOM)
            case "not" if found := self._member(args[0], is_denied=True):
                return found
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
            case "add" | "plus":
                return " ".join([self.within(args[0], SUM), *map(self._summand, args[1:])]), SUM
        return self._of_variables(term) or self.own_form(term) or self._by_row(term)

    def _at(self, text: str, outcome: Term) -> str:
        return text if outcome is OUTCOME() else text + self.bracketed(self.show(outcome))

    def _member(self, term: Term, is_denied: bool = False) -> Ranked | None:
        """`x in K`, for a set of vectors."""
        if term.op != "apply" or term.sort is not BOOL or template(term.data):
            return None
        args = written_arguments(term)
        if not args or args[-1].sort is not VEC:
            return None
        members = self.application(Row(term.data, args[:-1]))
        return self.membership(self.within(args[-1], SUM), members, is_denied), RELATION

    def _of_variables(self, term: Term) -> Ranked | None:
        """The forms that take a random variable as a whole."""
        op, args = term.op, term.args
        if op in _ALSO_WITH_FOR and not hides_outcome(args[0]):
            return self.binder(op, as_written(term))
        if op in _MEANS:
            return self.mean(op, random_variable(args[0]), None), ATOM
        if op in _GIVEN_MEANS:
            return self._at(self.mean(op, random_variable(args[2]), args[0]), args[1]), ATOM
        if op in (*_ALSO_WITH_FOR, "always", "independent_list"):
            return self.call("always" if op == "forall" else op, list(map(random_variable, args))), ATOM
        if op == "known":
            return self.call(op, [random_variable(args[1]), args[0]]), ATOM
        if op == "independent_family":
            index = variable_for(args[2], term)
            return self.binder(op, Clause(index, Range(*args[:2]), (), random_variable(call(args[2], index))))
        return None

    def _by_row(self, term: Term) -> Ranked:
        form = OPERATORS[term.op].notation.form if term.op in OPERATORS else None
        if form is INFIX:
            return self.infix(term)
        if form is GENERATOR:
            return self.binder(term.op, as_written(term))
        if form is CALL or term.op in ("possible", "shown", "independent", "zero_vector", "zero_matrix"):
            is_everywhere = has_optional_set(OPERATORS[term.op]) and term.args[-1].args[0] is TRUE
            args = term.args[:-1] if is_everywhere else term.args
            return self.call(term.op, args) if args else self.sign(term.op), ATOM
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
        is_unnamed = not term.data[1].partition("#")[0]
        while (term := random_variable(term)).op == "lambda":
            variables.append(variable_for(term, *variables))
            term = call(term, variables[-1])
        if (row := row_at(term, *variables)) and (is_unnamed or not row.arguments):
            return self.application(row), ATOM
        return self.function(variables, term) if variables else self.ranked(term)
