"""Reads .thm files into entries, and joins each theorem with its proof."""

import difflib
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.declarations import Declarations
from regretproof.language.expressions import Scope
from regretproof.language.folders import headers_beside, thm_files
from regretproof.language.integers import promises
from regretproof.language.layout import (
    STEPS,
    conclusion_lines,
    refuse_captures,
    refuse_late_declarations,
    refuse_misplaced_hypotheses,
    refuse_rebinding,
)
from regretproof.language.source import SUMMARY, Block, Line, read_blocks, refuse_look_alikes
from regretproof.language.steps import INDUCTION, LINKS, StepReader
from regretproof.language.syntax import Calc, Entry, Have, Promise, Use
from regretproof.language.tags import tag_fault
from regretproof.logic.statements import Claim
from regretproof.logic.terms import TRUE

_KEYWORDS = ("fix", "assume", "let", "rec", "example", "have", "show", "calc", "use")


def _declarations(block: Block, declared: Declarations) -> tuple[list[Line], list[Line], str]:
    """Takes in the block's declarations. Returns its proof lines, its example lines and its summary."""
    refuse_misplaced_hypotheses(block.lines)
    steps, examples, summary = [], [], []
    allowed = ("let",) if block.header.keyword == "proof" else ("fix", "assume", "let", "rec", "example")
    index = 0
    while index < len(block.lines):
        line, end = block.lines[index], index + 1
        if line.keyword in STEPS:
            steps.append(line)
        elif line.keyword == SUMMARY:
            summary.append(line.rest)
        elif line.keyword not in allowed:
            raise _misplaced(line)
        elif line.keyword == "example":
            examples.append(line)
        elif line.keyword == "rec":
            while end < len(block.lines) and block.lines[end].keyword not in (*_KEYWORDS, *LINKS, SUMMARY):
                end += 1
            declared.rec(line, block.lines[index + 1 : end])
        else:
            {"fix": declared.fix, "assume": declared.assume, "let": declared.let}[line.keyword](line)
        index = end
    return steps, examples, " ".join(summary)


def _misplaced(line: Line) -> InputError:
    if line.keyword in _KEYWORDS:
        return line.error(f"`{line.keyword}` belongs in the theorem, not in its proof")
    if line.text.startswith(("%", "//", "--")):
        return line.error("a comment starts with #")
    if line.text[0] in "+-*/" or line.keyword in ("and", "or", "for", "if", "else"):
        return line.error("to continue an expression on the next line, put it in brackets")
    if line.keyword == "!=":
        return line.error("a link starts with <, <=, ==, >= or >")
    close = difflib.get_close_matches(line.keyword, [*_KEYWORDS, "theorem"], 1)
    advice = f"did you mean {close[0]}?" if close else f"a line starts with one of {', '.join(_KEYWORDS)}"
    return line.error(f"cannot read `{line.text[:40]}`: {advice}")


class _Draft:
    """An entry whose statement is read. Its proof is read once every statement is known."""

    def __init__(self, block: Block) -> None:
        header = block.header
        self.block, self.declared = block, Declarations(Scope(header, "", {}))
        self.lines, examples, summary = _declarations(block, self.declared)
        reader = StepReader(self.declared, None)
        steps = reader.steps(self.lines, self.declared.scope)
        refuse_captures(block, self.declared.definitions, steps)
        chains = [step for step in steps if isinstance(step, Calc)]
        if reader.shown:
            conclusion = reader.shown.claim
        elif chains and chains[-1] is steps[-1] and self.lines[-1].keyword != "use":
            conclusion = chains[-1].ends or Claim(TRUE, header.number)
        else:
            raise header.error(f"{block.name} claims nothing: end it with `show` or `calc`")
        ending = conclusion_lines(block.lines)
        needed = [line for symbol, line in self.declared.places.items() if symbol in conclusion.term.symbols]
        refuse_late_declarations(block.lines, ending[-1], needed)
        hypotheses = [line for line in block.lines if line.keyword == "assume"]
        statement = self.declared.statement(conclusion)
        written = [Claim(part, rec.line) for rec in statement.recursions for part in (rec.base, rec.step)]
        for claim in (*written, *statement.hypotheses):
            reader.claim(claim.term, replace(header, number=claim.line))
        self._promises = tuple(map(Promise, promises(statement, self.declared.natural_lets)))
        given = [line for line in examples if line.rest.lower() != "none"]
        if given and given != examples:
            raise given[0].error("this theorem also says `example none`: delete one of the two lines")
        self.entry = Entry(
            block.name, header.file, header.number, summary, header.keyword == "erratum",
            statement, tuple(map(self.declared.example, given)), header.file, statement, steps, block.text,
            example_none=given != examples, rests_on=self.declared.needed_by([*hypotheses, *ending]),
        )  # fmt: skip
        self.proof: Block | None = None

    def finish(self, lemmas: Mapping[str, Entry]) -> None:
        self._read_proof(lemmas)
        refuse_rebinding(self.declared, [*self.block.lines, *(self.proof.lines if self.proof else ())])
        *others, last = self.entry.steps
        self.entry.steps = (*others, *self._promises, last)
        for block in filter(None, [self.block, self.proof]):
            self._add_tags(block)

    def _add_tags(self, block: Block) -> None:
        if block.tags and self.entry.is_erratum:
            raise block.header.error("an erratum is never used in a proof, so it takes no tags")
        for tag in block.tags:
            if fault := tag_fault(tag, self.entry.statement):
                raise block.header.error(fault)
        self.entry.tags = tuple(dict.fromkeys((*self.entry.tags, *block.tags)))

    def _read_proof(self, lemmas: Mapping[str, Entry]) -> None:
        entry, reader = self.entry, StepReader(self.declared, lemmas)
        if self.proof is None:
            if any(line.keyword == "use" for line in self.lines):
                entry.steps = reader.steps(self.lines, self.declared.scope)
            return
        if [line.keyword for line in self.lines] != ["show"]:
            raise self.proof.header.error(f"{entry.name} already has a proof at {entry.file}:{entry.line}")
        refuse_look_alikes([*self.block.lines, *self.proof.lines])
        lines = _declarations(self.proof, self.declared)[0]
        stated = INDUCTION.sub("", self.lines[0].text)
        # In a proof, a bare `show` stands for the theorem's own conclusion.
        bare = [line.keyword == "show" and not INDUCTION.sub("", line.rest).strip(":") for line in lines]
        lines = [replace(a, text=f"{stated} {a.rest}") if b else a for a, b in zip(lines, bare, strict=True)]
        steps = reader.steps(lines, self.declared.scope)
        refuse_captures(self.proof, self.declared.definitions[len(entry.statement.definitions) :], steps)
        conclusion = entry.statement.conclusion
        if reader.shown is None:
            steps += (Have(Claim(conclusion.term, self.proof.header.number)),)
        elif entry.scope.meaning(reader.shown.claim.term) is not entry.scope.meaning(conclusion.term):
            raise InputError(
                f"this is not the conclusion of {entry.name}", lines[0].file, reader.shown.claim.line
            )
        entry.steps, entry.proof_file = steps, self.proof.header.file
        entry.scope = self.declared.statement(conclusion)
        entry.source += self.proof.text


