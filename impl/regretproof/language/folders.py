"""Finds .thm files: the user's, and those that come with the package."""

import os
import re
from collections import deque
from collections.abc import Iterable
from glob import escape, glob
from pathlib import Path

from regretproof.errors import InputError

MAX_FILE_BYTES = 8 * 2**20

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the two folders inside the package; a checkout holds them beside impl/.
_ROOT = _PACKAGE if (_PACKAGE / "spec").is_dir() else _PACKAGE.parents[1]
SPEC, PROOFS = _ROOT / "spec", _ROOT / "proofs"

_LATEX_COMMAND = re.compile(r"\s*\\(?!begin|documentclass)[A-Za-z@]")
_OUR_LINE = re.compile(r"^[ \t]*(theorem|erratum|proof|theory|def|show|calc)\s", re.I | re.M)


def _glance(file: Path) -> str | None:
    """The text, for a search in it. What is wrong with a file is reported when it is read in earnest."""
    try:
        if not file.is_file():
            return None
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(MAX_FILE_BYTES)
    except OSError:
        return None


def is_from_latex(file: Path) -> bool:
    """Whether it is a list of theorems that a LaTeX package such as ntheorem wrote. That may be empty."""
    text = _glance(file)
    if text is None:
        return False
    return not text.strip() or bool(_LATEX_COMMAND.match(text) and not _OUR_LINE.search(text))


def _ends_in(ending: str, name: str) -> bool:
    """Hidden files are editors' own."""
    return name[0] != "." and name.lower().endswith(ending)


def files_under(top: Path, ending: str) -> list[Path]:
    """Each file once. Links come last, so that a file keeps its own path where it has one."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", error.filename)

    waiting, seen = deque([top]), set()
    found: list[Path] = []
    while waiting:
        start = len(found)
        for parent, folders, names in os.walk(waiting.popleft(), onerror=refuse):
            if (place := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(place)
            # An installed package may hold theorems that are not the user's.
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "site-packages")
            waiting += (Path(parent, name) for name in folders if Path(parent, name).is_symlink())
            found += (Path(parent, name) for name in names if _ends_in(ending, name))
        found[start:] = sorted(found[start:], key=lambda file: (file.is_symlink(), file))
    return _each_once(found)


def _each_once(files: Iterable[Path]) -> list[Path]:
    first: dict[str, Path] = {}
    for file in files:
        first.setdefault(os.path.realpath(file), file)
    return list(first.values())


def thm_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the .thm files in the folders named, each once."""
    files: list[Path] = []
    for path in paths:
        found = [path]
        if os.path.isdir(path):
            found = [file for file in files_under(path, ".thm") if not is_from_latex(file)]
        if not found:
            raise InputError("holds no .thm file with a theorem, and no .tex file with a `%@` line", path)
        files += found
    return _each_once(files)


def is_bundled(file: Path) -> bool:
    place = Path(os.path.realpath(file))
    return place.is_relative_to(SPEC) or place.is_relative_to(PROOFS)


def folders_near(home: Path) -> list[Path]:
    """The folder, those directly in it, the one above it, and `theories` in that."""
    inside = (Path(path) for path in glob(os.path.join(escape(str(home)), "*", "")))
    return [home, *sorted(inside), home / os.pardir, home / os.pardir / "theories"]


def headers_in(folder: Path) -> dict[tuple[str, str], Path]:
    """The file of each theorem and theory directly in the folder."""
    others = sorted(other for other in folder.glob("*") if _ends_in(".thm", other.name))
    header = re.compile(r"^[ \t]*(theorem|erratum|theory)[ \t]+([\w.-]+)[ \t]*[\[:]", re.I | re.M)
    return {
        ("theory" if keyword.lower() == "theory" else "theorem", name): other
        for other in others
        for keyword, name in header.findall(_glance(other) or "")
    }
