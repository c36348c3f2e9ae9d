"""Turns entries into lemmas. A lemma's own proof is found only when a finished proof rests on it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import takewhile

from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.language.tags import Tag, usages
from regretproof.logic import kernel
from regretproof.logic.definitions import DEFINITIONS
from regretproof.logic.kernel import Theorem
from regretproof.prover.facts import assumed, by_z3
from regretproof.prover.lemmas import Lemma, Library


def _axiom_theorem(entry: Entry) -> Theorem:
    """The axiom or the definition, with its conditions as hypotheses."""
    theorem = (kernel.definition if entry.name in DEFINITIONS else kernel.axiom)(entry.name)
    if not entry.statement.hypotheses:
        return theorem
    conditions = by_z3(theorem.claim.args[0], map(assumed, entry.statement.premises))
    return kernel.modus_ponens(theorem, conditions.theorem())


class _Named(Mapping[str, Lemma]):
    """Some of the standard lemmas. Each is read when it is first asked for."""

    def __init__(self, store: "LemmaStore", names: Mapping[str, object]) -> None:
        self._store, self._names = store, names

    def __getitem__(self, name: str) -> Lemma:
        if name not in self._names:
            raise KeyError(name)
        return self._store.standard(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class LemmaStore:
    def __init__(self, theorem_of: Callable[[Entry], Theorem]) -> None:
        """`theorem_of` derives an entry's conclusion, or raises `KernelError`."""
        self._theorem_of = theorem_of
        self._lemmas: dict[Entry, Lemma] = {}
        self.origins: dict[Theorem, Entry] = {}  # of the lemmas that were needed so far

    def _derived(self, entry: Entry) -> Theorem:
        theorem = _axiom_theorem(entry) if entry.file == bundled.AXIOM_FILE else self._theorem_of(entry)
        self.origins[theorem] = entry
        return theorem

    def _lemma(self, stated: Entry, whole: Callable[[], Entry]) -> Lemma:
        if stated not in self._lemmas:
            statement, derive = stated.statement, cache(lambda: self._derived(whole()))
            conclusion = statement.meaning(statement.conclusion.term)
            uses = {tag: usages(tag, statement) for tag in map(Tag, stated.tags)}
            self._lemmas[stated] = Lemma(stated.name, statement.premises, conclusion, derive, uses)
        return self._lemmas[stated]

    def standard(self, name: str) -> Lemma:
        return self._lemma(bundled.standard_statement(name), partial(bundled.standard, name))

    def lemma(self, entry: Entry) -> Lemma:
        return self.standard(entry.name) if bundled.is_standard(entry) else self._lemma(entry, lambda: entry)

    @cached_property
    def _plain(self) -> Library:
        return Library(_Named(self, bundled.standard_files()))

    def library_for(self, entry: Entry, proved: Iterable[Entry]) -> Library:
        """The standard lemmas, of which one may use only those before it, and the tagged ones of `proved`."""
        names: Mapping[str, object] = bundled.standard_files()
        if bundled.is_standard(entry):
            names = dict.fromkeys(takewhile(entry.name.__ne__, names))
        own = sorted((lemma for lemma in proved if lemma.tags), key=lambda lemma: (lemma.file, lemma.line))
        if not own and not bundled.is_standard(entry):
            return self._plain.for_another_proof()
        return Library(_Named(self, names), list(map(self.lemma, own)))
