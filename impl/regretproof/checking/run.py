"""Reads what is to be checked, and checks it."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from regretproof.checking.checker import Checker, Progress
from regretproof.checking.examiner import Options
from regretproof.checking.report import Report
from regretproof.checking.results import TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.errors import InputError
from regretproof.language import bundled
from regretproof.language.folders import thm_files
from regretproof.language.reader import read_entries
from regretproof.language.source import read_blocks, split_blocks
from regretproof.language.syntax import Entry
from regretproof.latex.tex.files import papers_and_others
from regretproof.logic.terms import release_idle_terms

__all__ = ["Checker", "Options", "check", "check_entries", "check_sources", "load"]

_MARKED_TEXT = re.compile(r"^\s*(%@|\\documentclass)", re.MULTILINE)


@with_deep_stack
def load(sources: Sequence[str | PathLike[str]] = ()) -> list[Entry]:
    """The entries of these texts, files and folders; with none, those that come with the package."""
    release_idle_terms()
    if not sources:
        return [*bundled.library().values(), *bundled.specification().values()]
    texts = [source for source in sources if isinstance(source, str) and "\n" in source]
    files = [read_blocks(file) for file in thm_files(Path(each) for each in sources if each not in texts)]
    files += [split_blocks(text, Path(f"<text {place}>")) for place, text in enumerate(texts, 1)]
    return read_entries(files, bundled.Usable())


def check_entries(entries: Sequence[Entry], options: Options, progress: Progress | None = None) -> Report:
    return Checker(entries, options, progress).report(entries)


@with_deep_stack
def check_sources(
    sources: Sequence[str | PathLike[str]],
    options: Options,
    progress: Progress | None = None,
    passed: dict[str, TheoremResult] | None = None,
) -> Report:
    """`passed` may be kept between calls, and then spares what is unchanged."""
    texts = [source for source in sources if isinstance(source, str) and "\n" in source]
    files, others = papers_and_others(Path(source) for source in sources if source not in texts)
    papers: dict[Path, str | None] = dict.fromkeys(files)
    papers |= {Path(f"<paper {n}>"): text for n, text in enumerate(filter(_MARKED_TEXT.search, texts), 1)}
    theorems: list[str | Path] = [*others, *(text for text in texts if not _MARKED_TEXT.search(text))]
    entries, passed = load(theorems) if theorems or not papers else [], {} if passed is None else passed
    checker = Checker(entries, options, progress)
    if not papers:
        return checker.report_again(passed)
    from regretproof.checking.papers.run import check_papers

    return check_papers(papers, entries, checker, passed)


def check(
    *sources: str | PathLike[str],
    cache: bool = True,
    jobs: int | None = None,
    second_opinion: bool = False,
    explain: bool = False,
) -> Report:
    """Checks .thm files, LaTeX papers and folders; with no source, the proofs that come with the package.

    A string of more than one line is the text of a .thm file or of a paper. Wrong input raises `InputError`.
    """
    if not all(sources):
        raise InputError("there is nothing to check: give .thm text, files or folders")
    for source in sources:
        if not isinstance(source, str | PathLike):
            advice = "write check(*paths) for several"
            raise InputError(f"a source is text or a path, and not {type(source).__name__}: {advice}")
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"jobs must be a whole number from 1 on, and not {jobs!r}")
    return check_sources(sources, Options(cache, jobs, second_opinion, explain=explain))
