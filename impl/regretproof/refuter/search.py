"""Searches for values that meet a theorem's hypotheses, and for those among them that break a claim.

Effort is counted in evaluations and the search is seeded, so a question always gets the same answer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from regretproof.evaluation.floats import FLOATS
from regretproof.evaluation.witnesses.defining import equations
from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.language.syntax import Example
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import TRUE, Term, subterms
from regretproof.refuter import stages
from regretproof.refuter.examples import (
    completed,
    constant_examples,
    formula_examples,
    rare_examples,
    usual_examples,
)
from regretproof.refuter.recurrences import with_recursions
from regretproof.refuter.valid_samples import ValidSamples


class Search:
    """One for each theorem: its steps share the samples that meet its hypotheses."""

    def __init__(self, statement: Statement, examples: Sequence[Example] = ()) -> None:
        self.statement, self.examples = statement, examples
        self._plausible: dict[Term, bool] = {}

    @cached_property
    def _can_draw(self) -> bool:
        return all(self._can_evaluate(each.term) for each in self.statement.hypotheses)

    def _can_evaluate(self, term: Term) -> bool:
        definitions = (self.statement.defined.get(symbol) for symbol in term.symbols)
        bodies = (body for each in definitions if each for body in each.bodies)
        parts = term, *bodies
        return all(map(FLOATS.can_evaluate, parts)) and all(each.op != "witness" for each in subterms(*parts))

    @cached_property
    def _valid(self) -> ValidSamples:
        return ValidSamples(self.statement, self.examples)

    @cached_property
    def _recursive(self) -> ValidSamples | None:
        """The samples in which the variables that follow a recurrence for ever are given by it."""
        valid = None
        for follows_bounds in (False, True):
            if statement := with_recursions(self._valid.plans[0], follows_bounds):
                valid = ValidSamples(statement)
            if (valid or self._valid).samples:
                break
        return valid

    def _explained(self, recursive: ValidSamples, witness: Witness | None) -> Witness | None:
        return witness and replace(witness, recurrences=equations(self.statement, recursive.statement))

    def refute(self, claim: Term, thorough: bool) -> Finding:
        """An undefined term is reported only if the claim is nowhere found defined and false."""
        if not (self._can_draw and self._can_evaluate(claim)):
            return Finding(None)
        efforts = stages.STAGES if thorough else stages.STAGES[:1]
        found = stages.counterexample(self._valid, claim, efforts[:2] if self._recursive else efforts)
        if not self._recursive or found.verdict == "refuted":
            return found
        other = stages.counterexample(self._recursive, claim, efforts)
        if other.verdict == "refuted":
            return replace(other, witness=self._explained(self._recursive, other.witness))
        return found if found.verdict else Finding(None, None, other.tested)

    def undefined_hypothesis(self, suspects: Sequence[Claim]) -> Finding:
        """Values that falsify no hypothesis, and reach an undefined term in one.

        Values that are drawn to meet a suspect avoid the places where it has none, so it is ignored at first.
        """
        if not self._can_draw:
            return Finding(None)
        for ignored in dict.fromkeys([tuple(suspects), *((suspect,) for suspect in suspects), ()]):
            if found := stages.undefined_hypothesis(ValidSamples(self.statement, ignored=ignored)):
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

    def confirm_example(self, stored: Any) -> Witness | None:
        if isinstance(stored, dict) and "recurrences" in stored and self._recursive:
            return self._explained(self._recursive, judged(self._recursive.statement, stored, Judge.example))
        return judged(self.statement, stored, Judge.example)

    @cached_property
    def _written(self) -> list[Witness | None]:
        return [completed(self._valid, example) if self._can_draw else None for example in self.examples]

    def failed_examples(self) -> list[Example]:
        """The written examples that could not be confirmed to meet the hypotheses."""
        return [example for example, found in zip(self.examples, self._written, strict=True) if not found]

    def example(self) -> Witness | None:
        """Values that meet the hypotheses: as written, or else by the cheapest way that finds some."""
        if written := next(filter(None, self._written), None):
            return written
        if not self._can_draw:
            return None
        for way in (usual_examples, constant_examples, formula_examples, rare_examples):
            if witness := next(way(self._valid), None):
                return witness
            recursive = self._recursive if way in (usual_examples, rare_examples) else None
            if recursive and (witness := next(way(recursive), None)):
                return self._explained(recursive, witness)
        return None

    def plausible(self, formula: Term) -> bool:
        """False only if floats show the formula clearly false at values that meet the hypotheses."""
        if formula not in self._plausible:
            known = {*self.statement.variables, *self.statement.defined}
            has_value = formula.symbols <= known and self._can_draw and self._can_evaluate(formula)
            sources = filter(None, (self._valid, self._recursive)) if has_value else ()
            self._plausible[formula] = not any(valid.is_clearly_false(formula) for valid in sources)
        return self._plausible[formula]
