"""Derives entries: from remembered proofs where the kernel accepts them, and otherwise by search."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import NamedTuple

from regretproof.checking.cache import Cache, digest
from regretproof.checking.crashes import Crashes
from regretproof.checking.lemma_store import LemmaStore
from regretproof.checking.replay import premises, recorded, replayed
from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.logic.certificate import Certificate
from regretproof.logic.kernel import KernelError, Theorem
from regretproof.logic.terms import Term
from regretproof.prover.derivation import Derivation, Line
from regretproof.prover.lemmas import Lemma
from regretproof.prover.tasks import Outcome, Task
from regretproof.refuter.search import Search

_SECONDS_BETWEEN_SAVES = 3  # an interrupt loses no more work than this


class Permit(NamedTuple):
    """The proved theorems, beyond the standard lemmas, that one proof may rest on."""

    used: frozenset[Entry] = frozenset()  # of its rules, and of those that its `use` lines name
    spare: tuple[Entry, ...] = ()  # matched after a first attempt fails


class Sources(NamedTuple):
    lemmas: frozenset[str]
    axioms: frozenset[str]


def _reference(lemma: Lemma) -> str:
    """A user's theorem may have a standard lemma's name, so a stored proof names the statement too."""
    return f"{lemma.name} {digest(lemma.conclusion, *lemma.premises)}"


class Attempt:
    """One entry's derivation, with the notes and the samples that belong to it."""

    def __init__(self, proofs: "Proofs", entry: Entry, is_false: Callable[[Line], bool]) -> None:
        self.entry, self.notes, self._store = entry, proofs.cache.notes(entry), proofs.store
        self._cache, self._saved, self._guarded = proofs.cache, monotonic(), proofs.crashes.guarded
        self.search = Search(entry.scope, entry.examples)
        self._permit = permit = proofs.permits.get(entry, Permit())
        self._library = proofs.store.library_for(entry, permit.used)
        spare = list(map(proofs.store.lemma, permit.spare))
        self.derivation = Derivation(
            entry, self._library, self._is_plausible, self._lemma, is_false, self._remembered, spare
        )

    def run(self) -> Certificate:
        self._guarded(self.derivation.run, None)
        return Certificate(self.entry.scope, self.derivation.derived.theorems)

    def _is_plausible(self, formula: Term) -> bool:
        return self._guarded(lambda: self.search.plausible(formula), True)

    def _lemma(self, entry: Entry) -> Lemma | None:
        is_standard = bundled.is_standard(entry) and entry.name in self._library.named
        return self._store.lemma(entry) if is_standard or entry in self._permit.used else None

    @cached_property
    def _own_lemmas(self) -> dict[str, Lemma]:
        lemmas = map(self._store.lemma, (*self._permit.used, *self._permit.spare))
        return {_reference(lemma): lemma for lemma in lemmas}

    def _replayed(self, rows: object, task: Task, is_sealed: bool) -> Outcome | None:
        earlier = {digest(theorem.claim): theorem for theorem in task.earlier}

        def known(reference: str) -> Theorem:
            if reference in earlier:
                return earlier[reference]
            return (self._own_lemmas.get(reference) or self._library.named[reference.split()[0]]).theorem()

        with suppress(Exception):
            outcome = replayed(rows, known)
            pairs = zip(task.goals, outcome[: len(task.goals)], strict=True)
            is_answer = all(found.claim is goal if found else is_sealed for goal, found in pairs)
            if is_answer and all(found.hypotheses <= task.allowed for found in outcome if found):
                return outcome if is_sealed or task.goals else None
        return None

    def _remembered(self, task: Task, find: Callable[[], Outcome]) -> Outcome:
        context = task.context
        matched = [_reference(lemma) for lemma in context.library.matched]
        rules = [(_reference(lemma), *map(str, lemma.usages)) for lemma in context.library.own]
        key = digest(task.method, *task.goals, matched, rules, context.variables, *context.known)
        rows, is_sealed = self.notes.get(key)
        if rows is not None and (outcome := self._replayed(rows, task, is_sealed)) is not None:
            return outcome
        outcome = self._guarded(find, None)
        if outcome is None:
            return [None] * len(task.goals)
        earlier = set(task.earlier)

        def name_of(theorem: Theorem) -> str | None:
            if theorem in earlier:
                return digest(theorem.claim)
            origin = self._store.origins.get(theorem)
            return _reference(self._store.lemma(origin)) if origin else None

        self.notes.put(key, recorded(outcome, name_of), is_evidence=bool(task.goals) and all(outcome))
        if monotonic() > self._saved + _SECONDS_BETWEEN_SAVES:
            self._cache.save(self.notes)
            self._saved = monotonic()
        return outcome


class Proofs:
    """What the theorems of one run share."""

    def __init__(self, cache: Cache) -> None:
        self.cache, self.store, self.crashes = cache, LemmaStore(self._theorem), Crashes()
        self.permits: dict[Entry, Permit] = {}
        self.certificates: dict[Entry, Certificate] = {}
        self.consistent: set[tuple[Term, ...]] = set()  # as far as the search for a contradiction can tell
        self._sources: dict[Theorem, Sources] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A theorem cannot be copied, so another process derives its own."""
        return Proofs, (self.cache,), {"permits": self.permits}

    def _theorem(self, entry: Entry) -> Theorem:
        # What it uses is derived first, so that a long line of theorems needs no deep recursion.
        waiting = [entry]
        while waiting:
            used = self.permits.get(waiting[-1], Permit()).used
            if missing := [lemma for lemma in used if lemma not in self.certificates]:
                waiting += missing
            elif (last := waiting.pop()) not in self.certificates:
                attempt = Attempt(self, last, lambda line: False)
                self.certificates[last] = attempt.run()
                self.cache.save(attempt.notes)
        theorem = self.certificates[entry].theorem(entry.scope.meaning(entry.scope.conclusion.term))
        if theorem is None:
            raise KernelError(f"the lemma {entry.name} is not proved")
        return theorem

    def sources(self, theorem: Theorem) -> Sources:
        """The lemmas that the theorem's own proof applies, and all axioms under it."""
        if theorem not in self._sources:
            lemmas, axioms = set[str](), set(theorem.inputs if theorem.rule == "axiom" else ())
            for premise in premises(theorem):
                below, origin = self.sources(premise), self.store.origins.get(premise)
                axioms |= below.axioms
                lemmas |= {origin.name} if origin and origin.file != bundled.AXIOM_FILE else below.lemmas
            self._sources[theorem] = Sources(frozenset(lemmas), frozenset(axioms))
        return self._sources[theorem]
