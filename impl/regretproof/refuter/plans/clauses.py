"""Splits hypotheses into clauses, and turns a clause into rules for the values of one symbol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from regretproof.evaluation.shapes import conjuncts, is_endless, limits
from regretproof.logic.substitution import call, forall, function_of, replace, substitute
from regretproof.logic.terms import (
    ARRAYS,
    FALSE,
    INT,
    NAT,
    ONE,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    le,
    make,
    negation,
    number,
    term_cache,
)
from regretproof.refuter.plans.isolation import Isolation, Solution


class Variable(NamedTuple):
    symbol: Symbol
    ends: tuple[Term, Term] | None
    is_endless: bool


class Clause(NamedTuple):
    """For all values of the variables that meet the guards, the atom holds."""

    variables: tuple[Variable, ...]
    guards: tuple[Term, ...]
    atom: Term

    @property
    def endless(self) -> set[Symbol]:
        return {variable.symbol for variable in self.variables if variable.is_endless}

    def substituted(self, values: Mapping[Symbol, Term]) -> "Clause":
        atom, *guards = (substitute(term, values) for term in (self.atom, *self.guards))
        return Clause(tuple(v for v in self.variables if v.symbol not in values), tuple(guards), atom)


@dataclass(frozen=True, eq=False)
class Rule:
    """Where `guard` holds, a symbol's value stands in the relation `op` to `bound`. Both are lambdas over its
    arguments. With the op "check", `bound` also takes the value, and says whether it will do."""

    op: str
    guard: Term
    bound: Term


def _variable(quantifier: Term, name: str) -> Variable:
    function = quantifier.args[0]
    symbol, ends = Symbol(name, function.inputs[0]), None
    if symbol.result is INT and not is_endless(quantifier):
        lows, highs, _ = limits(quantifier)
        ends = lows[-1], highs[-1]
    return Variable(symbol, ends, is_endless(quantifier))


def _either_sign(side: Term, size: Term, varied: set[Symbol]) -> Term | None:
    """For y[t]**2 == 1, that y[t] is 1 or -1: the sign is then chosen for each t."""
    is_square = side.op == "pow" and side.args[1] is number(2)
    if (size.op == "number" and size.data <= 0) or not (is_square or side.op == "abs"):
        return None
    # An unknown size is better solved for, unless many values share it.
    if size.symbols and (varied & size.symbols or not varied & side.symbols or side.args[0].op == "norm"):
        return None
    root = make("sqrt", size) if is_square and size is not ONE else size
    if side.args[0].op == "norm":
        return eq(side.args[0], root)
    return make("or", eq(side.args[0], root), eq(side.args[0], -root))


def clauses(clause: Clause, switches: list[Symbol]) -> Iterator[Clause]:
    """The atom is in the kernel's form. Each `or` adds to `switches` a symbol that picks one of its sides."""
    variables, guards, atom = clause
    varied = {variable.symbol for variable in variables if not variable.is_endless}

    def within(claim: Term, *conditions: Term) -> Iterator[Clause]:
        return clauses(Clause(variables, (*guards, *conditions), claim), switches)

    match atom.op, atom.args:
        case "and", parts:
            for part in parts:
                yield from within(part)
        case "implies", (condition, claim):
            yield from within(claim, *conjuncts(condition))
        case "ite", (condition, then, otherwise):
            yield from within(then, condition)
            yield from within(otherwise, negation(condition))
        case "or", (_, _, *_):
            inputs = [v.symbol for v in variables if v.symbol in atom.symbols and not v.is_endless]
            switches.append(Symbol(f"#switch{len(switches)}", INT, tuple(v.result for v in inputs)))
            side = make("mod", switches[-1](*(v() for v in inputs)), number(len(atom.args)))
            for place, part in enumerate(atom.args):
                yield from within(part, eq(side, number(place)))
        case "forall", (function,):
            variable = _variable(atom, f"#{len(variables)}")
            yield from clauses(
                Clause((*variables, variable), guards, call(function, variable.symbol())), switches
            )
        case "not", (inner,) if inner.op in ("lt", "le"):
            yield from within(make("le" if inner.op == "lt" else "lt", *inner.args[::-1]))
        case "not", (inner,) if inner.op == "apply":
            yield from within(eq(inner, FALSE))
        case "eq", (left, right) if signs := _either_sign(left, right, varied) or _either_sign(
            right, left, varied
        ):
            yield from within(signs)
        case "apply", _:
            yield from within(eq(atom, TRUE))
        case _:
            yield clause


