"""Checks theorems together with those that they rest on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import z3

from regretproof.checking import obligations
from regretproof.checking.batch import Batch
from regretproof.checking.cache import Cache
from regretproof.checking.examiner import Options, abandoned
from regretproof.checking.premise_selection import likest
from regretproof.checking.proving import Permit, Proofs
from regretproof.checking.report import Report
from regretproof.checking.results import TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.verdicts import moved
from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.logic.terms import Term

Progress = Callable[[float, float], None]


def _lemmas(entry: Entry) -> list[Entry]:
    """Its rules, and those that it names. A standard lemma is left out: it is proved when it is needed."""
    return [*entry.rules, *(use.lemma for use in entry.uses if not bundled.is_standard(use.lemma))]


class Checker:
    """Checks any of the entries when asked, with the verdicts that a check of them all would give."""

    def __init__(self, entries: Sequence[Entry], options: Options, progress: Progress | None = None) -> None:
        obligations.prepare(options.smtlib, options.second_opinion)
        # Left to itself, Z3 takes an interrupt for a failed search and goes on.
        z3.set_param("ctrl_c", False)
        self._options, self._progress = options, progress or (lambda done, total: None)
        self._places = {entry: place for place, entry in enumerate(entries)}
        self._proofs = Proofs(Cache.opened(options.cache))
        self._final: set[Entry] = set()  # those that are not tried again
        self._results: dict[Entry, TheoremResult] = {}
        self._spares: dict[Entry, tuple[Entry, ...]] = {}

    @with_deep_stack
    def report(self, entries: Sequence[Entry]) -> Report:
        self._check(entries)
        while above := self._above_open():
            self._check(above)
        while retries := dict(self._retries()):
            self._examine_all(dict.fromkeys(retries, ()), retries.__getitem__)
        return Report(tuple(self._results[entry] for entry in entries))

    @with_deep_stack
    def report_again(self, passed: dict[str, TheoremResult]) -> Report:
        """On all entries. `passed` is kept between calls, and spares the theorems whose text is unchanged."""
        alone = [entry for entry in self._places if not _lemmas(entry) and not self._options.smtlib]
        for entry in alone:
            if entry.source in passed:
                self._results[entry] = moved(passed[entry.source], entry)
                self._proofs.permits[entry] = Permit()
        report = self.report(list(self._places))
        passed.clear()
        for entry in alone:
            if (
                (result := self._results[entry]).ok
                and not result.notes
                and not self._proofs.permits[entry].spare
            ):
                passed[entry.source] = result
        return report

    @with_deep_stack
    def report_once(
        self, spares: Mapping[Entry, tuple[Entry, ...]], passed: Mapping[str, TheoremResult]
    ) -> Report:
        """On further entries. Each is tried once, with the proved theorems that are given for it to match."""
        self.report([lemma for entry in spares for lemma in _lemmas(entry) if lemma not in self._results])
        self._spares |= spares
        self._final.update(spares)
        for entry, spare in spares.items():
            if entry.source in passed and not (spare or _lemmas(entry) or self._options.smtlib):
                self._places.setdefault(entry, len(self._places))
                self._results[entry] = passed[entry.source]
        self._check(spares)
        return Report(tuple(self._results[entry] for entry in spares))

    def _check(self, entries: Iterable[Entry]) -> None:
        """Those that have no result yet, and all that they use."""
        uses: dict[Entry, list[Entry]] = {}
        waiting = [entry for entry in entries if entry not in self._results]
        for entry in waiting:
            if entry not in uses:
                self._places.setdefault(entry, len(self._places))
                uses[entry] = [lemma for lemma in _lemmas(entry) if lemma not in self._results]
                waiting += uses[entry]
        self._examine_all(uses, self._permit)
        circular = [entry for entry in uses if entry not in self._results]
        self._examine_all(dict.fromkeys(circular, ()), self._permit)
        self._final.update(circular)
        for entry in circular:
            if (result := self._results[entry]).verdict in ("proved", "open"):
                blank = abandoned(entry, "its `use` lines lead into a circle")
                self._results[entry] = replace(blank, steps=result.steps, example=result.example)

    def _is_proved(self, entry: Entry) -> bool:
        return entry in self._results and self._results[entry].verdict == "proved"

    def _permit(self, entry: Entry, spare: tuple[Entry, ...] = ()) -> Permit:
        return Permit(
            frozenset(filter(self._is_proved, _lemmas(entry))), spare or self._spares.get(entry, ())
        )

    def _open_claims(self, entry: Entry) -> list[Term]:
        """The lines with which another theorem might help."""
        result = self._results[entry]
        if result.verdict != "open" or entry.is_erratum or entry in self._final or bundled.is_standard(entry):
            return []
        return [entry.scope.meaning(step.term) for step in result.steps if step.verdict == "open"]

    def _above_open(self) -> list[Entry]:
        """The unchecked entries that stand above an open one in its file."""
        last: dict[Path, int] = defaultdict(int)
        for entry in filter(self._open_claims, self._results):
            last[entry.file] = max(last[entry.file], entry.line)
        others = (entry for entry in self._places if entry not in self._results) if last else ()
        return [entry for entry in others if entry.line < last[entry.file]]

    def _retries(self) -> Iterator[tuple[Entry, Permit]]:
        """The open theorems that have more to rest on now: what they use, or the likest ones above them."""
        files = {entry.file for entry in self._results if self._open_claims(entry)}
        proved: dict[Path, list[tuple[Entry, Term]]] = defaultdict(list)
        for entry in sorted(
            (each for each in self._results if each.file in files), key=lambda each: each.line
        ):
            if self._is_proved(entry):
                proved[entry.file].append((entry, self._proofs.store.lemma(entry).conclusion))
            elif claims := self._open_claims(entry):
                permit = self._permit(entry, likest(proved[entry.file], claims))
                if permit != self._proofs.permits[entry]:
                    yield entry, permit

    def _examine_all(self, uses: Mapping[Entry, Sequence[Entry]], permit: Callable[[Entry], Permit]) -> None:
        if not uses:
            return
        # Closed at once, so that no worker outlives an error whose traceback is kept.
        with closing(Batch(self._places, uses, self._proofs, permit, self._options).answers()) as answers:
            for entry, answer in answers:
                if answer is None:
                    self._final.add(entry)
                    answer = abandoned(entry, "the process that checked it died, perhaps for lack of memory")
                self._results[entry] = answer
                self._progress(len(self._results), len(self._places))
