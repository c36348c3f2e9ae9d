"""Searches for values that meet a theorem's hypotheses, and for those among them that break a claim.

Effort is counted in evaluations and the search is seeded, so a question always gets the same answer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.language.syntax import Example
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import TRUE, Term, subterms
from regretproof.refuter import hunting
from regretproof.refuter.pool import Pool
from regretproof.refuter.recurrences import equations, with_recursions


class Search:
    """One for each theorem: its steps share the samples that meet its hypotheses."""

    def __init__(self, statement: Statement, examples: Sequence[Example] = ()) -> None:
        self.statement, self.examples = statement, examples
        self._plausible: dict[Term, bool] = {}

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.statement, self.examples)

    @cached_property
    def _recursive(self) -> Pool | None:
        """The pool in which the variables that follow a recurrence for ever are given by it."""
        pool = None
        for follows_bounds in (False, True):
            if statement := with_recursions(self._pool.plans[0], follows_bounds):
                pool = Pool(statement)
            if (pool or self._pool).samples:
                break
        return pool

    def _explained(self, recursive: Pool, witness: Witness | None) -> Witness | None:
        return witness and replace(witness, recurrences=equations(self.statement, recursive.statement))

    def refute(self, claim: Term, thorough: bool) -> Finding:
        """An undefined term is reported only if the claim is nowhere found defined and false."""
        stages = hunting.STAGES if thorough else hunting.STAGES[:1]
        found = hunting.counterexample(self._pool, claim, stages[:2] if self._recursive else stages)
        if not self._recursive or found.verdict == "refuted":
            return found
        other = hunting.counterexample(self._recursive, claim, stages)
        if other.verdict == "refuted":
            return replace(other, witness=self._explained(self._recursive, other.witness))
        return found if found.verdict else Finding(None, None, other.tested)

    def undefined_hypothesis(self, suspects: Sequence[Claim]) -> Finding:
        """Values that falsify no hypothesis, and reach an undefined term in one.

        Values that are drawn to meet a suspect avoid the places where it has none, so it is ignored at first.
        """
        for ignored in dict.fromkeys([tuple(suspects), *((suspect,) for suspect in suspects), ()]):
            if found := hunting.undefined_hypothesis(Pool(self.statement, ignored=ignored)):
                return found
        return Finding(None)

    def confirm(self, claim: Term | None, stored: Any) -> Finding:
        """What a stored witness shows about the claim; with no claim, about the hypotheses."""
        question = Judge.hypotheses if claim is None else lambda judge: judge.claim(claim)
        if not (isinstance(stored, dict) and "recurrences" in stored and self._recursive):
            return judged(self.statement, stored, question, claim or TRUE) or Finding(None)
        found = judged(self._recursive.statement, stored, question, claim or TRUE)
        if found and found.verdict == "refuted":
            return replace(found, witness=self._explained(self._recursive, found.witness))
        return Finding(None)

    @cached_property
    def _written(self) -> list[Witness | None]:
        return [hunting.completed(self._pool, example) for example in self.examples]

    def failed_examples(self) -> list[Example]:
        """The written examples that could not be confirmed to meet the hypotheses."""
        return [example for example, found in zip(self.examples, self._written, strict=True) if not found]

    def example(self) -> Witness | None:
        """Values that meet the hypotheses. The written examples come first."""
        witness = next(filter(None, self._written), None)
        for thorough in (False, True):
            witness = witness or hunting.example(self._pool, thorough)
            if not witness and self._recursive:
                witness = self._explained(self._recursive, hunting.example(self._recursive, thorough))
        return witness

    def plausible(self, formula: Term) -> bool:
        """False only if floats show the formula clearly false at values that meet the hypotheses."""
        if formula not in self._plausible:
            known = {*self.statement.variables, *self.statement.defined}
            has_value = formula.symbols <= known and all(term.op != "witness" for term in subterms(formula))
            pools = filter(None, (self._pool, self._recursive)) if has_value else ()
            self._plausible[formula] = not any(pool.is_clearly_false(formula) for pool in pools)
        return self._plausible[formula]