def _matched(clause: Clause, target: Term) -> tuple[list[Symbol], dict[Symbol, Term], list[Term]]:
    """Parameters for the target, the clause's variables in terms of them, and what else must match."""
    parameters = [Symbol(f"#argument{place}", sort.carrier) for place, sort in enumerate(target.data.domain)]
    free = {variable.symbol for variable in clause.variables}
    solved: dict[Symbol, Term] = {}
    equations = []
    for parameter, written in zip(parameters, target.args, strict=True):
        argument = substitute(written, solved)
        unknowns = list(free & argument.symbols)
        equation = eq(argument, parameter())
        solutions = Isolation(unknowns[0], False, False).of(equation) if len(unknowns) == 1 else []
        if len(solutions) == 1 and unknowns[0].result.accepts(solutions[0].bound.sort):
            solved[unknowns[0]] = solutions[0].bound
        else:
            equations.append(equation)
    return parameters, solved, equations


def _rule(clause: Clause, target: Term, solution: Solution, value: Symbol) -> Rule | None:
    parameters, solved, equations = _matched(clause, target)
    loops = [variable for variable in clause.variables if variable.symbol not in solved]
    inner = {value, *(variable.symbol for variable in loops)}
    guards = [substitute(guard, solved) for guard in (*equations, *clause.guards, *solution.conditions)]
    signs = [le(ZERO, p()) for p, sort in zip(parameters, target.data.domain, strict=True) if sort is NAT]
    guards = [guard for guard in guards if guard not in signs]
    filters = conjunction(*(guard for guard in guards if inner & guard.symbols))
    outer = function_of(parameters, conjunction(*(guard for guard in guards if not inner & guard.symbols)))
    bound = substitute(solution.bound, solved)
    if solution.op == "check":
        check = forall([variable.symbol for variable in loops], implies(filters, bound))
        return Rule("check", outer, function_of([*parameters, value], check))
    for symbol, ends, _ in reversed(loops):
        if (ends is None and symbol.result not in (VEC, REAL)) or not REAL.accepts(bound.sort):
            return None
        kept, body = function_of([symbol], filters), function_of([symbol], bound)
        is_upper = solution.op in ("le", "lt")
        if ends is None:
            bound = make("inf" if is_upper else "sup", body, kept)
        else:
            bound = make(
                "least" if is_upper else "greatest", *(substitute(end, solved) for end in ends), kept, body
            )
        filters = TRUE
    return Rule(solution.op, outer, function_of(parameters, bound))


@term_cache
def rules(clause: Clause, target: Term, is_scale: bool, negative: bool) -> tuple[Rule, ...]:
    """What the clause asks of `target`, an application in it: bounds if it can be solved, else a check."""
    value = Symbol("#value", target.sort)
    atom, *guards = (replace(term, {target: value()}) for term in (clause.atom, *clause.guards))
    general = Clause(clause.variables, tuple(guards), atom)
    if value not in atom.symbols:
        return ()
    if atom.op in ("le", "lt", "eq") and general.guards == clause.guards:
        solutions = Isolation(value, is_scale, negative).of(atom) if _is_solvable(atom, value) else []
        found = [rule for solution in solutions if (rule := _rule(general, target, solution, value))]
        if found:
            return tuple(found)
    if is_scale or (atom.op == "eq" and target.sort is REAL) or target.sort in ARRAYS:
        return ()
    check = _rule(general, target, Solution((), "check", atom), value)
    return (check,) if check else ()


def _is_solvable(atom: Term, value: Symbol) -> bool:
    """A value that has no arithmetic must be one side of an equation."""
    if value.result in ARRAYS:
        return atom.args[0].sort in ARRAYS and not all(value in side.symbols for side in atom.args)
    is_alone = value() in atom.args and not all(value in side.symbols for side in atom.args)
    return is_alone or (REAL.accepts(value.result) and REAL.accepts(atom.args[0].sort))
