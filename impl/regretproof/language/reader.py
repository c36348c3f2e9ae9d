"""Reads .thm files into entries, and joins each theorem with its proof."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.declarations import Declarations
from regretproof.language.examples import read_example
from regretproof.language.folders import thm_files
from regretproof.language.integers import promises
from regretproof.language.layout import (
    refuse_captures,
    refuse_defs_left_behind,
    refuse_late_declarations,
    refuse_misplaced_hypotheses,
    refuse_rebinding,
)
from regretproof.language.lookup import Lookup
from regretproof.language.source import STEPS, SUMMARY, Block, Line, read_blocks, refuse_look_alikes
from regretproof.language.steps import INDUCTION, StepReader
from regretproof.language.syntax import Calc, Entry, Have, Promise, Step
from regretproof.language.tags import hand_out_rules, tag_fault
from regretproof.logic.statements import Claim
from regretproof.logic.terms import TRUE


def _lines(block: Block, *keywords: str) -> list[Line]:
    return [line for line in block.lines if line.keyword in keywords]


def _check_theory(block: Block, lookup: Lookup) -> None:
    """Also one that nothing includes."""
    if block.tags:
        raise block.header.error("a theory takes no tags")
    declared = Declarations(block, lookup)
    declared.read(block)
    refuse_look_alikes(declared.lines)
    refuse_rebinding(declared, block, lookup)
    refuse_defs_left_behind(declared, block, lookup)


class _Draft:
    """An entry whose statement is read. Its proof is read once every statement is known."""

    def __init__(self, block: Block, lookup: Lookup) -> None:
        header = block.header
        self.block, self._lookup, self.declared = block, lookup, Declarations(block, lookup)
        self.proof: Block | None = None
        refuse_misplaced_hypotheses(block.lines)
        self.declared.read(block)
        steps, conclusion, ending = self._steps_and_conclusion()
        statement = self.declared.statement(conclusion)
        self._promises = tuple(map(Promise, promises(statement, self.declared.natural_lets)))
        examples = _lines(block, "example")
        given = [line for line in examples if line.rest.lower() != "none"]
        if given and given != examples:
            raise given[0].error("this theorem also says `example none`: delete one of the two lines")
        self.entry = Entry(
            name=block.name,
            file=header.file,
            line=header.number,
            summary=" ".join(line.rest for line in _lines(block, SUMMARY)),
            is_erratum=header.keyword == "erratum",
            statement=statement,
            examples=tuple(read_example(line, self.declared.scope, statement.variables) for line in given),
            proof_file=header.file,
            scope=statement,
            steps=steps,
            example_none=given != examples,
            rests_on=self.declared.needed_by(ending),
            includes=tuple(theory.name for theory in self.declared.theories),
        )
        self.stated = self._source()

    def _source(self) -> str:
        """All that was read so far."""
        defs = (f"{each.line.text}\n" for each in self.declared.used_defs(self.declared.lines))
        return "".join([*defs, *(block.text for block in (*self.declared.theories, self.block))])

    def _steps_and_conclusion(self) -> tuple[tuple[Step, ...], Claim, list[Line]]:
        """With the lines that state the conclusion."""
        block, declared, reader = self.block, self.declared, StepReader(self.declared, None)
        lines = _lines(block, *STEPS)
        steps = reader.steps(lines, declared.scope)
        refuse_captures(block, declared, steps)
        if reader.shown:
            conclusion = reader.shown.claim
            ending = [line for line in lines if line.number == conclusion.line]
        elif steps and isinstance(steps[-1], Calc) and lines[-1].keyword != "use":
            conclusion = steps[-1].ends or Claim(TRUE, block.header.number)
            start = max(place for place, line in enumerate(lines) if line.keyword == "calc")
            ending = lines[start:]
        else:
            raise block.header.error(f"{block.name} claims nothing: end it with `show` or `calc`")
        names = declared.scope.def_uses.names_in(conclusion.term)
        needed = [line for name, line in declared.places.items() if name in names]
        refuse_late_declarations(block.lines, ending[-1], needed)
        return steps, conclusion, ending

    def finish(self, lemmas: Mapping[str, Entry]) -> None:
        entry, declared = self.entry, self.declared
        reader = StepReader(declared, lemmas, twin_sort=self.block.twin_sort)
        if self.proof:
            self._read_proof(self.proof, reader)
        elif _lines(self.block, "use"):
            entry.steps = reader.steps(_lines(self.block, *STEPS), declared.scope)
        refuse_look_alikes(declared.lines)
        refuse_rebinding(declared, self.block, self._lookup)
        refuse_defs_left_behind(declared, self.block, self._lookup)
        entry.scope = declared.extended(entry.statement, entry.steps)
        entry.source = self._source() + (self.proof.text if self.proof else "")
        *others, last = entry.steps
        entry.steps = (*others, *self._promises, last)
        for block in filter(None, [self.block, self.proof]):
            self._add_tags(block)

    def _add_tags(self, block: Block) -> None:
        if block.tags and self.entry.is_erratum:
            raise block.header.error("an erratum is never used in a proof, so it takes no tags")
        for tag in block.tags:
            if fault := tag_fault(tag, self.entry.statement):
                raise block.header.error(fault)
        self.entry.tags = tuple(dict.fromkeys((*self.entry.tags, *block.tags)))

    def _add_defs_of(self, proof: Block) -> None:
        """A proof sees the `def`s of its own file and its theorem's. None changes a name in the statement."""
        scope, own = self.declared.scope, self._lookup.defs(proof)
        added = {name: own[name] for name in proof.defs if own[name] is not scope.defs.get(name)}
        for name in sorted(added.keys() & scope.calls.keys()):
            if name not in scope.defs or scope.defs[name].line.text != added[name].line.text:
                cause = f"{name} has another meaning in the statement of {proof.name}"
                raise added[name].line.error(f"{cause}: give this one another name")
        self.declared.scope = replace(scope, defs={**scope.defs, **added})

    def _read_proof(self, proof: Block, reader: StepReader) -> None:
        entry, declared, stated = self.entry, self.declared, _lines(self.block, *STEPS)
        if [line.keyword for line in stated] != ["show"]:
            raise proof.header.error(f"{entry.name} already has a proof at {entry.file}:{entry.line}")
        refuse_look_alikes([*declared.lines, *proof.lines])
        refuse_misplaced_hypotheses(proof.lines)
        self._add_defs_of(proof)
        declared.read(proof)
        lines = _lines(proof, *STEPS)
        for place, line in enumerate(lines):
            # A bare `show` stands for the theorem's own conclusion.
            if line.keyword == "show" and not INDUCTION.sub("", line.rest).strip(":"):
                lines[place] = replace(line, text=f"{INDUCTION.sub('', stated[0].text)} {line.rest}")
        steps = reader.steps(lines, declared.scope)
        refuse_captures(proof, declared, steps)
        conclusion, meaning = (
            entry.statement.conclusion.term,
            declared.extended(entry.statement, steps).meaning,
        )
        if reader.shown is None:
            steps += (Have(Claim(conclusion, proof.header.number)),)
        elif meaning(reader.shown.claim.term) is not meaning(conclusion):
            cause = f"this is not the conclusion of {entry.name}"
            raise InputError(cause, proof.header.file, reader.shown.claim.line)
        entry.steps, entry.proof_file = steps, proof.header.file


