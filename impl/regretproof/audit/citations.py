"""Says which theorem, check or fuzz run a name in a ledger means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from regretproof.audit.evidence import Kind, Source
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language import bundled
from regretproof.language.folders import is_bundled, thm_files
from regretproof.language.syntax import Entry
from regretproof.schemas import suggestion

BUNDLED = "bundled:"
_EXPERIMENTS = ("check:", "fuzz:")
# Checks that stored ledgers may cite, with the theorem that now shows the same for all sizes.
_SUPERSEDED = {
    "check:functions-are-counted": BUNDLED + "macleod_2",
    "check:pool-is-symmetric": BUNDLED + "one_entry_has_its_variants",
    "check:first-vote-is-a-tie": BUNDLED + "untrained_pool_is_even",
    "check:one-state-guesses-the-commonest": BUNDLED + "one_state_guesses_the_commonest",
}


def _files_near(ledger: Path) -> Iterator[Path]:
    """The .thm files of the ledger's folder, of its repository, and of the current folder."""
    folder = ledger.resolve().parent
    repositories = [parent for parent in folder.parents if (parent / ".git").exists()][:1]
    everything = (Path.home(), Path(folder.anchor))
    for root in dict.fromkeys([folder, *repositories, Path.cwd()]):
        with suppress(InputError):
            found = sorted(root.glob("*.thm")) if root in everything else thm_files([root])
            yield from (file for file in found if not is_bundled(file))


def _states(file: Path, name: str) -> bool:
    """By its header alone, since a file with a fault in it still shows what the author meant."""
    header = rf"(?im)^\W*(theorem|erratum|lemma)\s+{re.escape(name)}\b"
    with suppress(InputError):
        return re.search(header, read_text(file)) is not None
    return False


class Citations:
    """`own` are the theorems in the files that the command names."""

    def __init__(self, own: Sequence[Entry]) -> None:
        counts = Counter(entry.name for entry in own)
        self.own = {e.name if counts[e.name] == 1 else f"{e.file}:{e.name}": e for e in own}
        self._repeated = {name for name, count in counts.items() if count > 1}
        self._near: dict[Path, list[Path]] = {}
        self.entries: dict[Source, Entry] = {}  # of the sources that were asked for

    @cached_property
    def _bundled(self) -> set[str]:
        """Only their names, since reading the whole library takes seconds. An axiom is no evidence."""
        lemmas = (name for name, file in bundled.standard_files().items() if file != bundled.AXIOM_FILE)
        return {*lemmas, *bundled.specification()}

    @cached_property
    def _experiments(self) -> dict[str, Source]:
        from regretproof.audit import experiments  # loads the inductors, which is slow

        return experiments.sources()

    def source_of(self, name: str, entry: Entry) -> Source:
        source = Source(name, Kind.COUNTEREXAMPLE if entry.is_erratum else Kind.PROOF, entry.is_erratum)
        self.entries[source] = entry
        return source

    def resolve(self, name: str, ledger: Path) -> Source:
        name = _SUPERSEDED.get(name, name)
        if name in self.own:
            return self.source_of(name, self.own[name])
        if name in self._repeated:
            raise InputError(f"several files state a theorem named {name}; cite one as FILE:{name}")
        if name.startswith(_EXPERIMENTS) and name in self._experiments:
            return self._experiments[name]
        if (bare := name.removeprefix(BUNDLED)) not in self._bundled:
            known = (
                self._experiments if name.startswith(_EXPERIMENTS) else [*self.own, *sorted(self._bundled)]
            )
            advice = suggestion(bare, known) or "; name your .thm files in the command too"
            raise InputError(f"no theorem, check or fuzz run is named {name}{advice}")
        entry = bundled.specification().get(bare) or bundled.standard(bare)
        if is_bundled(ledger.resolve()):
            return self.source_of(bare, entry)
        if name == bare:
            self._refuse_namesake(name, ledger)
        return self.source_of(BUNDLED + bare, entry)

    def _refuse_namesake(self, name: str, ledger: Path) -> None:
        if ledger not in self._near:
            self._near[ledger] = list(dict.fromkeys(_files_near(ledger)))
        for file in self._near[ledger]:
            if _states(file, name):
                raise InputError(
                    f"{name} is stated in {file}, and is also a bundled theorem; name that file in the"
                    f" command too, or cite the bundled one as {BUNDLED}{name}"
                )
