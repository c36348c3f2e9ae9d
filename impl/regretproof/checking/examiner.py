"""Does one task of a check, in whichever process."""

import copyreg
import io
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from regretproof.checking import obligations
from regretproof.checking.proving import Permit, Proofs
from regretproof.checking.results import Note, TheoremResult
from regretproof.checking.verdicts import Examination, unchecked
from regretproof.errors import InputError, InternalError
from regretproof.language import bundled
from regretproof.language.syntax import Calc, Entry, nested
from regretproof.logic.statements import Claim


@dataclass(frozen=True)
class Options:
    cache: bool = True
    jobs: int | None = None  # processes; None for one a core
    second_opinion: bool = False
    smtlib: Path | None = None  # a folder for the obligations
    explain: bool = False


class Task(NamedTuple):
    """Between processes, an entry is named by its place."""

    place: int
    permits: Mapping[int, tuple[list[int], list[int]]]  # those that differ from what the copy presumed
    links: slice | None = None  # to search only these links of its longest chain


def longest_chain(entry: Entry) -> Sequence[Claim]:
    return max((step.links for step, _ in nested(entry.steps) if isinstance(step, Calc)), key=len, default=())


def abandoned(entry: Entry, cause: str) -> TheoremResult:
    return unchecked(entry, Note(entry.file, entry.line, cause, True))


def _reduced(entry: Entry) -> Any:
    """A standard lemma is told from others by its identity, so the other process reads its own."""
    if bundled.is_standard(entry):
        return bundled.standard, (entry.name,)
    return entry.__reduce_ex__(pickle.HIGHEST_PROTOCOL)


class Examiner:
    def __init__(self, entries: Sequence[Entry], proofs: Proofs, options: Options) -> None:
        self._entries, self._proofs, self._options = entries, proofs, options

    def copy(self, presumed: Mapping[Entry, Permit]) -> bytes:
        """A pickle of an examiner that has derived nothing yet."""
        proofs, stream = Proofs(self._proofs.cache), io.BytesIO()
        proofs.permits = {**self._proofs.permits, **presumed}
        pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
        pickler.dispatch_table = {**copyreg.dispatch_table, Entry: _reduced}
        pickler.dump(Examiner(self._entries, proofs, self._options))
        return stream.getvalue()

    def __call__(self, task: Task) -> TheoremResult | Exception | None:
        entry, at = self._entries[task.place], self._entries.__getitem__
        for place, (used, spare) in task.permits.items():
            self._proofs.permits[at(place)] = Permit(frozenset(map(at, used)), tuple(map(at, spare)))
        crashes = self._proofs.crashes
        crashes.causes.clear()
        try:
            if (share := task.links) is not None:
                return crashes.guarded(lambda: self._search_links(entry, share), None)
            result = crashes.guarded(lambda: self._examine(entry, task.place), None)
        except (InternalError, InputError) as error:
            return error
        result = unchecked(entry) if result is None else result
        notes = (
            Note(entry.file, entry.line, cause, not result.ok) for cause in dict.fromkeys(crashes.causes)
        )
        return replace(result, notes=(*result.notes, *notes))

    def _examine(self, entry: Entry, place: int) -> TheoremResult:
        examination = Examination(self._proofs, entry)
        result, options = examination.result(), self._options
        self._proofs.cache.save(examination.attempt.notes, prune=True)
        if options.explain:
            result = examination.explained(result)
        theorems = examination.derived.theorems + examination.theorems
        if options.smtlib:
            obligations.export(
                obligations.scripts(theorems), options.smtlib / f"{place + 1}-{entry.name[:50]}"
            )
        if options.second_opinion:
            from regretproof.checking.second_opinion import with_second_opinion

            result = with_second_opinion(result, examination, theorems)
        return result

    def _search_links(self, entry: Entry, share: slice) -> None:
        """Leaves notes, from which the entry's examination then replays these links."""
        links = longest_chain(entry)
        mine = {id(link) for link in links[share]}
        examination = Examination(
            self._proofs, entry, lambda claim: id(claim) in mine or claim.line < links[0].line
        )
        examination.steps()
        self._proofs.cache.save(examination.attempt.notes)
