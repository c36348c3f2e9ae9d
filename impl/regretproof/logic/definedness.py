"""What must hold for every term of a formula to have a value."""

from collections.abc import Iterable, Iterator

from regretproof.logic.statements import Definition, Recursion, Statement, for_every
from regretproof.logic.substitution import call, forall, substitute
from regretproof.logic.terms import (
    HISTORY,
    INT,
    NAT,
    NIL,
    ZERO,
    Sort,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    in_range,
    le,
    lt,
    make,
    negation,
    nonzero,
)

# The recursions whose equations are being read. A call of one of them is there either an earlier value,
# which is defined by induction, or part of an argument, whose obligations are already listed.
_Unfolding = frozenset[Symbol]


def _is_natural(term: Term) -> bool:
    """Whether the sorts alone show that the term is not negative. It spares many trivial obligations."""
    if term.op in ("add", "mul"):
        return all(map(_is_natural, term.args))
    return bool(term.data >= 0 if term.op == "number" else term.op == "apply" and term.data.result is NAT)


def _not_negative(*terms: Term) -> list[Term]:
    return [le(ZERO, term) for term in terms if not _is_natural(term)]


def _variable_sort(binder: Term) -> Sort:
    """NAT if `all` first tests that its variable is at least some fixed natural, else the variable's sort."""
    (function,) = binder.args
    if binder.op == "forall" and function.args[0].op == "implies":
        guard = function.args[0].args[0]
        first = guard.args[0] if guard.op == "and" and guard.args else guard
        if first.op == "le" and first.args[1] is make("bound", data=(0, INT)):
            low = first.args[0]
            if not low.loose and _is_natural(low):
                return NAT
    return function.inputs[0]


def _reached(term: Term, history: Term) -> tuple[Term, list[Term]]:
    """The length at which an `expect` or `possible` ends, and what is known of a history that it visits."""
    visited = make("possible", *term.args[:2], history)  # a branch of weight 0 is never entered
    if term.op == "possible":
        return make("len", term.args[2]), [visited]
    steps, start = term.args[2:4]
    return (steps, [visited]) if start is NIL else (make("len", start) + steps, [])


def _own_conditions(term: Term) -> list[Term]:
    """What the operation itself asks of arguments that have values."""
    match term.op, term.args:
        case "div" | "floordiv" | "mod", (_, divisor):
            return [] if divisor.op == "number" and divisor.data else [nonzero(divisor)]
        case "ln" | "log2", (x,):
            return [lt(ZERO, x)]
        case ("sqrt", (x,)) | ("ipow" | "ext", (_, x)) | ("expect", (_, _, x, _, _)):
            return _not_negative(x)
        case "pow", (base, exponent) if exponent.sort is INT:
            return [make("or", sign, nonzero(base)) for sign in _not_negative(exponent)]
        case "pow", (base, exponent):
            return [le(ZERO, base), make("or", le(ZERO, exponent), lt(ZERO, base))]
        case "at", (history, index):
            return [in_range(index, ZERO, make("len", history))]
        case "take", (history, index):
            return [le(ZERO, index), le(index, make("len", history))]
        case "integral", (integrand,):
            return [make("bounded", integrand)]
        case "apply", arguments:
            return _not_negative(
                *(x for x, sort in zip(arguments, term.data.domain, strict=True) if sort is NAT)
            )
    return []


class Definedness:
    """The obligations of formulas over one statement's symbols. Evaluation is lazy and runs left to right."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._known: dict[tuple[Term, int, _Unfolding], list[Term]] = {}

    def obligations(self, formula: Term) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(map(self.statement.meaning, self._of(formula, 0, frozenset()))))

    def _of(self, term: Term, depth: int, unfolding: _Unfolding) -> list[Term]:
        """`depth` variables are open."""
        key = term, depth, unfolding
        if key not in self._known:
            self._known[key] = list(dict.fromkeys(self._find(term, depth, unfolding)))
        return self._known[key]

    def _find(self, term: Term, depth: int, unfolding: _Unfolding) -> Iterator[Term]:
        def given(conditions: Iterable[Term], part: Term) -> list[Term]:
            guard = tuple(conditions)
            return [implies(conjunction(*guard), o) if guard else o for o in self._of(part, depth, unfolding)]

        def inside(variables: list[Symbol], guard: Term, part: Term) -> list[Term]:
            return [forall(variables, implies(guard, o)) for o in self._of(part, depth + 2, unfolding)]

        def local(sort: Sort, offset: int = 0) -> Symbol:
            return Symbol(f"#open{depth + offset}", sort)

        op, args = term.op, term.args
        if op in ("and", "or", "implies"):
            for place, arg in enumerate(args):
                yield from given(map(negation, args[:place]) if op == "or" else args[:place], arg)
            return
        if op == "ite":
            yield from given((), args[0]) + given(args[:1], args[1]) + given([negation(args[0])], args[2])
            return
        for arg in args:
            yield from () if arg.inputs else given((), arg)
        yield from _own_conditions(term)
        if op in ("sum", "prod", "least", "greatest"):
            i = local(NAT if _is_natural(args[0]) else INT)
            member = in_range(i(), *args[:2])
            if op in ("least", "greatest"):
                yield from inside([i], member, call(args[2], i()))
                member = conjunction(member, call(args[2], i()))
                yield negation(forall([i], negation(member)))
            yield from inside([i], member, call(args[-1], i()))
        elif op in ("expect", "possible"):
            h, y = local(HISTORY), local(NAT, 1)
            end, reached = _reached(term, h())
            earlier = conjunction(lt(make("len", h()), end), *reached, in_range(y(), ZERO, args[1]))
            yield from inside([h, y], earlier, call(args[0], h(), y()))
            if op == "expect":
                yield from inside([h], conjunction(eq(make("len", h()), end), *reached), call(args[4], h()))
        elif args and args[0].inputs:
            x = local(_variable_sort(term))
            yield from (forall([x], o) for o in self._of(call(args[0], x()), depth + 1, unfolding))
        elif op == "apply" and term.data not in unfolding:
            match self.statement.defined.get(term.data):
                case Definition(_, parameters, body):
                    yield from given((), substitute(body, dict(zip(parameters, args, strict=True))))
                case Recursion() as recursion:
                    yield from self._recursion(recursion, args, depth, unfolding | {term.data})

    def _recursion(
        self, recursion: Recursion, arguments: tuple[Term, ...], depth: int, unfolding: _Unfolding
    ) -> Iterator[Term]:
        """Every earlier value is defined. An argument that no call changes need not be varied."""
        values: dict[Symbol, Term] = {}
        varied: list[Symbol] = []
        for place, parameter in enumerate((*recursion.parameters, *filter(None, [recursion.label]))):
            is_carried = place != recursion.position and parameter != recursion.label
            if is_carried and all(inner.args[place] is parameter() for inner in recursion.calls):
                values[parameter] = arguments[place]
            else:
                varied.append(Symbol(f"#open{depth + place}", parameter.result))
                values[parameter] = varied[-1]()
        counter, end = values[recursion.parameters[recursion.position]], arguments[recursion.position]
        is_earlier = lt(counter, end) if counter.sort is INT else lt(make("len", counter), make("len", end))
        for value, is_step in ((recursion.base, False), (recursion.step, True)):
            value = substitute(value, values)
            of_sort = [le(ZERO, value)] if recursion.symbol.result is NAT else []
            for o in self._of(value, depth + len(values), unfolding) + of_sort:
                o = implies(is_earlier, o) if is_step else o
                yield for_every(tuple(variable for variable in varied if variable in o.symbols), o)