def _drafts(blocks: Iterable[Block]) -> dict[str, _Draft]:
    drafts: dict[str, _Draft] = {}
    for block in blocks:
        if block.name in drafts:
            raise block.header.error(
                f"{block.name} is already stated on line {drafts[block.name].entry.line}"
            )
        drafts[block.name] = _Draft(block)
    return drafts


def _attach(proof: Block, stated: Sequence[_Draft]) -> None:
    """Gives the proof to the theorem of its name in its own file, or else to the only one."""
    stated = [draft for draft in stated if draft.entry.file == proof.header.file] or stated
    if len(stated) != 1:
        cause = "is stated in several files" if stated else "is not stated in the files given"
    elif stated[0].proof or stated[0].entry.is_erratum:
        cause = "has a proof already" if stated[0].proof else "is an erratum"
    else:
        stated[0].proof = proof
        return
    raise proof.header.error(f"{proof.name} {cause}")


def _refuse_unread(use: Use, file: Path, beside: Mapping[tuple[str, str], Path]) -> None:
    """The name would mean the user's own theorem if the whole folder were checked."""
    name = use.lemma.name
    if other := beside.get(("theorem", name)) or beside.get(("erratum", name)):
        cause = f"{name} is a bundled theorem, and also one in {other}, which is not being checked"
        raise InputError(f"{cause}: check both files to use that one, or rename it", file, use.line)


def read_entries(files: Iterable[Sequence[Block]], known: Mapping[str, Entry]) -> list[Entry]:
    """The entries of these files, in order. `use` may also name those that are `known`."""
    files = list(files)
    drafts = [_drafts(block for block in blocks if block.header.keyword != "proof") for blocks in files]
    named: dict[str, list[_Draft]] = {}
    for file in drafts:
        for name, draft in file.items():
            named.setdefault(name, []).append(draft)
    for block in chain(*files):
        if block.header.keyword == "proof":
            _attach(block, named.get(block.name, []))
    everywhere = {name: same[-1].entry for name, same in named.items()}
    repeated = {name: same for name, same in named.items() if same[1:]}
    beside = cache(headers_beside)
    for file in filter(None, drafts):
        folder = next(iter(file.values())).entry.file.parent
        rivals = {
            name: [draft for draft in same if draft.entry.file.parent == folder] or same
            for name, same in repeated.items()
            if name not in file
        }
        nearest = {name: same[-1] for name, same in rivals.items()} | file
        lemmas = ChainMap({name: draft.entry for name, draft in nearest.items()}, everywhere, known)  # type: ignore[arg-type]
        for draft in file.values():
            draft.finish(lemmas)
            for use in draft.entry.uses:
                if use.lemma.name not in named:
                    _refuse_unread(use, draft.entry.proof_file, beside(draft.entry.proof_file))
                for rival in rivals.get(use.lemma.name, ()):
                    if rival.block.text.split() != nearest[use.lemma.name].block.text.split():
                        cause = f"{use.lemma.name} is stated in both {rival.entry.file} and {use.lemma.file}"
                        raise InputError(f"{cause}: rename one", draft.entry.proof_file, use.line)
    return [draft.entry for file in drafts for draft in file.values()]


def read_files(paths: Iterable[Path], known: Mapping[str, Entry]) -> list[Entry]:
    return read_entries([read_blocks(file) for file in thm_files(paths)], known)
