"""Asks the refuter about one theorem. A remembered witness is confirmed again before it counts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from regretproof.checking.cache import Notes, digest
from regretproof.checking.crashes import Crashes
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.logic.statements import Claim
from regretproof.logic.terms import Term
from regretproof.refuter.search import Search


class Refuter:
    def __init__(self, search: Search, notes: Notes, crashes: Crashes) -> None:
        self._search, self._notes, self._guarded = search, notes, crashes.guarded
        self._findings: dict[str, Finding] = {}

    def _finding(self, key: str, find: Callable[[], Finding], confirm: Callable[[Any], Finding]) -> Finding:
        if key not in self._findings:
            self._findings[key] = self._recalled(key, confirm) or self._noted(key, self._guarded(find, None))
        return self._findings[key]

    def _recalled(self, key: str, confirm: Callable[[Any], Finding]) -> Finding | None:
        match self._notes.get(key):
            case str(tested), True:
                return Finding(None, None, tested)
            case {"verdict": verdict, "witness": stored, "tested": str(tested)}, is_sealed if (
                is_sealed or verdict != "undefined"
            ):
                found = self._guarded(partial(confirm, stored), None)
                if found and found.witness and found.verdict == verdict:
                    return Finding(found.verdict, found.witness, tested)
        return None

    def _noted(self, key: str, found: Finding | None) -> Finding:
        if found is None:
            return Finding(None)
        if found.witness is None:
            self._notes.put(key, found.tested, is_evidence=False)
        else:
            note = {"verdict": found.verdict, "witness": found.witness.to_json(), "tested": found.tested}
            # "Undefined" also says that no counterexample was found.
            self._notes.put(key, note, is_evidence=found.verdict != "undefined")
        return found

    def claim(self, claim: Term, *, thorough: bool) -> Finding:
        quick = self.claim(claim, thorough=False) if thorough else None
        if quick and quick.verdict:
            return quick
        find, confirm = partial(self._search.refute, claim, thorough), partial(self._search.confirm, claim)
        return self._finding(digest("claim", thorough, claim), find, confirm)

    def undefined_hypothesis(self, suspects: Sequence[Claim]) -> Finding:
        find, confirm = (
            partial(self._search.undefined_hypothesis, suspects),
            partial(self._search.confirm, None),
        )
        return self._finding("hypotheses", find, confirm)

    def example(self) -> Witness | None:
        statement = self._search.statement
        return self._finding(
            digest("example", statement.conclusion.term),
            lambda: Finding(None, self._search.example()),
            lambda stored: Finding(None, self._search.confirm_example(stored)),
        ).witness

    def failed_examples(self) -> tuple[int, ...]:
        """The lines of the written examples that are not confirmed."""
        failed = self._guarded(self._search.failed_examples, list(self._search.examples))
        return tuple(example.line for example in failed)


class IdleRefuter(Refuter):
    """Looks for no counterexample and no example."""

    def claim(self, claim: Term, *, thorough: bool) -> Finding:
        return Finding(None)

    def example(self) -> Witness | None:
        return None
