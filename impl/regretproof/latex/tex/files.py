"""Finds the files that a paper reads, and the papers in a folder."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.folders import files_under, is_from_latex
from regretproof.latex.tex.lexer import MARKED_LINE, read_source

SOURCES = (".tex", ".sty", ".cls", ".ltx", ".def")
# These hold no display that could be checked.
PICTURES_AND_LISTS = (".pgf", ".tikz", ".pdf_t", ".pdf_tex", ".eps_tex", ".pstex_t", ".pdftex_t", ".bbl")
_COMMENT = re.compile(r"(?<!\\)%.*")
_INPUT = re.compile(
    r"\\(?:input|include|subfile|usepackage|RequirePackage|(?:sub)?import\s*{([^{}]*)})(?![a-zA-Z])"
    r"\s*(?:\[[^][]*\]\s*)?(?:{([^{}]*)}|([^\s{}\\]+))"
)


def is_tex(path: Path) -> bool:
    return path.suffix.lower() == ".tex"


def located(name: str, folders: Iterable[Path], ending: str) -> Path | None:
    """The regular file that the name means. As in TeX, the name with the ending added comes first."""
    for folder in folders:
        for candidate in (name + ending, name):
            if os.path.isfile(file := os.path.normpath(os.path.join(folder, candidate))):
                return Path(file)
    return None


def is_source(file: Path) -> bool:
    return all(Path(each).suffix.lower() in SOURCES for each in (file, os.path.realpath(file)))


class _Glance(NamedTuple):
    is_marked: bool
    names: tuple[str, ...]  # Of what it reads.


@lru_cache(maxsize=4096)
def _glance_at(file: Path, version: tuple[int, int]) -> _Glance:
    text = read_source(file)
    found = _INPUT.findall(_COMMENT.sub("", text))
    names = (os.path.join(folder, name.strip()) for folder, a, b in found for name in (a or b).split(","))
    return _Glance(bool(MARKED_LINE.search(text)), tuple(names))


def _glance(file: Path) -> _Glance:
    """What is wrong with a file is reported when it is read in earnest."""
    with suppress(OSError, InputError):
        status = file.stat()
        return _glance_at(file, (status.st_mtime_ns, status.st_size))
    return _Glance(False, ())


def files_of(paper: Path) -> list[Path]:
    """The paper and all that it reads, as far as a glance shows."""
    files, seen = [paper], {os.path.realpath(paper)}
    for file in files:
        for name in _glance(file).names:
            for ending in (".tex", ".sty"):
                found = located(name, (paper.parent, file.parent), ending)
                if found and is_source(found) and os.path.realpath(found) not in seen:
                    seen.add(os.path.realpath(found))
                    files.append(found)
    return files


def outermost(files: Iterable[Path]) -> list[Path]:
    """Those that none of the others reads. Of files that read each other, the first is kept."""
    reads = {file: {os.path.realpath(part) for part in files_of(file)} for file in files}
    kept: dict[str, Path] = {}
    covered: set[str] = set()
    for file in sorted(reads, key=lambda file: -len(reads[file])):
        if (place := os.path.realpath(file)) not in covered:
            kept[place] = file
            covered |= reads[file]
    return [file for file in reads if kept.get(os.path.realpath(file)) == file]


def is_marked(paper: Path) -> bool:
    """Whether it has a `%@` line, perhaps in a file that it reads."""
    return any(_glance(file).is_marked for file in files_of(paper))


def is_main_file(file: Path) -> bool:
    """Whether it is a marked paper, which no file in its folder or in the two above it reads."""
    if not is_marked(file):
        return False
    near = (other for folder in file.parents[:3] for other in sorted(folder.glob("*.tex")))
    return file in outermost(dict.fromkeys([*near, file]))


def papers_under(folder: Path) -> list[Path]:
    return outermost(filter(is_marked, filter(Path.is_file, files_under(folder, ".tex"))))


def papers_and_others(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The papers that are named or are in the folders named, and the paths that are left for .thm files."""
    papers: list[Path] = []
    others: list[Path] = []
    for path in paths:
        found = papers_under(path) if os.path.isdir(path) else [path] if is_tex(path) else []
        papers += found
        if not found or (os.path.isdir(path) and not all(map(is_from_latex, files_under(path, ".thm")))):
            others.append(path)
    return outermost(papers), others
