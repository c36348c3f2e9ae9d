"""Examines many theorems on all cores, each as soon as those that it uses are done."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from regretproof.checking.cache import Notes
from regretproof.checking.proving import Permit, Proofs
from regretproof.checking.results import TheoremResult
from regretproof.checking.verdicts import Examination, written_steps
from regretproof.checking.workers import Workers
from regretproof.language.bundled import is_standard
from regretproof.language.syntax import Calc, Entry, nested
from regretproof.logic.statements import Claim

_LINKS_WORTH_SHARING = 8
Answer = TheoremResult | Exception | None  # None if the process died


class _Task(NamedTuple):
    """Between processes, an entry is named by its place."""

    place: int
    share: int | None = None  # to search only every so many links of its longest chain, from this one on


class _Permitted(NamedTuple):
    place: int
    used: list[int]
    spare: list[int]


def _longest_chain(entry: Entry) -> Sequence[Claim]:
    return max((step.links for step, _ in nested(entry.steps) if isinstance(step, Calc)), key=len, default=())


class Batch:
    """`uses` holds the entries to examine, each with those of them that it must wait for.
    `permit` is asked just before each. An entry that waits for a cycle is left out."""

    def __init__(
        self,
        uses: Mapping[Entry, Sequence[Entry]],
        proofs: Proofs,
        permit: Callable[[Entry], Permit],
        examine: Callable[[Entry], Answer],
        jobs: int,
    ) -> None:
        self._proofs, self._permit, self._examine, self._jobs = proofs, permit, examine, jobs
        self._entries = list(dict.fromkeys([*uses, *proofs.permits]))
        self._places = {entry: place for place, entry in enumerate(self._entries)}
        self._sizes = {entry: len(list(written_steps(entry))) for entry in uses}
        self._long = max(_LINKS_WORTH_SHARING, sum(self._sizes.values()) // jobs)
        self._awaited = {lemma for lemmas in uses.values() for lemma in lemmas}
        self._sorter = TopologicalSorter(uses)
        self._workers = Workers(self._work, jobs, self._hear)

    def answers(self) -> Generator[tuple[Entry, Answer], None, None]:
        with suppress(CycleError):
            self._sorter.prepare()
        waiting = deque(self._ready())
        shares = Counter[int]()
        with closing(self._workers.results(waiting)) as replies:
            for task, reply in replies:
                answer, notes = reply or (None, {})
                if notes:
                    self._proofs.cache.merge(notes)
                    self._workers.news.append(notes)
                if task.share is None:
                    yield self._entries[task.place], answer
                    self._sorter.done(self._entries[task.place])
                    waiting.extendleft(reversed(list(self._ready())))
                else:
                    shares[task.place] += 1
                    if shares[task.place] == self._jobs:
                        waiting.appendleft(_Task(task.place))

    def _urgency(self, entry: Entry) -> tuple[bool, bool, int]:
        """What others need comes first, and then what is long, so that no core is left with a tail."""
        if is_standard(entry):
            return False, False, 0
        return True, entry not in self._awaited, -self._sizes[entry]

    def _ready(self) -> Iterator[_Task]:
        for entry in sorted(self._sorter.get_ready(), key=self._urgency):
            place, permit = self._places[entry], self._permit(entry)
            self._proofs.permits[entry] = permit
            used, spare = ([self._places[lemma] for lemma in lemmas] for lemmas in permit)
            self._workers.news.append(_Permitted(place, used, spare))
            shares = range(self._jobs) if self._is_worth_sharing(entry) else [None]
            yield from (_Task(place, share) for share in shares)

    def _is_worth_sharing(self, entry: Entry) -> bool:
        links = len(_longest_chain(entry))
        if self._jobs < 2 or links < self._long:
            return False
        # A link that was checked before has left at least two notes.
        return links - self._proofs.cache.notes(entry).count // 2 >= _LINKS_WORTH_SHARING

    def _hear(self, news: _Permitted | dict[str, Notes]) -> None:
        if isinstance(news, _Permitted):
            used, spare = (tuple(self._entries[place] for place in part) for part in (news.used, news.spare))
            self._proofs.permits[self._entries[news.place]] = Permit(frozenset(used), spare)
        else:
            self._proofs.cache.merge(news)

    def _work(self, task: _Task) -> tuple[Answer, dict[str, Notes]]:
        entry, answer = self._entries[task.place], None
        if task.share is None:
            answer = self._examine(entry)
        else:
            self._search_links(entry, task.share)
        self._proofs.cache.save(entry)
        return answer, self._proofs.cache.news()

    def _search_links(self, entry: Entry, share: int) -> None:
        """Leaves notes, from which the entry's examination then replays these links."""
        links = _longest_chain(entry)
        mine = {id(link) for link in links[share :: self._jobs]}
        with suppress(Exception):
            Examination(
                self._proofs, entry, lambda claim: id(claim) in mine or claim.line < links[0].line
            ).steps()
