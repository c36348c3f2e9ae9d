"""Makes a test of each theorem of a .thm file, and of each chain of a LaTeX paper with `%@` lines.

The checker is imported only once such a file is found.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.checking.results import TheoremResult
    from regretproof.checking.run import Checker
    from regretproof.language.syntax import Entry


def _is_worker(config: pytest.Config) -> bool:
    """A pytest-xdist worker gets only some of the tests, and the other cores are taken."""
    return hasattr(config, "workerinput")


class _Collection:
    """The files of one pytest run. They are read together, so that one may hold the proofs of another."""

    def __init__(self) -> None:
        self.files: dict[Path, None] = {}
        self.errors: dict[Path, InputError] = {}
        self.entries: dict[tuple[Path, str], Entry] = {}
        self.results: dict[Entry, TheoremResult] = {}
        self._checker: Checker | None = None

    def _read(self) -> None:
        from regretproof.checking.run import load

        while not self.entries and (files := [file for file in self.files if file not in self.errors]):
            try:
                self.entries = {(entry.file.resolve(), entry.name): entry for entry in load(files)}
            except InputError as error:
                self.errors |= {
                    file: error for file in files if error.file == file or error.file not in files
                }

    def entry(self, file: Path, name: str | None) -> "Entry | None":
        self._read()
        if file in self.errors:
            raise self.errors[file]
        return None if name is None else self.entries[file.resolve(), name]

    def checker(self, config: pytest.Config) -> "Checker":
        from regretproof.checking.run import Checker, Options

        if self._checker is None:
            self._read()
            options = Options(
                cache=not config.getoption("thm_no_cache"),
                jobs=1 if _is_worker(config) else None,
                second_opinion=config.getoption("thm_second_opinion"),
            )
            self._checker = Checker(list(self.entries.values()), options)
        return self._checker

    def result(self, entry: "Entry", item: pytest.Item) -> "TheoremResult":
        if entry not in self.results:
            chosen = (
                [item]
                if _is_worker(item.config)
                else [each for each in item.session.items if each.path == item.path]
            )
            file = item.path.resolve()
            entries = [self.entries[key] for each in chosen if (key := (file, each.name)) in self.entries]
            self.results |= zip(entries, self.checker(item.config).report(entries).theorems, strict=True)
        return self.results[entry]


_REMARK = "regretproof"  # the name of the property that holds a remark on a passing theorem
_COLLECTION = pytest.StashKey[_Collection]()


class TheoremItem(pytest.Item):
    """With no theorem, the test that a file of proofs alone can be read."""

    def __init__(self, *, theorem: str | None, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.theorem, self.line = theorem, line

    def result(self, collection: _Collection) -> "TheoremResult | None":
        entry = collection.entry(self.path, self.theorem)
        return None if entry is None else collection.result(entry, self)

    def runtest(self) -> None:
        try:
            if (result := self.result(self.config.stash.setdefault(_COLLECTION, _Collection()))) is None:
                return
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not result.ok:
            pytest.fail(repr(result), pytrace=False)
        self.add_report_section("call", "theorem", repr(result))
        self.user_properties += [(_REMARK, str(remark)) for remark in result.remarks()]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


class TheoremFile(pytest.File):
    def collect(self) -> Iterator[TheoremItem]:
        from regretproof.language.source import read_blocks

        try:
            blocks = [block for block in read_blocks(self.path) if block.is_entry]
        except InputError as error:
            raise self.CollectError(str(error)) from None
        self.config.stash.setdefault(_COLLECTION, _Collection()).files[self.path] = None
        for block in blocks:
            yield TheoremItem.from_parent(self, name=block.name, theorem=block.name, line=block.header.number)
        if not blocks:
            yield TheoremItem.from_parent(self, name="proofs", theorem=None, line=1)


class ChainItem(TheoremItem):
    parent: "PaperFile"

    def result(self, collection: _Collection) -> "TheoremResult":
        return self.parent.result(self.name, collection)


class PaperFile(pytest.File):
    def collect(self) -> Iterator[ChainItem]:
        from regretproof.checking.papers.run import PaperCheck

        try:
            self._check = PaperCheck(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        self._results: dict[str, TheoremResult] = {}
        for chain in self._check.paper.chains:
            line = chain.place.line if chain.place.file == str(self.path) else 1
            yield ChainItem.from_parent(self, name=chain.name, theorem=chain.name, line=line)

    def result(self, name: str, collection: _Collection) -> "TheoremResult":
        """The paper is checked as a whole, so a chain has one verdict whichever tests are chosen."""
        if not self._results:
            checker = collection.checker(self.config)
            results = self._check.results(checker, list(collection.entries.values()), {})
            self._results = {result.name: result for result in results}
        return self._results[name]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("regretproof")
    group.addoption("--thm-no-cache", action="store_true", help="Prove .thm files from scratch.")
    group.addoption(
        "--thm-second-opinion",
        action="store_true",
        help="Have cvc5, SymPy and mpmath repeat the calculations that each verdict rests on.",
    )


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Remarks are not warnings, since `-W error` would make them fail what the command passes."""
    passed = terminalreporter.getreports("passed")
    remarks = [text for report in passed for name, text in report.user_properties if name == _REMARK]
    if remarks:
        terminalreporter.section("remarks on theorems that passed", yellow=True)
        for remark in remarks:
            terminalreporter.line(remark)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".thm", ".tex") or file_path.name.startswith("."):
        return None
    if file_path.suffix.lower() == ".tex":
        from regretproof.latex.tex.files import is_main_file

        is_wanted = parent.session.isinitpath(file_path) or is_main_file(file_path)
        return PaperFile.from_parent(parent, path=file_path) if is_wanted else None
    from regretproof.language.folders import is_from_latex

    if is_from_latex(file_path) and not parent.session.isinitpath(file_path):
        return None
    return TheoremFile.from_parent(parent, path=file_path)
