"""Which of TeX's conditionals are open, and what is known of them."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from regretproof.latex.tex.stream import Stream

_CONSTANTS = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}  # Only formulas are read.
_OPERANDS = {"\\ifx": 2, "\\ifdefined": 1}


class _Branch(NamedTuple):
    is_taken: bool | None  # None where it is not known.
    is_constant: bool


@dataclass
class Conditionals:
    macros: Container[str]

    def __post_init__(self) -> None:
        self.switches: dict[str, bool | None] = {}  # Those of `\newif`.
        self._open: list[_Branch] = []
        self._doubts = self._mutes = 0

    @property
    def is_in_doubt(self) -> bool:
        """Whether another build of the paper might take another branch."""
        return self._doubts > 0

    @property
    def is_muted(self) -> bool:
        """Whether the text here is known not to be printed."""
        return self._mutes > 0

    @property
    def is_constant(self) -> bool:
        """Whether the innermost one takes the same branch in every build."""
        return bool(self._open) and self._open[-1].is_constant

    @property
    def depth(self) -> int:
        return len(self._open)

    def opens(self, text: str, stream: Stream) -> bool:
        """A command such as `\\ifthenelse` takes its branches as arguments, and has no `\\fi`."""
        if text in self.switches or text in _CONSTANTS:
            return True
        return (
            text.startswith("\\if") and text not in self.macros and text != "\\iff" and stream.peek() != "{"
        )

    def _enter(self, branch: _Branch, stream: Stream) -> None:
        self._open.append(branch)
        self._doubts += not branch.is_constant
        self._mutes += branch.is_taken is False
        if branch == (False, True):
            self._skip(stream)

    def _leave(self) -> _Branch:
        branch = self._open.pop()
        self._doubts -= not branch.is_constant
        self._mutes -= branch.is_taken is False
        return branch

    def _skip(self, stream: Stream) -> None:
        depth = 0
        while stream.waiting and (depth or stream.waiting[-1].text not in ("\\else", "\\fi")):
            text = stream.waiting.pop().text
            depth += self.opens(text, stream) - (text == "\\fi")

    def begin(self, text: str, stream: Stream) -> bool:
        """Returns whether the branch is known."""
        for _ in range(_OPERANDS.get(text, 0)):
            stream.waiting[-1:] = []
        is_taken = _CONSTANTS.get(text, self.switches.get(text))
        self._enter(_Branch(is_taken, text in _CONSTANTS), stream)
        return is_taken is not None

    def turn(self, text: str, stream: Stream) -> bool:
        """At `\\else` or `\\fi`. Returns whether the branch was known."""
        if not self._open:
            return False
        is_taken, is_constant = self._leave()
        if text == "\\else":
            self._enter(_Branch(None if is_taken is None else not is_taken, is_constant), stream)
        return is_taken is not None

    def close_down_to(self, depth: int) -> None:
        """A command that was wrongly taken for a conditional must not cast doubt on all that follows."""
        while len(self._open) > depth:
            self._leave()

    def set_by(self, text: str, is_sure: bool) -> bool:
        """Obeys a command such as `\\drafttrue`, and returns whether it is one."""
        for ending, value in (("true", True), ("false", False)):
            if text.endswith(ending) and (name := f"\\if{text[1 : -len(ending)]}") in self.switches:
                self.switches[name] = value if is_sure and not self.is_in_doubt else None
                return True
        return False
