"""Declarations belong to the whole theorem. This refuses those whose place in the text says otherwise."""

from collections.abc import Iterator, Sequence

from regretproof.errors import InputError
from regretproof.language.source import SUMMARY, Block, Line
from regretproof.language.steps import LINKS, STRAY_LINK, opens_steps
from regretproof.language.syntax import Have, Step, nested
from regretproof.language.text import display_name
from regretproof.logic.statements import Definition, Recursion


def _under(lines: Sequence[Line]) -> Iterator[tuple[Line, tuple[Line, ...]]]:
    """Each line, with the `have` and `show` lines that it is indented under, the outermost first."""
    around: list[Line] = []
    for line in lines:
        while around and (
            line.indent <= around[-1].indent or (line.keyword == "show" and not opens_steps(around[-1]))
        ):
            around.pop()
        yield line, tuple(around)
        if line.keyword in ("have", "show"):
            around.append(line)


def refuse_misplaced_hypotheses(lines: Sequence[Line]) -> None:
    chain_indent, hypothesis = 0, None
    for line, around in _under(lines):
        for have in around if line.keyword == "assume" else ():
            if have.keyword == "have" or opens_steps(have):
                cause = "`assume` here would be a hypothesis of the whole theorem: move it up"
                advice = f"make the claim on line {have.number} implies(p, q), whose steps know p"
                raise line.error(f"{cause}, or {advice}")
        # Unless the hypothesis stands among the links, a link after it may be meant to continue it.
        if line.keyword in LINKS and hypothesis and hypothesis.indent < max(line.indent, chain_indent + 1):
            raise line.error(STRAY_LINK)
        if line.keyword == "calc":
            chain_indent = line.indent
        if line.keyword != SUMMARY:
            hypothesis = line if line.keyword == "assume" else None


def refuse_captures(
    block: Block, definitions: Sequence[Definition | Recursion], steps: Sequence[Step]
) -> None:
    """Under a `have`, a definition would take a name of that `have` for the theorem's variable."""
    local = {
        step.claim.line: {display_name(symbol) for symbol in (*step.variables, step.label) if symbol}
        for step, _ in nested(steps)
        if isinstance(step, Have)
    }
    above = {line.number: around for line, around in _under(block.lines) if line.keyword in ("let", "rec")}
    for definition in definitions:
        for have in above[definition.line]:
            for symbol in sorted(definition.outer_symbols):
                if symbol.name in local[have.number]:
                    cause = f"a definition cannot see the {symbol.name} of line {have.number}"
                    raise InputError(f"{cause}: make that its parameter", have.file, definition.line)
