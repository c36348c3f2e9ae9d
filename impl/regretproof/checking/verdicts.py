"""Gives a theorem and its steps their verdicts. Only a certificate proves, and only a witness refutes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from regretproof.checking import advice
from regretproof.checking.proving import Attempt, Permit, Proofs
from regretproof.checking.refuting import IdleRefuter, Refuter
from regretproof.checking.results import Note, TheoremResult, where_written
from regretproof.checking.steps import StepKind, StepResult, Verdict
from regretproof.errors import InternalError
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.language.bundled import is_standard
from regretproof.language.syntax import Calc, Entry, Have, Promise, nested
from regretproof.language.text import show, variable_lines
from regretproof.logic.certificate import Certificate
from regretproof.logic.kernel import Theorem
from regretproof.logic.operators import OPERATORS, scalars
from regretproof.logic.statements import Claim
from regretproof.logic.terms import ARRAYS, TRUE, Term, subterms
from regretproof.prover.contradiction import contradiction
from regretproof.prover.derivation import Line


def written_steps(entry: Entry) -> Iterator[tuple[Claim, StepKind, int]]:
    for step, level in nested(entry.steps):
        if isinstance(step, Calc):
            yield from ((link, "link", level) for link in step.links)
        elif isinstance(step, Have) and not isinstance(step, Promise):
            yield step.claim, "show" if step is entry.steps[-1] else "have", level


def _is_left_to_kernel(entry: Entry) -> bool:
    """Drawing functions, sets and random variables for a standard lemma takes far longer than its proof."""
    terms = subterms(entry.statement.conclusion.term, *(claim.term for claim in entry.statement.hypotheses))
    scalar = {row.name for row in scalars.ROWS}
    return is_standard(entry) and any(
        term.sort in ARRAYS or (term.op in OPERATORS and term.op not in scalar) for term in terms
    )


def unchecked(entry: Entry, *notes: Note) -> TheoremResult:
    """The result in which everything is open."""
    steps = (
        StepResult(claim.line, kind, level, claim.term, "open") for claim, kind, level in written_steps(entry)
    )
    return TheoremResult(
        entry.name, entry.file, entry.line, entry.proof_file, entry.is_erratum, entry.summary,
        tuple(variable_lines(entry.statement)), tuple(entry.definition_lines()),
        entry.statement.hypotheses, entry.statement.conclusion, entry.example_none,
        "open", tuple(steps), notes=notes, bounded_only=entry.random_variables, built_ins=entry.constants,
        needs_example=not _is_left_to_kernel(entry),
    )  # fmt: skip


def moved(result: TheoremResult, entry: Entry) -> TheoremResult:
    """A passing result, at the lines where the same text now stands."""
    blank = unchecked(entry)
    pairs = list(zip(result.hypotheses, blank.hypotheses, strict=True))
    return replace(
        blank,
        verdict=result.verdict,
        steps=tuple(replace(old, line=new.line) for old, new in zip(result.steps, blank.steps, strict=True)),
        counterexample=result.counterexample,
        example=result.example,
        unused_hypotheses=tuple(new for old, new in pairs if old in result.unused_hypotheses),
        assumes_conclusion=result.assumes_conclusion,
        second_opinions=result.second_opinions,
    )


def _question(line: Line) -> Term:
    """A nested line is refuted only under the assumptions around it."""
    return line.claim if line.level else line.written.term


class Examination:
    """One theorem's check. With `share`, only the lines for which it is true are worked on."""

    def __init__(
        self, proofs: Proofs, entry: Entry, share: Callable[[Claim], bool] = lambda claim: True
    ) -> None:
        self.proofs, self.entry, self.scope, self._share = proofs, entry, entry.scope, share
        self.attempt = Attempt(proofs, entry, self._is_passed_over)
        kind = IdleRefuter if _is_left_to_kernel(entry) else Refuter
        self.refuter = kind(self.attempt.search, self.attempt.notes, proofs.crashes)
        self._guarded = proofs.crashes.guarded
        self.derived = self.attempt.derivation.derived
        self.certificate = self.attempt.run()
        self.theorems: list[Theorem] = []  # those on which the proved steps rest
        self._without: dict[Claim, Certificate] = {}  # a hypothesis, and what is proved above it
        self._lines = {id(line.written): line for line in self.derived.lines}

    def _is_passed_over(self, line: Line) -> bool:
        if not self._share(line.written):
            return True
        # An erratum's conclusion should be false, so the long search comes before the prover.
        thorough = self.entry.is_erratum and line.written.term is self.scope.conclusion.term
        return self.refuter.claim(_question(line), thorough=thorough).verdict is not None

    def _proof(self, line: Line) -> list[Theorem] | None:
        # A line outside every `have` is judged from its text, with no trust in how the prover read it.
        if line.level == 0 and not self.certificate.proves(line.written.term):
            return None
        found = [self.certificate.theorem(claim) for claim in (line.claim, *line.obligations)]
        return list(filter(None, found)) if all(found) and not self.certificate.undefined_hypotheses else None

    def _refuse_both(self, finding: Finding, line: int) -> None:
        if finding.verdict:
            raise InternalError(
                f"{self.entry.proof_file}:{line}: this line of {self.entry.name} is both proved and"
                f" {finding.verdict} ({finding.witness}). This is a bug in regretproof."
            )

    def steps(self) -> tuple[StepResult, ...]:
        return tuple(self._step(*written) for written in written_steps(self.entry))

    def _needed_from_below(self, line: Line) -> list[Claim]:
        """The hypotheses below a step, where a reader has not met them, if it is proved only with them."""
        entry, place = self.entry, line.written.line
        below = [claim for claim in self.scope.hypotheses if entry.line < place < claim.line]
        is_promise = any(isinstance(step, Promise) and step.claim is line.written for step in entry.steps)
        if not below or is_promise or entry.proof_file != entry.file:
            return []
        if below[0] not in self._without:
            above = tuple(claim for claim in self.scope.hypotheses if claim not in below)
            shorter = replace(entry, scope=replace(self.scope, hypotheses=above))
            self.proofs.permits[shorter] = self.proofs.permits.get(entry, Permit())
            attempt = Attempt(self.proofs, shorter, lambda other: other.written.line > below[0].line)
            self._without[below[0]] = attempt.run()
            self.proofs.cache.save(attempt.notes)
        return [] if self._without[below[0]].theorem(line.claim) else below

    def questions(self) -> Iterator[Term]:
        """For each step, the claim that its counterexample would break."""
        for written, _, _ in written_steps(self.entry):
            yield _question(line) if (line := self._lines.get(id(written))) else written.term

    def _step(self, written: Claim, kind: StepKind, level: int) -> StepResult:
        blank, line = (
            StepResult(written.line, kind, level, written.term, "open"),
            self._lines.get(id(written)),
        )
        if line is None or not self._share(written):
            return blank
        proof = self._proof(line)
        # A counterexample to a line that follows from earlier ones is looked for there.
        is_suspect = not line.rests_on or written.term is self.scope.conclusion.term
        finding = self.refuter.claim(_question(line), thorough=proof is None and is_suspect)
        if proof is not None:
            self._refuse_both(finding, blank.line)
            if below := self._needed_from_below(line):
                needed = f"a hypothesis from line {below[0].line} or later: move that above this step"
                return replace(blank, needs=(needed,))
            self.theorems += proof
            sources = [self.proofs.sources(theorem) for theorem in proof]
            lemmas, axioms = (tuple(sorted(set[str]().union(*names))) for names in zip(*sources, strict=True))
            return replace(blank, verdict="proved", lemmas=lemmas, axioms=axioms)
        if finding.verdict:
            return replace(blank, verdict=finding.verdict, counterexample=finding.witness)
        needs = advice.unmet_obligations(self.scope, self.certificate, written.term, line.obligations)
        if not needs and not line.rests_on and self.certificate.theorem(line.claim) is None:
            needs = self._guarded(lambda: advice.missing_hypotheses(self.attempt.derivation, line), [])
        texts = (*map(advice.plainly, needs), *(f"a proof of line {earlier}" for earlier in line.rests_on))
        return replace(blank, needs=texts, tested=finding.tested)

    def explained(self, result: TheoremResult) -> TheoremResult:
        """Searches again for each open line, and notes what is tried."""

        def with_explanation(step: StepResult, written: Claim) -> StepResult:
            line = self._lines.get(id(written))
            if step.verdict != "open" or line is None:
                return step
            return replace(
                step, explanation=self._guarded(lambda: self.attempt.derivation.explain(line), None)
            )

        claims = (written for written, _, _ in written_steps(self.entry))
        return replace(result, steps=tuple(map(with_explanation, result.steps, claims)))

    @cached_property
    def _unkept(self) -> list[StepResult]:
        promises = (step.claim for step in self.entry.steps if isinstance(step, Promise))
        return [step for claim in promises if (step := self._step(claim, "have", 0)).verdict != "proved"]

    def _is_vacuous(self) -> bool:
        falsehood = self._guarded(
            lambda: contradiction(self.attempt.derivation, self.proofs.consistent), None
        )
        if falsehood and Certificate(self.scope, [*self.derived.theorems, falsehood]).is_vacuous():
            self.theorems.append(falsehood)
            return True
        return False

    def _obstacles(self) -> Iterator[tuple[Path, int, str]]:
        """Why a theorem that is neither proved nor refuted may have stayed so."""
        entry, permit = self.entry, self.proofs.permits.get(self.entry, Permit())
        for hypothesis in self.certificate.undefined_hypotheses:
            for claim in advice.unmet_obligations(self.scope, self.certificate, hypothesis.term)[:1]:
                yield entry.file, hypothesis.line, f"to be defined, this needs {advice.plainly(claim)}"
        for promise in self._unkept:
            witness = promise.counterexample
            fault = f"is not always a nat ({witness})" if witness else "is not shown to be a nat"
            yield entry.file, promise.line, f"this value {fault}: assume more, or give it the sort int"
        for use in entry.uses:
            if use.lemma not in permit.used and not is_standard(use.lemma):
                yield entry.proof_file, use.line, f"{use.lemma.name} is not proved, so it is not used"
        for use, premise in self.derived.unmet:
            needed = advice.plainly(advice.with_definitions(self.scope, premise))
            yield entry.proof_file, use.line, f"{use.lemma.name} needs {needed}"
        if self._claims_nothing():
            cause = "the chain changes direction, so it says nothing about its ends: mend it or add a `show`"
            yield entry.file, entry.line, cause

    def _claims_nothing(self) -> bool:
        return isinstance(self.entry.steps[-1], Calc) and self.scope.conclusion.term is TRUE

    def _verdict(self, steps: tuple[StepResult, ...]) -> tuple[Verdict, Finding]:
        conclusion, verdicts = self.scope.conclusion, {step.verdict for step in steps}
        for promise in self._unkept:
            if promise.counterexample:
                return "undefined", Finding(None, promise.counterexample)
        if not self._claims_nothing() and self.certificate.proves(conclusion.term):
            self._refuse_both(self.refuter.claim(conclusion.term, thorough=False), conclusion.line)
            if verdicts == {"proved"} and not self._unkept:
                return "proved", Finding(None)
        elif not self._claims_nothing():
            # What breaks a chain's ends breaks a link, and each open link has had the long search.
            is_chain = isinstance(self.entry.steps[-1], Calc) and not self.entry.is_erratum
            is_searched = is_chain and verdicts <= {"proved", "open"}
            finding = self.refuter.claim(conclusion.term, thorough=not is_searched)
            if finding.verdict:
                return finding.verdict, finding
        suspects = self.certificate.undefined_hypotheses
        if suspects and (finding := self.refuter.undefined_hypothesis(suspects)).verdict:
            return "undefined", finding
        if "undefined" in verdicts and "refuted" not in verdicts:
            witness = next(step.counterexample for step in steps if step.verdict == "undefined")
            return "undefined", Finding("undefined", witness)
        return "open", Finding(None)

    def result(self) -> TheoremResult:
        result = replace(unchecked(self.entry), failed_examples=self.refuter.failed_examples())
        example = self.refuter.example()
        if example is None and result.needs_example and self._is_vacuous():
            steps = tuple(replace(step, verdict="vacuous") for step in result.steps)
            return replace(result, verdict="vacuous", steps=steps, notes=tuple(self._contradicting()))
        steps = self.steps()
        verdict, finding = self._verdict(steps)
        if finding.witness and finding.witness.line:
            # Where a hypothesis has no value, no line under it has one.
            undefined = {"verdict": "undefined", "counterexample": finding.witness, "needs": (), "tested": ""}
            steps = tuple(replace(s, **undefined) if s.verdict == "open" else s for s in steps)  # type: ignore[arg-type]
        result = replace(
            result, verdict=verdict, steps=steps, counterexample=finding.witness, example=example
        )
        if verdict != "proved":
            notes = () if verdict == "refuted" else (Note(*place, True) for place in self._obstacles())
            return replace(result, notes=tuple(notes))
        self.proofs.certificates[self.entry] = self.certificate
        self.theorems += filter(
            None, [self.certificate.theorem(self.scope.meaning(self.scope.conclusion.term))]
        )
        # A theory serves many theorems, so none of them need use all its hypotheses.
        unused = advice.unused_hypotheses(self.scope, self.certificate, self.theorems)
        return replace(
            result,
            notes=tuple(self._idle(example)),
            unused_hypotheses=tuple(claim for claim in unused if not claim.origin),
            assumes_conclusion=self._guarded(lambda: advice.assumes_conclusion(self.scope), False),
        )

    def _idle(self, example: Witness | None) -> Iterator[Note]:
        for claim, size in islice(advice.idle_hypotheses(self.scope, example.values) if example else (), 1):
            text = (
                f"the example meets this only because {size} = 0; check that it can hold for a larger {size}"
            )
            yield Note(self.entry.file, claim.line, text)
        for mean in islice(advice.idle_means(self.scope), 1):
            text = f"nothing in {show(mean)} is random; declare a random variable as in `fix X: random real`"
            yield Note(self.entry.file, self.scope.conclusion.line, text)

    def _contradicting(self) -> Iterator[Note]:
        used = self.theorems[-1].hypotheses
        claims = [claim for claim in self.scope.hypotheses if self.scope.meaning(claim.term) in used]
        for claim in claims[-1:]:
            others = ", ".join(dict.fromkeys(map(where_written, claims[:-1])))
            subject = f"the hypothesis in {where_written(claim)}" if claim.origin else "this hypothesis"
            cause = f"{subject} contradicts {others}" if others else f"no values meet {subject}"
            yield Note(self.entry.file, claim.line, cause, True)
