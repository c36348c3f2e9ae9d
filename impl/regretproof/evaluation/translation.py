"""Translates a term for Z3, where some values are known and the others are unknowns.

What Z3 cannot express becomes a new unknown, with some true facts about it. So a formula that Z3 finds valid
is true, and a model is only a suggestion. A fact must restrict new unknowns only, also where a term is
undefined: otherwise it hides values of the quantified variable.
"""

import weakref
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import z3
from flint import arb

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.convex.cells import nearest_by_formula
from regretproof.evaluation.convex.expansion import body_of, form_of
from regretproof.evaluation.convex.forms import polynomial_gradient
from regretproof.evaluation.convex.regions import cells_of
from regretproof.evaluation.linear.rules import FORMULAS, by_entries
from regretproof.evaluation.linear.tensors import Matrix, Vector, combined, paired
from regretproof.evaluation.numbers import ball, midpoint
from regretproof.evaluation.outcomes import TooLong, Undefined
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import (
    as_lambdas,
    conditions_on_arguments,
    equation_at,
    limits,
    loop_of,
    loose_indices,
    meaning_of,
    meaning_on_arguments,
    without_root,
)
from regretproof.evaluation.unknowns import Expression, Unknowns, is_unknown, real
from regretproof.evaluation.values import Generic, Table, Value
from regretproof.evaluation.walk import RIGOROUS, Walk
from regretproof.logic import axioms
from regretproof.logic.definedness import conditions
from regretproof.logic.notation import written_out
from regretproof.logic.operators import NEUTRAL, OPERATORS, Over, UnknownOperator
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.substitution import function_of, replace, substitute, transform
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    HISTORY,
    INT,
    NAT,
    PARAMETER,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    make,
    subterms,
    term_cache,
)

_STEP_COST = 40  # beside a step of plain evaluation
_MAX_ORDERED = 8  # uses of one function that are told how they compare
_BY_DEFINITION = ("total", "mean", "bounded_entries", "argmin", "subgradient")
_MAX_FACTORS = 12  # of a power that is multiplied out


class _Facts(NamedTuple):
    """Lambdas over the arguments and the value of one use of an operator, and over those of two uses."""

    of_one: list[Term]
    of_two: list[Term]


@term_cache
def _facts(op: str) -> _Facts:
    if all(use.op != op for use in axioms.KNOWN_OF) and OPERATORS[op].ball is None:
        raise TooLong(f"no axiom speaks of {op}")
    facts = _Facts([], [])
    for use, claims in axioms.KNOWN_OF.items():
        for claim in claims if use.op == op else ():
            uses = dict.fromkeys([use, *(part for part in subterms(claim) if part.op == op)])
            values = {each: Symbol(f"#value{place}", each.sort)() for place, each in enumerate(uses)}
            variables = [part.data for each in uses for part in (*each.args, values[each])]
            lambdas = facts.of_one if len(uses) == 1 else facts.of_two
            lambdas.append(function_of(variables, replace(claim, values)))
    return facts


@term_cache
def _range_facts(binder: Term) -> list[Term]:
    """What is known of a binder over a range. Each is under a variable for its value, and the scope's."""
    outer: dict[int, Symbol] = {}

    def named(node: Term, depth: int) -> Term | None:
        if node.op != "bound" or node.loose <= depth:
            return node if node.loose <= depth else None
        index = node.data[0] - depth
        return outer.setdefault(index, Symbol(f"#outer{index}", node.sort))()

    closed, value = transform(binder, named), Symbol("#value", binder.sort)
    variables = [outer.get(index, Symbol(f"#outer{index}", INT)) for index in reversed(range(binder.loose))]
    facts = []
    for use, claims in axioms.KNOWN_OF.items():
        for claim in claims if use.op == binder.op else ():
            (low, high), (f,) = use.args[:2], use.args[-1].symbols
            parts = {low.data: closed.args[0], high.data: closed.args[1], f: closed.args[-1]}
            facts.append(function_of([*variables, value], substitute(replace(claim, {use: value()}), parts)))
    return facts


