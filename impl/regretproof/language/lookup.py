"""Finds the theory or the `def` that a name means."""

import difflib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.defs import Def, read_def
from regretproof.language.folders import SPEC, folders_near, headers_in, is_bundled
from regretproof.language.source import Block, Line, read_blocks

THEORIES = SPEC / "theories"


@cache
def _bundled_defs() -> dict[str, Def]:
    defs: dict[str, Def] = {}
    for block in read_blocks(THEORIES / "definitions.thm"):
        defs[block.name] = read_def(block.header, defs)
    return defs


@cache
def bundled_theories() -> dict[str, Block]:
    blocks = (block for file in sorted(THEORIES.glob("*.thm")) for block in read_blocks(file))
    return {block.name: block for block in blocks if block.header.keyword == "theory"}


def identity(line: Line) -> tuple[str, int]:
    """The same however the line's file was named."""
    return os.path.realpath(line.file), line.number


class Lookup:
    """Among the blocks that are read together, and then among the bundled ones."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.theories: dict[str, list[Block]] = {}
        self._defs: dict[Line, Def] = {}
        self._headers_in = cache(headers_in)
        for block in blocks:
            if block.header.keyword == "def":
                self._def(block)
            elif block.header.keyword == "theory":
                same = self.theories.setdefault(block.name, [])
                if same and same[-1].header.file == block.header.file:
                    raise block.header.error(
                        f"{block.name} is already stated on line {same[-1].header.number}"
                    )
                same.append(block)

    def _def(self, block: Block) -> Def:
        if block.header not in self._defs:
            above = self.defs(block)
            for user in (above[name] for name in block.defs if block.name in above[name].free):
                cause = f"{block.name} already has another meaning on line {user.line.number}"
                raise block.header.error(f"{cause}: give this one another name, or move it up")
            self._defs[block.header] = read_def(block.header, above)
        return self._defs[block.header]

    def defs(self, block: Block) -> Mapping[str, Def]:
        """Those that serve the block."""
        return _bundled_defs() | {name: self._def(above) for name, above in block.defs.items()}

    def defs_in(self, file: Path, after: int = 0) -> dict[str, Def]:
        return {
            each.name: each for line, each in self._defs.items() if line.file == file and line.number > after
        }

    def theory(self, name: str, line: Line) -> Block:
        """That of the line's own file, or else of its folder, of another file, or of the package."""
        everywhere = self.theories.get(name, [])
        in_file = [block for block in everywhere if block.header.file == line.file]
        in_folder = [block for block in everywhere if block.header.file.parent == line.file.parent]
        # What comes with the package means the same whatever is checked with it.
        found = in_file or ([] if is_bundled(line.file) else in_folder or everywhere)
        if found[1:]:
            one, other = (block.header.file for block in found[:2])
            raise line.error(f"the theory {name} is stated in both {one} and {other}: rename one")
        if found:
            return found[0]
        self.refuse_unread("theory", name, line.file, line.number)
        if name not in bundled_theories():
            close = difflib.get_close_matches(name, [*self.theories, *bundled_theories()], 1)
            advice = f"did you mean {close[0]}?" if close else "check its file together with this one"
            raise line.error(f"no theory is named {name}: {advice}")
        return bundled_theories()[name]

    def refuse_unread(self, kind: str, name: str, file: Path, line: int) -> None:
        """For a name that is in none of the files given. It must not mean a bundled one by accident."""
        if is_bundled(file) or not os.path.isfile(file):
            return
        # A theory decides what is claimed, and a lemma only how it is proved.
        folders = folders_near(file.parent) if kind == "theory" else [file.parent, file.parent / "theories"]
        for other in filter(None, (self._headers_in(folder).get((kind, name)) for folder in folders)):
            cause = f"the {kind} {name} is stated in {other}, which is not being checked"
            advice = "check both files together, or copy it here; to mean a bundled one, rename it"
            raise InputError(f"{cause}: {advice}", file, line)
