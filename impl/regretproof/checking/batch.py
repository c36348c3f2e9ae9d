"""Examines many theorems on all cores, each as soon as those that it uses are done."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from graphlib import CycleError, TopologicalSorter

from regretproof.checking.examiner import Examiner, Options, Task, longest_chain
from regretproof.checking.proving import Permit, Proofs
from regretproof.checking.results import TheoremResult
from regretproof.checking.verdicts import written_steps
from regretproof.checking.workers import Workers, cores
from regretproof.language.bundled import is_standard
from regretproof.language.syntax import Entry

_LINKS_WORTH_SHARING = 8


class Batch:
    """`uses` holds the entries to examine, each with those of them that it must wait for.
    `permit` is asked just before each. An entry that waits for a cycle is left out."""

    def __init__(
        self,
        places: Mapping[Entry, int],
        uses: Mapping[Entry, Sequence[Entry]],
        proofs: Proofs,
        permit: Callable[[Entry], Permit],
        options: Options,
    ) -> None:
        self._places, self._entries, self._proofs, self._permit = places, list(places), proofs, permit
        self._jobs = options.jobs or cores()
        self._sizes = {entry: len(list(written_steps(entry))) for entry in uses}
        self._long = max(_LINKS_WORTH_SHARING, sum(self._sizes.values()) // self._jobs)
        self._awaited = {lemma for lemmas in uses.values() for lemma in lemmas}
        self._sorter = TopologicalSorter(uses)
        # Other processes presume that each awaited lemma gets proved, and are told only where one is not.
        self._presumed = {entry: self._presumed_permit(entry, lemmas) for entry, lemmas in uses.items()}
        self._exceptions: dict[int, tuple[list[int], list[int]]] = {}
        examiner = Examiner(self._entries, proofs, options)
        has_company = self._jobs > 1 and (len(uses) > 1 or any(map(self._is_worth_sharing, uses)))
        self._workers = Workers(examiner, examiner.copy(self._presumed) if has_company else None, self._jobs)

    def _presumed_permit(self, entry: Entry, awaited: Sequence[Entry]) -> Permit:
        permit = self._permit(entry)
        return permit._replace(used=permit.used | {*awaited})

    def answers(self) -> Generator[tuple[Entry, TheoremResult | None], None, None]:
        """None stands for a process that died."""
        with suppress(CycleError):
            self._sorter.prepare()
        shares = Counter[int]()
        self._workers.add(list(self._ready()))
        with closing(self._workers.results()) as replies:
            for task, answer in replies:
                if isinstance(answer, Exception):
                    raise answer
                if task.links is None:
                    yield self._entries[task.place], answer
                    self._sorter.done(self._entries[task.place])
                    self._workers.add(list(self._ready()))
                else:
                    shares[task.place] += 1
                    if shares[task.place] == self._jobs:
                        self._workers.add([task._replace(links=None)])

    def _urgency(self, entry: Entry) -> tuple[bool, bool, int]:
        """What others need comes first, and then what is long, so that no core is left with a tail."""
        if is_standard(entry):
            return False, False, 0
        return True, entry not in self._awaited, -self._sizes[entry]

    def _ready(self) -> Iterator[Task]:
        for entry in sorted(self._sorter.get_ready(), key=self._urgency):
            place, permit = self._places[entry], self._permit(entry)
            self._proofs.permits[entry] = permit
            if permit != self._presumed[entry]:
                used, spare = ([self._places[lemma] for lemma in lemmas] for lemmas in permit)
                self._exceptions = self._exceptions | {place: (used, spare)}
            if self._jobs > 1 and self._is_worth_sharing(entry):
                shares = (slice(first, None, self._jobs) for first in range(self._jobs))
                yield from (Task(place, self._exceptions, share) for share in shares)
            else:
                yield Task(place, self._exceptions)

    def _is_worth_sharing(self, entry: Entry) -> bool:
        links = len(longest_chain(entry))
        # A link that was checked before has left at least two notes.
        return (
            links >= self._long and links - self._proofs.cache.notes(entry).count // 2 >= _LINKS_WORTH_SHARING
        )
