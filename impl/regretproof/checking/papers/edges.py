"""Finds an entry that a refuted link uses, and that lies just outside the range of a hypothesis.

Such a counterexample often shows a `range` that is off by one, and no error in the paper.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod

from regretproof.evaluation.witnesses.witness import Witness
from regretproof.logic.binders import Range, binding
from regretproof.logic.operators import OPERATORS, UnknownOperator
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import Term, number

_MAX_STEPS = 20_000
_Entry = tuple[str, tuple[int, ...]]


class _Unknown(Exception):
    """The term is no plain integer, or the walk is too long."""


class _Walk:
    def __init__(self, values: Mapping[str, object], reach: int, margin: int = 0) -> None:
        """A range over all of `nat` ends at `reach`. Each range of an `all` is made wider by `margin`."""
        self._values, self._reach, self._margin, self._steps = values, reach, margin, 0

    def _integer(self, term: Term) -> int:
        if term.op == "number" and term.data.denominator == 1:
            return int(term.data)
        if (
            term.op == "apply"
            and not term.args
            and str(self._values.get(term.data.name)).lstrip("-").isdigit()
        ):
            return int(str(self._values[term.data.name]))
        if term.op not in ("add", "mul", "neg"):
            raise _Unknown
        parts = list(map(self._integer, term.args))
        return sum(parts) if term.op == "add" else prod(parts) if term.op == "mul" else -parts[0]

    def entries(self, term: Term) -> Iterator[_Entry]:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return
        with suppress(_Unknown, UnknownOperator):
            if term.op in OPERATORS and OPERATORS[term.op].binder:
                yield from self._under_binder(term)
                return
            for argument in term.args:
                yield from self.entries(argument)
            if term.op == "apply" and term.args:
                yield term.data.name, tuple(map(self._integer, term.args))

    def _under_binder(self, term: Term) -> Iterator[_Entry]:
        variable, domain, _, body = binding(term)
        if isinstance(domain, Range):
            margin = self._margin * (term.op == "forall")
            high = self._integer(domain.high) + margin if domain.high else self._reach
            for value in range(max(self._integer(domain.low) - margin, 0), high)[:_MAX_STEPS]:
                if self._steps > _MAX_STEPS:
                    return
                yield from self.entries(substitute(body, {variable.data: number(value)}))

    @property
    def is_whole(self) -> bool:
        return self._steps <= _MAX_STEPS


def entry_outside(statement: Statement, link: Term, witness: Witness) -> tuple[str, Claim] | None:
    """Such an entry as text, with the hypothesis."""
    used = list(_Walk(witness.values, 0).entries(statement.meaning(link)))
    reach = 2 + max((index for _, indices in used for index in indices), default=0)
    for hypothesis in statement.hypotheses if used else ():
        term, exact = statement.meaning(hypothesis.term), _Walk(witness.values, reach)
        covered = set(exact.entries(term))
        just_outside = set(_Walk(witness.values, reach, 1).entries(term)) - covered
        for name, indices in (entry for entry in used if entry in just_outside and exact.is_whole):
            return f"{name}[{', '.join(map(str, indices))}]", hypothesis
    return None