def _drafts(blocks: Iterable[Block], lookup: Lookup) -> dict[str, _Draft]:
    drafts: dict[str, _Draft] = {}
    for block in blocks:
        if block.header.keyword == "theory":
            _check_theory(block, lookup)
        elif block.is_entry and block.name in drafts:
            raise block.header.error(
                f"{block.name} is already stated on line {drafts[block.name].entry.line}"
            )
        elif block.is_entry:
            drafts[block.name] = _Draft(block, lookup)
    return drafts


def _attach(proof: Block, stated: Sequence[_Draft]) -> None:
    """Gives the proof to the theorem of its name in its own file, or else to the only one."""
    stated = [draft for draft in stated if draft.entry.file == proof.header.file] or stated
    if len(stated) != 1:
        cause = "is stated in several files" if stated else "is not stated in the files given"
    elif stated[0].proof or stated[0].entry.is_erratum:
        cause = "has a proof already" if stated[0].proof else "is an erratum, so it cannot have a proof"
    else:
        stated[0].proof = proof
        return
    raise proof.header.error(f"{proof.name} {cause}")


def read_entries(files: Iterable[Sequence[Block]], known: Mapping[str, Entry]) -> list[Entry]:
    """The entries of these files, in order. `use` may also name those that are `known`."""
    files = list(files)
    lookup = Lookup(chain(*files))
    drafts = [_drafts(blocks, lookup) for blocks in files]
    named: dict[str, list[_Draft]] = {}
    for file in drafts:
        for name, draft in file.items():
            named.setdefault(name, []).append(draft)
    for block in chain(*files):
        if block.header.keyword == "proof":
            _attach(block, named.get(block.name, []))
    if any(files) and not named:
        raise InputError("holds no theorem", next(chain(*files)).header.file)
    everywhere = {name: same[-1].entry for name, same in named.items()}
    repeated = {name: same for name, same in named.items() if same[1:]}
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
                    lookup.refuse_unread("theorem", use.lemma.name, draft.entry.proof_file, use.line)
                for rival in rivals.get(use.lemma.name, ()):
                    if rival.stated.split() != nearest[use.lemma.name].stated.split():
                        cause = f"{use.lemma.name} is stated in both {rival.entry.file} and {use.lemma.file}"
                        raise InputError(f"{cause}: rename one", draft.entry.proof_file, use.line)
    entries = [draft.entry for file in drafts for draft in file.values()]
    hand_out_rules(entries)
    return entries


def read_files(paths: Iterable[Path], known: Mapping[str, Entry]) -> list[Entry]:
    return read_entries([read_blocks(file) for file in thm_files(paths)], known)
