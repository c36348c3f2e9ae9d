"""What must hold for every term of a formula to have a value."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from regretproof.logic.binders import Range, binder_of, binding
from regretproof.logic.building import BUILDER
from regretproof.logic.operators import OPERATORS, Over, UnknownOperator
from regretproof.logic.statements import Definition, Recursion, Statement, for_every
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import (
    DIM,
    HISTORY,
    INT,
    NAT,
    NIL,
    PARAMETER,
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
    lt,
    make,
    negation,
)

# The recursions whose equations are being read. A call of one of them is there either an earlier value,
# which is defined by induction, or part of an argument, whose obligations are already listed.
_Unfolding = frozenset[Symbol]


def _is_natural(term: Term) -> bool:
    """Whether the sorts alone show that the term is not negative. It spares many trivial obligations."""
    if term.op in ("add", "mul"):
        return all(map(_is_natural, term.args))
    if term.op in ("dim", "factorial", "binomial"):
        return True
    return bool(term.data >= 0 if term.op == "number" else term.op == "apply" and term.data.result is NAT)


def _is_wholeness(claim: Term) -> bool:
    return claim.op == "eq" and claim.args[0].op == "floor" and claim.args[0].args[0] is claim.args[1]


def _is_evident(claim: Term) -> bool:
    """Whether sorts and numerals alone show the claim."""
    match claim.op, claim.args:
        case "or", parts:
            return any(map(_is_evident, parts))
        case "le", (low, term) if low is ZERO:
            return _is_natural(term)
        case "lt", (low, term) if low is ZERO:
            return term.op == "number" and term.data > 0
        case "not", (inner,) if inner.op == "eq" and inner.args[1] is ZERO:
            return inner.args[0].op == "number" and inner.args[0] is not ZERO
    return _is_wholeness(claim) and claim.args[1].sort is INT


def conditions(op: str, args: Sequence[Term]) -> list[tuple[Term, str]]:
    """The operator has a value at these arguments exactly if all the claims hold. Each has its `failure`."""
    claims = [(condition.holds(BUILDER, *args), condition.failure) for condition in OPERATORS[op].conditions]
    return [(claim, failure) for claim, failure in claims if not _is_evident(claim)]


def _own_obligations(term: Term) -> list[Term]:
    """What the operation itself asks of arguments that have values."""
    if term.op == "apply":
        naturals = (arg for arg, sort in zip(term.args, term.data.domain, strict=True) if sort is NAT)
        return [le(ZERO, arg) for arg in naturals if not _is_natural(arg)]
    # A proof is not offered the way out that a real number happens to be whole.
    return [
        claim.args[0] if claim.op == "or" and _is_wholeness(claim.args[-1]) else claim
        for claim, _ in conditions(term.op, term.args)
    ]


def reached_if(term: Term, place: int) -> tuple[Term, ...]:
    """The conditions under which a lazy operator evaluates the argument at this place."""
    earlier = term.args[:place]
    match term.op:
        case "and" | "implies":
            return earlier
        case "or":
            return tuple(map(negation, earlier))
        case "ite":
            return earlier if place < 2 else (negation(earlier[0]),)
    raise UnknownOperator(term.op)


def _variable_sort(binder: Term) -> Sort:
    """NAT if the variable starts at some natural, else the variable's sort."""
    variable, domain, _, _ = binding(binder)
    return NAT if isinstance(domain, Range) and _is_natural(domain.low) else variable.sort


def _every(variables: Sequence[Symbol], claim: Term) -> Term:
    """`all`, with the names of the variables kept for messages."""
    for variable in reversed(variables):
        claim = make("forall", function_of([variable], claim, named=True))
    return claim


def _reached(term: Term, history: Term) -> tuple[Term, list[Term]]:
    """The length at which an `expect` or `possible` ends, and what is known of a history that it visits."""
    visited = make("possible", *term.args[:2], history)  # a branch of weight 0 is never entered
    if term.op == "possible":
        return make("len", term.args[2]), [visited]
    steps, start = term.args[2:4]
    return (steps, [visited]) if start is NIL else (make("len", start) + steps, [])


def _region(term: Term, points: Sequence[Term]) -> Term:
    """That the binder gives these values to its variables."""
    first, ends = points[0], [arg for arg in term.args if not arg.inputs]
    match binder_of(term).over:
        case Over.ENTRIES:
            return conjunction(*(in_range(point, ZERO, DIM) for point in points))
        case Over.MEMBERS:
            return in_range(first, *ends)
        case Over.INTERVAL:
            return BUILDER.between(first, *ends) if ends[1:] else le(ends[0], first)
        case Over.NATURALS:
            return le(ZERO, first)
    raise UnknownOperator(term.op)


