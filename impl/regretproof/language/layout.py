"""Declarations belong to the whole theorem. This refuses those whose place in the text says otherwise."""

from collections.abc import Collection, Iterator, Sequence

from regretproof.errors import InputError
from regretproof.language.declarations import Declarations
from regretproof.language.source import SUMMARY, Block, Line
from regretproof.language.steps import LINKS, STRAY_LINK, opens_steps
from regretproof.language.syntax import Have, Step, nested
from regretproof.language.text import display_name
from regretproof.logic.statements import Definition, Recursion

DECLARATIONS = ("fix", "assume", "let", "rec")
STEPS = ("have", "show", "calc", "use", *LINKS)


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


def conclusion_lines(lines: Sequence[Line]) -> list[Line]:
    """The `show` that ends a theorem, or else the lines of its last chain."""
    found: list[Line] = []
    for line, around in _under(lines):
        if line.keyword in ("show", "calc") and not around:
            found = [line]
        elif line.keyword in LINKS and not around:
            found.append(line)
    return found


def refuse_late_declarations(lines: Sequence[Line], conclusion: Line, needed: Collection[Line]) -> None:
    """Below the conclusion, a declaration may only serve the steps that prove a `show`.

    `needed` are the lines that declare the conclusion's names.
    """
    last_step = max(line.number for line in lines if line.keyword in STEPS)
    for line in lines:
        serves_steps = line.keyword != "assume" and line not in needed and line.number < last_step
        if line.keyword in DECLARATIONS and line.number > conclusion.number and not serves_steps:
            cause = f"this `{line.keyword}` would change the theorem that ends on line {conclusion.number}"
            raise line.error(f"{cause}: move it above that line, or start another theorem")


def refuse_rebinding(declared: Declarations, lines: Sequence[Line]) -> None:
    """A function may take the name of a built-in one, unless that is called earlier in these lines."""
    order = {line: place for place, line in enumerate(lines)}
    for symbol, line in declared.places.items():
        if not symbol.domain and symbol.name != "nil":
            continue
        for call in declared.scope.calls.get(symbol.name, ()):
            if call in order and order[call] <= order[line]:
                place = f"line {call.number}" if call.file == line.file else f"{call.file}:{call.number}"
                raise line.error(f"{symbol.name} is the built-in one on {place}: give this another name")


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