class Translation:
    """`needs` gathers the conditions for all that was translated to be defined."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.context = walk, z3.Context()
        self.facts: list[Expression] = []
        self.needs: list[Expression] = []
        self.has_balls = self.is_discrete = False
        self._indices: list[Expression] = []  # at which the bodies of loops are compared, outermost first
        self._depth = 0  # of the loops that are being compared
        self._adds_facts = True
        self._named: dict[object, Expression] = {}
        self._calls: dict[object, tuple[Value, list[Expression]]] = {}
        self._uses: dict[str, list[tuple[Expression, ...]]] = {}  # the arguments, then the value
        # A context takes megabytes that the collector does not count, so no cycle may keep it alive.
        own = weakref.proxy(self)
        self.numbers = Unknowns(
            walk.numbers, lambda x: own.lift(x), lambda x: own.opaque(make("sqrt", ZERO), (x,))
        )

    @property
    def dim(self) -> int:
        return self.walk.dim

    def charge(self, operations: int) -> None:
        self.walk.spend(_STEP_COST * operations)

    def by_entries(self, sort: Sort, entry_at: Callable[..., Value]) -> Value:
        self.charge(self.dim if sort is VEC else self.dim**2)
        return by_entries(sort, lambda: range(self.dim), entry_at)

    def equal(self, a: Value, b: Value) -> Expression:
        pairs = paired(a, b) if isinstance(a, Vector | Matrix) else [(a, b)]
        return self.all([self.lift(x) == self.lift(y) for x, y in pairs])

    def _either(self, condition: Expression, a: Value, b: Value) -> Expression:
        if isinstance(a, Vector | Matrix):
            return combined(partial(self._either, condition), a, b)
        return z3.If(condition, self.lift(a), self.lift(b))

    def fresh(self, sort: Sort) -> Expression:
        if sort in ARRAYS:
            return self.by_entries(sort, lambda *_: self.fresh(REAL))
        integers = z3.IntSort(self.context)
        sorts = {
            BOOL: z3.BoolSort(self.context),
            REAL: z3.RealSort(self.context),
            HISTORY: z3.SeqSort(integers),
        }
        unknown = z3.FreshConst(sorts.get(sort, integers))
        self.is_discrete |= sort not in (REAL, BOOL)
        if sort is NAT:
            self.facts.append(unknown >= 0)
        return unknown

    def lift(self, value: Value) -> Expression:
        """A vector or a matrix stays one, of known and unknown entries."""
        if isinstance(value, z3.ExprRef | Vector | Matrix):
            return value
        if value is None or isinstance(value, bool):
            return self.fresh(BOOL) if value is None else z3.BoolVal(value, self.context)
        if isinstance(value, int | Fraction):
            if max(abs(value.numerator), value.denominator).bit_length() > 10_000:
                raise TooLong("a number is too large for Z3")
            return (z3.IntVal if isinstance(value, int) else z3.RealVal)(str(value), self.context)
        if isinstance(value, tuple):
            empty = z3.Empty(z3.SeqSort(z3.IntSort(self.context)))
            return reduce(z3.Concat, [z3.Unit(self.lift(label)) for label in value], empty)
        if isinstance(value, ClosedForm):
            return z3.Sum(
                [
                    self.lift(c) * self._irrational(ClosedForm({p: Fraction(1)}))
                    for p, c in value.terms.items()
                ]
            )
        self.has_balls = True
        return self._enclosed(ball(value))

    def _enclosed(self, enclosure: arb) -> Expression:
        unknown, scale = self.fresh(REAL), Fraction(2) ** 40
        low, high = (midpoint(end) * scale // 1 for end in (enclosure.lower(), enclosure.upper()))
        self.facts += [unknown >= self.lift(low / scale), unknown <= self.lift((high + 1) / scale)]
        return unknown

    def _irrational(self, product: ClosedForm) -> Expression:
        if (rational := product.rational()) is not None:
            return self.lift(rational)
        if product not in self._named:
            unknown = self._named[product] = self._enclosed(product.ball())
            square = (product * product).rational()
            self.facts.append(unknown > 0 if square is None else unknown * unknown == self.lift(square))
        return self._named[product]

    def all(self, formulas: Sequence[Expression]) -> Expression:
        return z3.And(*formulas, self.context)

    def is_open(self, term: Term, scope: Scope) -> bool:
        return any(is_unknown(scope[index]) for index in loose_indices(term))

    def formula(self, term: Term, scope: Scope = ()) -> Expression:
        return self.lift(self.value(term, scope))

    def _under(self, condition: Expression, term: Term, scope: Scope) -> Expression:
        """A term that is reached only if the condition holds."""
        outer, self.needs = self.needs, []
        result = self.formula(term, scope)
        self.needs = [*outer, z3.Implies(condition, self.all(self.needs))] if self.needs else outer
        return result

    def _aside(self, term: Term, scope: Scope) -> Expression:
        """A term that the question does not reach, so that it may be undefined."""
        outer, self.needs = self.needs, []
        result, self.needs = self.formula(term, scope), outer
        return result

    def value(self, term: Term, scope: Scope) -> Value:
        """A plain value if the term has no unknown. A lambda's arguments are in the scope already."""
        while term.inputs:
            term = term.args[0]
        op, args = term.op, term.args
        if op == "bound":
            return scope[term.data[0]]
        if not self.is_open(term, scope):
            try:
                return self.walk.value(term, scope)
            except Undefined:
                self.needs.append(self.lift(False))
                return self.fresh(term.sort)
        self.walk.spend(_STEP_COST)
        if op == "apply":
            return self._application(term.data, tuple(self.value(arg, scope) for arg in args))
        if op in ("grad", "proj", "differentiable_at"):
            return self._at_point(term, scope)
        if op == "weighted_norm":  # its formula has a value for more matrices
            self.needs += [self.formula(claim, scope) for claim, _ in conditions(op, args)]
        if meaning := written_out(op, *args) or without_root(term):
            return self.value(meaning, scope)
        if OPERATORS[op].is_lazy:
            return self._lazy(term, scope)
        if any(arg.inputs for arg in args):
            return self._binder(term, scope)
        values = tuple(self.value(arg, scope) for arg in args)
        truths = [self.value(claim, values) for claim, _ in conditions_on_arguments(term)]
        self.needs += map(self.lift, truths)
        if op in FORMULAS:
            if any(truth is False for truth in truths):  # an entry outside range(dim)
                return self.fresh(term.sort)
            return FORMULAS[op](self, *values)
        if op == "eq" and args[0].sort in ARRAYS:
            return self.equal(*values)
        if op in ("pow", "ipow") and isinstance(values[1], int) and abs(values[1]) <= _MAX_FACTORS:
            product = self._joined("mul", [self.lift(values[0])] * abs(values[1]))
            return 1 / real(product) if op == "pow" and values[1] < 0 else product
        if OPERATORS[op].solver is None:
            if OPERATORS[op].defined_as:
                return self.value(meaning_on_arguments(term), values)
            if any(arg.sort in ARRAYS for arg in args):
                raise TooLong(f"Z3 has no form of {op}")
            return self.opaque(term, values)
        lifted = list(map(self.lift, values))
        return self._joined(op, lifted) if op in NEUTRAL else self._operation(op, *lifted)

    def _at_point(self, term: Term, scope: Scope) -> Value:
        """The gradient of a known quadratic, or the projection on a known box, ball or half-space."""
        (known, at), found = term.args, None
        point = self.value(at, scope)
        point = point if at.sort is VEC else [point]
        if not self.is_open(known, scope) and term.op == "proj":
            cells = cells_of(RIGOROUS, self.walk, known, scope)
            found = (
                nearest_by_formula(self, cells[0], point) if len(cells) == 1 and cells[0].is_closed else None
            )
        elif (
            not self.is_open(known, scope) and not (form := form_of(RIGOROUS, self.walk, known, scope)).kinks
        ):
            found = polynomial_gradient(self, form.terms, point)
        if found is None:
            raise TooLong(f"Z3 has no form of this {term.op}")
        return True if term.sort is BOOL else found if term.sort is VEC else found[0]

    def _lazy(self, term: Term, scope: Scope) -> Value:
        op, (first, *rest) = term.op, term.args
        if op not in ("and", "or", "implies", "ite"):
            raise UnknownOperator(op)
        head = self.value(first, scope)
        if op == "ite" and isinstance(head, bool):
            return self.value(rest[0] if head else rest[1], scope)
        if isinstance(head, bool) and head == (op == "or"):
            return op != "and"
        head = self.lift(head)
        if op == "ite":
            return self._either(
                head, self._under(head, rest[0], scope), self._under(z3.Not(head), rest[1], scope)
            )
        for part in rest:
            head = self._operation(op, head, self._under(z3.Not(head) if op == "or" else head, part, scope))
        return head

    def _operation(self, op: str, *args: Expression) -> Expression:
        row = OPERATORS[op]
        if row.solver is None:
            raise UnknownOperator(f"Z3 has no form of {op}")
        self.is_discrete |= row.result is INT
        if row.result in (REAL, INT):  # Z3 would divide integers with rounding, and cannot round them
            args = tuple(
                real(arg) if sort is REAL else arg for arg, sort in zip(args, row.arguments, strict=True)
            )
        return row.solver(z3, *args)

    def _joined(self, op: str, items: list[Expression]) -> Expression:
        return reduce(partial(self._operation, op), items) if items else self.lift(NEUTRAL.get(op, 0))

    def opaque(self, term: Term, values: tuple[Value, ...]) -> Expression:
        """An unknown for an operation that Z3 cannot express, with what the axioms say of it."""
        arguments = [z3.simplify(real(self.lift(value)), som=True, sort_sums=True) for value in values]
        uses = self._uses.setdefault(term.op, [])
        for *others, result in uses:
            if all(map(z3.eq, others, arguments)):
                return result
        result, facts = self.fresh(term.sort), _facts(term.op)
        inputs = [(fact, (*values, result)) for fact in facts.of_one]
        inputs += [(fact, (*values, result, *use)) for use in uses[-_MAX_ORDERED:] for fact in facts.of_two]
        uses.append((*arguments, result))
        work = self.walk.work  # the question does not pay for these few facts
        for fact, given in inputs:
            self.facts.append(self._aside(fact, given[::-1]))
            self.walk.work = work
        return result

    def _over_unknown_range(self, term: Term, low: Expression, high: Expression, scope: Scope) -> Expression:
        """One unknown for all loops whose ends and bodies are alike, with what the axioms say of it."""
        adds_facts, self._adds_facts = self._adds_facts, False  # those of nested loops would be too many
        if self._depth == len(self._indices):
            self._indices.append(self.fresh(INT))
        index = self._indices[self._depth]
        self._depth += 1
        parts = [
            z3.simplify(part) for part in (index, low, high, self._aside(term.args[-1], (index, *scope)))
        ]
        self._depth -= 1
        key = term.op, term.sort, *(part.get_id() for part in parts)
        if key not in self._named:
            result = self.fresh(term.sort)
            self._named[key] = result, parts
            for fact in _range_facts(term) if adds_facts else ():
                self.facts.append(self._aside(fact, (result, *scope[: term.loose])))
        self._adds_facts = adds_facts
        return self._named[key][0]

    def instances(self, quantifier: Term, scope: Scope) -> Iterable[Value]:
        """One unknown stands for an infinite range: a valid formula holds at the worst instance too."""
        lows, highs, paths = limits(quantifier)
        if not any(self.is_open(end, scope) for end in (*lows, *highs, *(paths or ()))):
            try:
                if (values := RIGOROUS.domain(quantifier)(self.walk, scope)) is not None:
                    return values
            except Undefined:
                self.needs.append(self.lift(False))
        return [self.fresh(quantifier.args[0].inputs[0])]

    def _binder(self, term: Term, scope: Scope) -> Expression:
        binder, body = loop_of(term), term.args[-1]
        if term.op in ("vector", "matrix"):
            return self.by_entries(term.sort, lambda *at: self.value(body_of(body), at + scope))
        if binder is None and term.op not in _BY_DEFINITION:
            raise TooLong(f"Z3 has no form of {term.op}")
        if binder is None:
            return self.value(meaning_of(term.op, *term.args), scope)
        for claim, _ in conditions(term.op, term.args):
            self.needs += [] if claim.op == "bounded" else [self.formula(claim, scope)]  # W is finite here
        plain = [self.value(arg, scope) for arg in term.args if not arg.inputs]
        match binder.over:
            case Over.SORT if binder.join == "and":
                return self.all(
                    [self.formula(body, (value, *scope)) for value in self.instances(term, scope)]
                )
            case Over.RANGE if binder.join:
                low, high = map(self.lift, plain)
                # Nothing is promised of a filter: the term may then be undefined.
                is_filtered = any(kept.args[0] is not TRUE for kept in term.args[2:-1])
                self.needs += [self.lift(False)] if is_filtered else []
                self.needs += [low < high] if binder.if_empty else []
                if any(map(is_unknown, plain)):
                    index = self.fresh(INT)
                    self._under(z3.And(low <= index, index < high), body, (index, *scope))
                    return (
                        self.fresh(term.sort)
                        if is_filtered
                        else self._over_unknown_range(term, low, high, scope)
                    )
                return self._joined(
                    binder.join, [self.formula(body, (i, *scope)) for i in self.walk.span(*plain)]
                )
            case Over.PRIOR:
                heights = [self.formula(body, (point, *scope)) for point in self.walk.points()]
                weighted = [
                    self.lift(w) * height for w, height in zip(self.walk.weights(), heights, strict=True)
                ]
                return self._joined(binder.join, weighted) if binder.join else self.lift(True)
            case Over.PATHS | Over.PREFIXES:
                label, history = self.fresh(NAT), self.fresh(HISTORY)
                self._under(label < self.lift(plain[0]), term.args[0], (label, history, *scope))
                if binder.over is Over.PATHS:
                    self.value(body, (history, *scope))
                return self.fresh(term.sort)
        raise UnknownOperator(term.op)

    def _application(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        for sort, arg in zip(symbol.domain, args, strict=True):
            if sort is NAT and (is_unknown(arg) or self.walk.relation("ge", arg, 0) is not True):
                self.needs.append(self.lift(arg) >= 0)
                if not is_unknown(arg):
                    return self.fresh(symbol.result)
        # The arguments are kept in the entry, because Z3 reuses the number of an expression that is gone.
        parts = [part for arg in args for part in (arg if isinstance(arg, Vector) else [arg])]
        lifted = [x if isinstance(x, Generic | Matrix) else z3.simplify(self.lift(x)) for x in parts]
        key = symbol, *(x if isinstance(x, Generic | Matrix) else x.get_id() for x in lifted)
        if key not in self._calls:
            outer, self.needs = self.needs, []
            self._named[key] = lifted
            result = self.call(symbol, args)
            self._calls[key], self.needs = (result, self.needs), outer
        result, needs = self._calls[key]
        self.needs += [self.all(needs)] if needs else []
        return result

    def call(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        definition = self.walk.statement.defined.get(symbol)
        if symbol in self.walk.values or definition is None:
            result = self._given(self.walk.values.get(symbol), symbol, args)
        elif isinstance(definition, Definition):
            result = self.value(as_lambdas(definition)[0], args[::-1])
        elif is_unknown(args[definition.position]):
            return self.at_unknown_step(definition, args)
        else:
            function, inputs = equation_at(definition, args)
            result = self.value(function, inputs[::-1])
        if symbol.result is NAT:
            self.needs.append(self.lift(result) >= 0)
        return result

    def at_unknown_step(self, recursion: Recursion, args: tuple[Value, ...]) -> Expression:
        raise TooLong("a recursion at an unknown step")

    def _given(self, given: Value, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        if isinstance(given, list) and args and symbol.domain[-len(args)].carrier in (INT, PARAMETER):
            items = [self.lift(self._given(item, symbol, args[1:])) for item in given]
            result = items[-1]
            for place in reversed(range(len(items) - 1)):
                self.walk.spend(_STEP_COST)
                result = self._either(self.lift(args[0]) <= place, items[place], result)
            return result
        if isinstance(given, Table):
            result = self.lift(self._given(given.default, symbol, ()))
            for key, entry in given.entries.items():
                self.walk.spend(_STEP_COST)
                matches = [self.lift(a) == self.lift(b) for a, b in zip(args, key, strict=True)]
                result = self._either(self.all(matches), self.lift(self._given(entry, symbol, ())), result)
            return result
        if isinstance(given, Term):
            return self.value(given, args[: len(given.inputs)][::-1])
        if given is None or (callable(given) and any(map(is_unknown, args))):
            raise TooLong(f"{symbol.name} cannot be read at every argument")
        return self.walk.read(given, symbol, args)
