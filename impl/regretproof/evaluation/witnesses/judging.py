"""The only source of findings: stored values are read back, and judged by the rigorous evaluator."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from flint import ctx

from regretproof.errors import InputError
from regretproof.evaluation.evaluator import WORK, Evaluator
from regretproof.evaluation.linear.tensors import Matrix, Vector
from regretproof.evaluation.numbers import ball
from regretproof.evaluation.outcomes import BadValue, Undecided, Undefined
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.values import Value
from regretproof.evaluation.walk import RIGOROUS, Walk
from regretproof.evaluation.witnesses.opening import free_name, opened
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.evaluation.witnesses.written import Written, as_text, numeral, read, without_repeats
from regretproof.language.syntax import DIM, POINT, POINT_NUMBER, SHOWN
from regretproof.language.text import show
from regretproof.logic.operators import NEGATED
from regretproof.logic.statements import Statement
from regretproof.logic.terms import ARRAYS, REAL, TRUE, SortError, Symbol, Term

_UNREADABLE = (ValueError, InputError, SortError, RecursionError)  # Python refuses a very long numeral
_AMPLE_BITS = 1024
_ON_TENSORS = ("eq", "ne", "matrix_le", "matrix_lt", "matrix_ge", "matrix_gt")
_Result = TypeVar("_Result")


def _rounded(value: Value, digits: int) -> str:
    return f"~{ball(value).str(digits, radius=False)}"


def _shown(value: Value, digits: int = 6) -> str:
    """Exact if that is short; else rounded, and marked with ~."""
    if isinstance(value, Vector | Matrix):
        parts = value if isinstance(value, Vector) else map(Vector, value.dense())
        return as_text(without_repeats([_shown(part, digits) for part in parts]))
    if isinstance(value, tuple | bool):
        return str(list(value) if isinstance(value, tuple) else value)
    if isinstance(value, int | Fraction) and len(exact := numeral(value)) <= (8 if "/" in exact else 15):
        return exact
    return _rounded(value, digits)


def _sides(left: Value, right: Value) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    digits = 6
    if not isinstance(left, tuple):
        while digits < 36 and not ball(left).overlaps(ball(right)):
            if all(_rounded(left, count) != _rounded(right, count) for count in (digits - 1, digits)):
                break
            digits += 3
        if (
            ctx.prec < _AMPLE_BITS
            and min(ball(side).rel_accuracy_bits() for side in (left, right)) < 4 * digits
        ):
            raise Undecided("a side is known to too few digits")
    return _shown(left, digits), _shown(right, digits)


def _failure(walk: Walk, claim: Term, scope: Scope, at: dict[str, Any]) -> dict[str, Any]:
    """Goes inside a false claim, down to the comparison that fails."""
    if claim.op in _ON_TENSORS and claim.args[0].sort in ARRAYS:
        left, right = (_shown(walk.value(side, scope)) for side in claim.args)
        return {"left": left, "right": right, "at": at}
    if claim.op in NEGATED:
        left, right = (walk.value(side, scope) for side in claim.args)
        if walk.relation(claim.op, left, right) is None:
            raise Undecided("the sides cannot be told apart")
        return dict(zip(("left", "right"), _sides(left, right), strict=True), at=at)
    if claim.op in ("and", "implies"):
        for part in claim.args[1:] if claim.op == "implies" else claim.args:
            if walk.value(part, scope) is False:
                return _failure(walk, part, scope, at)
        raise Undecided("no part is known to be false")
    if claim.op == "forall" and (values := RIGOROUS.domain(claim)(walk, scope)) is not None:
        function = claim.args[0]
        for value in values:
            if walk.call(function, scope, value) is False:
                inner = {**at, free_name(function, set(at)): _shown(value)}
                return _failure(walk, function.args[0], (value, *scope), inner)
        raise Undecided("no instance is known to be false")
    return {"at": at}


def _section(stored: Any, key: str, names: list[str]) -> dict[str, Written]:
    section = stored.get(key, {}) if isinstance(stored, dict) else None
    if not isinstance(section, dict) or not section.keys() >= set(names):
        raise BadValue(f"the witness lacks some of its {key}")
    return {name: section[name] for name in names}


def _filtration(rows: Any) -> list[list[int]]:
    is_table = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    if not is_table or any(type(shown) is not int for row in rows for shown in row):
        raise BadValue("`given` is not a list of rows of whole numbers")
    return list(rows)


class Judge:
    def __init__(
        self, statement: Statement, stored: Any, work: int, variables: tuple[Symbol, ...] = ()
    ) -> None:
        self.statement, self.work = statement, work
        at = _section(stored, "at", [symbol.name.strip("#") for symbol in variables])
        values = _section(stored, "values", [symbol.name for symbol in statement.variables])
        if not isinstance(prior := stored.get("prior", []), list):
            raise BadValue("the prior is not a list")
        dim = stored.get("dim")
        has_tensors = any(
            ARRAYS.intersection((v.result, *v.domain)) for v in (*statement.variables, *variables)
        )
        if (has_tensors or dim is not None) and (type(dim) is not int or dim < 1):
            raise BadValue("dim is not a whole number from 1 on")
        rows = _filtration(stored.get("given", []))
        self.witness = Witness(values, prior, at, dim=dim, given=rows)
        self.values: dict[Symbol, Value] = {POINT: _identity, POINT_NUMBER: _identity}
        self.values |= {SHOWN: tuple(map(tuple, rows))}
        self.values |= {DIM: dim} if dim else {}
        self.values |= {symbol: read(values[symbol.name], symbol) for symbol in statement.variables}
        self.values |= {symbol: read(at[symbol.name.strip("#")], symbol) for symbol in variables}
        self.prior = [read(weight, Symbol("E", REAL)) for weight in self.witness.prior]
        self.evaluator = Evaluator(statement, self.values, self.prior, work)

    def _undefined(self, error: Undefined, line: int | None = None) -> Finding:
        term = error.term
        named = {symbol.name.removesuffix("#") for symbol in term.symbols} if term else set()
        at = {name: _shown(value) for name, value in error.indices.items() if name in named}
        subterm = show(term) if term else None
        witness = replace(
            self.witness, at=self.witness.at | at, subterm=subterm, reason=error.reason, line=line
        )
        return Finding("undefined", witness)

    def example(self) -> Witness | None:
        return self.witness if self.evaluator.admissible() else None

    def claim(self, claim: Term) -> Finding | None:
        """For a claim about infinitely many values, one false instance refutes it."""
        instance, undefined = opened(claim)[0], None
        try:
            if self.evaluator.truth(instance) is not False:
                return None
            if instance is not claim:
                self.evaluator.truth(claim)
        except Undefined as error:
            undefined = self._undefined(error)
        if not self.evaluator.admissible():  # asked last, as it may need Z3
            return None
        if undefined:
            return undefined
        details = self.evaluator.ask(lambda walk: _failure(walk, instance, (), self.witness.at))
        return Finding("refuted", replace(self.witness, **details or {}))

    def hypotheses(self) -> Finding | None:
        if not Evaluator(
            replace(self.statement, hypotheses=()), self.values, self.prior, self.work
        ).admissible():
            return None
        finding = None
        for hypothesis in self.statement.hypotheses:
            try:
                if not self.evaluator.truth(hypothesis.term):
                    return None
            except Undefined as error:
                finding = finding or self._undefined(error, hypothesis.line)
        return finding


def _identity(point: Value) -> Value:
    return point


def judged(
    statement: Statement,
    stored: Any,
    question: Callable[[Judge], _Result | None],
    claim: Term = TRUE,
    work: int = WORK,
) -> _Result | None:
    """None also if the values are junk, or if a hypothesis that must hold is undefined."""
    try:
        judge = Judge(statement, stored, work, opened(claim)[1])
    except _UNREADABLE:
        return None
    with suppress(Undefined, BadValue):
        return question(judge)
    return None
