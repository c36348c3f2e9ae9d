"""Turns entries into lemmas. A lemma's own proof is found only when a finished proof rests on it."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import takewhile

from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.logic import kernel
from regretproof.logic.kernel import Theorem
from regretproof.prover.facts import assumed, by_z3
from regretproof.prover.lemmas import Lemma, Library


def _axiom_theorem(entry: Entry) -> Theorem:
    """The axiom, with its conditions as hypotheses."""
    theorem = kernel.axiom(entry.name)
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
        return self._store.lemma(bundled.standard(name))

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
        self._inequalities = [name for name, tags in bundled.standard_tags().items() if "bound" in tags]

    def _derived(self, entry: Entry) -> Theorem:
        theorem = _axiom_theorem(entry) if entry.file == bundled.AXIOM_FILE else self._theorem_of(entry)
        self.origins[theorem] = entry
        return theorem

    def lemma(self, entry: Entry) -> Lemma:
        if entry not in self._lemmas:
            statement, derive = entry.statement, cache(lambda: self._derived(entry))
            conclusion = statement.meaning(statement.conclusion.term)
            self._lemmas[entry] = Lemma(entry.name, statement.premises, conclusion, derive)
        return self._lemmas[entry]

    def library_for(self, entry: Entry) -> Library:
        """What the entry's proof may use unasked. A standard lemma may use only those before it."""
        names: Mapping[str, object] = bundled.standard_files()
        if bundled.is_standard(entry):
            names = dict.fromkeys(takewhile(entry.name.__ne__, names))
        return Library(_Named(self, names), [name for name in self._inequalities if name in names])