class Definedness:
    """The obligations of formulas over one statement's symbols. Evaluation is lazy and runs left to right."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._known: dict[tuple[Term, int, _Unfolding], list[Term]] = {}

    def obligations(self, formula: Term) -> tuple[Term, ...]:
        return tuple(self.as_written(formula))

    def as_written(self, formula: Term) -> dict[Term, Term]:
        """Each obligation, with the same in the formula's own names and notation."""
        return {self.statement.meaning(claim): claim for claim in self._of(formula, 0, frozenset())}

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

        op, args = term.op, term.args
        if op == "number":
            return
        if op != "apply" and OPERATORS[op].is_lazy:
            for place, arg in enumerate(args):
                yield from given(reached_if(term, place), arg)
            return
        for arg in args:
            yield from () if arg.inputs else given((), arg)
        yield from _own_obligations(term)
        if any(arg.inputs for arg in args):
            inner = self._binder if OPERATORS[op].binder else self._by_formula
            yield from inner(term, depth, unfolding)
        elif op == "apply" and term.data not in unfolding:
            match self.statement.defined.get(term.data):
                case Definition(_, parameters, body):
                    yield from given((), substitute(body, dict(zip(parameters, args, strict=True))))
                case Recursion() as recursion:
                    yield from self._recursion(recursion, args, depth, unfolding | {term.data})

    def _by_formula(self, term: Term, depth: int, unfolding: _Unfolding) -> Iterator[Term]:
        """The formula that the operator stands for is defined, whatever the operator's own value is."""
        row = OPERATORS[term.op]
        if formula := row.means or row.defined_as:
            yield from self._of(formula(BUILDER, *term.args), depth, unfolding)
        elif row.such_that:
            value = Symbol(f"value#open{depth}", term.sort)
            for o in self._of(row.such_that(BUILDER, value(), *term.args), depth + 1, unfolding):
                yield _every([value], o) if value in o.symbols else o
        else:
            raise UnknownOperator(f"{term.op} has no rule for its variable")

    def _binder(self, term: Term, depth: int, unfolding: _Unfolding) -> Iterator[Term]:
        """The lambdas are defined at all the values that the binder gives them."""

        def inside(variables: list[Symbol], guard: Term, part: Term) -> list[Term]:
            return [_every(variables, implies(guard, o)) for o in self._of(part, depth + 3, unfolding)]

        def local(sort: Sort, offset: int = 0) -> Symbol:
            name = "" if offset or binder.over is Over.PREFIXES else function.data[1].partition("#")[0]
            return Symbol(f"{name}#open{depth + offset}", sort)

        binder, args = binder_of(term), term.args
        function = next(arg for arg in reversed(args) if arg.inputs)
        match binder.over:
            case Over.RANGE:
                i = local(_variable_sort(term))
                member = in_range(i(), *args[:2])
                for kept in args[2:-1]:
                    yield from inside([i], member, call(kept, i()))
                    member = conjunction(member, call(kept, i()))
                if binder.if_empty:
                    yield negation(_every([i], negation(member)))
                yield from inside([i], member, call(args[-1], i()))
            case Over.PATHS | Over.PREFIXES:
                h, y = local(HISTORY), local(NAT, 1)
                end, reached = _reached(term, h())
                earlier = conjunction(lt(make("len", h()), end), *reached, in_range(y(), ZERO, args[1]))
                yield from inside([h, y], earlier, call(args[0], h(), y()))
                if binder.over is Over.PATHS:
                    yield from inside(
                        [h], conjunction(eq(make("len", h()), end), *reached), call(args[4], h())
                    )
            case Over.SORT | Over.PRIOR | Over.OUTCOMES:
                x = local(_variable_sort(term) if binder.over is Over.SORT else PARAMETER)
                yield from (_every([x], o) for o in self._of(call(function, x()), depth + 1, unfolding))
            case Over.ENTRIES | Over.MEMBERS | Over.INTERVAL | Over.NATURALS:
                sorts = (NAT if binder.over is Over.NATURALS else sort for sort in function.inputs)
                variables = [local(sort, offset) for offset, sort in enumerate(sorts)]
                points = [variable() for variable in variables]
                yield from inside(variables, _region(term, points), call(function, *points))
            case Over.NEAR:
                y, radius = local(function.inputs[0]), Symbol(f"delta#open{depth + 1}", REAL)
                for o in inside([y], lt(BUILDER.length(y() - args[1]), radius()), call(function, y())):
                    yield negation(_every([radius], negation(conjunction(lt(ZERO, radius()), o))))
            case _:
                assert_never(binder.over)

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
