"""Declarations belong to the whole theorem. This refuses those whose place in the text says otherwise."""

from collections.abc import Collection, Iterator, Sequence

from regretproof.language.declarations import Declarations
from regretproof.language.folders import is_bundled
from regretproof.language.lookup import Lookup
from regretproof.language.printer import display_name
from regretproof.language.source import DECLARATIONS, LINKS, STEPS, SUMMARY, Block, Line
from regretproof.language.steps import STRAY_LINK, opens_steps
from regretproof.language.syntax import Have, Step, nested

_SUPPOSITIONS = ("assume", "include")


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
        for have in around if line.keyword in _SUPPOSITIONS else ():
            if have.keyword == "have" or opens_steps(have):
                cause = f"`{line.keyword}` here would hold for the whole theorem: move it up"
                advice = f"make the claim on line {have.number} implies(p, q), whose steps know p"
                raise line.error(f"{cause}, or {advice}")
        # Unless the hypothesis stands among the links, a link after it may be meant to continue it.
        if line.keyword in LINKS and hypothesis and hypothesis.indent < max(line.indent, chain_indent + 1):
            raise line.error(STRAY_LINK)
        if line.keyword == "calc":
            chain_indent = line.indent
        if line.keyword != SUMMARY:
            hypothesis = line if line.keyword == "assume" else None


def refuse_late_declarations(lines: Sequence[Line], conclusion: Line, needed: Collection[Line]) -> None:
    """Below the conclusion, a declaration may only serve the steps that prove a `show`.

    `needed` are the lines that declare the conclusion's names.
    """
    last_step = max(line.number for line in lines if line.keyword in STEPS)
    for line in lines:
        serves_steps = line.keyword not in _SUPPOSITIONS and line not in needed and line.number < last_step
        if line.keyword in DECLARATIONS and line.number > conclusion.number and not serves_steps:
            cause = f"this `{line.keyword}` would change the theorem that ends on line {conclusion.number}"
            raise line.error(f"{cause}: move it above that line, or start another theorem")


def refuse_defs_left_behind(declared: Declarations, block: Block, lookup: Lookup) -> None:
    """A `def` does not come with a theory of its file, and nothing of the package may stand in for it."""
    scope, files = declared.scope, {theory.header.file for theory in declared.theories} - {block.header.file}
    for name, theirs in (each for file in sorted(files) for each in lookup.defs_in(file).items()):
        if name in declared.places or name in block.defs or is_bundled(theirs.line.file):
            continue
        for call in (line for line, _ in scope.calls.get(name, ()) if line in block.lines):
            cause = f"the `def` of {name} on {theirs.line.seen_from(call)} serves only that file"
            raise call.error(f"{cause}: copy it here, or rename it if you mean the built-in {name}")


def refuse_rebinding(declared: Declarations, block: Block, lookup: Lookup) -> None:
    """A function may take a name that is built in, unless an earlier call could mean either of the two."""
    below = lookup.defs_in(block.header.file, after=block.header.number)
    order = {line: place for place, line in enumerate(declared.lines)}
    for name, calls in declared.scope.calls.items():
        if name in declared.places:
            line, arity = declared.places[name], len(declared.scope.inputs(declared.scope.names[name]))
        elif name in below:
            line, arity = below[name].line, len(below[name].parameters)
        else:
            continue
        for call, count in calls:
            if count == arity and call in order and order[call] <= order.get(line, len(order)):
                cause = f"{name} already has another meaning on {call.seen_from(line)}"
                raise line.error(f"{cause}: give this one another name, or move it up")


def refuse_captures(block: Block, declared: Declarations, steps: Sequence[Step]) -> None:
    """Under a `have`, a definition would take a name of that `have` for the theorem's variable."""
    if not declared.definitions:
        return
    local = {
        step.claim.line: {display_name(symbol) for symbol in (*step.variables, step.label) if symbol}
        for step, _ in nested(steps)
        if isinstance(step, Have)
    }
    above = dict(_under(block.lines))
    for definition in declared.definitions:
        line = declared.places[definition.symbol.name]
        for have in above.get(line, ()):
            used = {name for body in definition.bodies for name in declared.scope.def_uses.names_in(body)}
            for name in sorted(used & local[have.number]):
                cause = f"a definition cannot see the {name} of line {have.number}"
                raise line.error(f"{cause}: make that its parameter")
