"""The statements and proofs that come with the package."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from regretproof.language.cues import Cues, cues
from regretproof.language.folders import PROOFS, thm_files
from regretproof.language.folders import SPEC as SPEC
from regretproof.language.reader import read_entries, read_files
from regretproof.language.source import STEPS, Block, read_blocks
from regretproof.language.syntax import Entry
from regretproof.language.tags import Tag, axiom_tags
from regretproof.logic import axioms as logic_axioms
from regretproof.logic.definitions import DEFINITIONS, defining_claim
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import TRUE, Term

LIBRARY = PROOFS / "library"
AXIOM_FILE = Path(logic_axioms.__file__)
_GIVEN = (*logic_axioms.AXIOMS, *DEFINITIONS)  # what the kernel states with no proof


def _axiom(name: str, claim: Term) -> Entry:
    guard, conclusion = claim.args if claim.op == "implies" else (TRUE, claim)
    hypotheses = tuple(Claim(part, 1) for part in (guard.args if guard.op == "and" else [guard]))
    statement = Statement(tuple(sorted(claim.symbols)), (), hypotheses, Claim(conclusion, 1))
    return Entry(name, AXIOM_FILE, 1, "", False, statement, (), AXIOM_FILE, statement, tags=axiom_tags(name))


@cache
def _library_blocks() -> dict[str, list[Block]]:
    blocks: dict[str, list[Block]] = {}
    for file in thm_files([LIBRARY]):
        for block in read_blocks(file):
            if block.header.keyword != "def":
                blocks.setdefault(block.name, []).append(block)
    return blocks


@cache
def standard_files() -> dict[str, Path]:
    """The file of each axiom and standard lemma, in the order in which they may use each other."""
    lemmas = {name: blocks[0].header.file for name, blocks in _library_blocks().items()}
    return dict.fromkeys(_GIVEN, AXIOM_FILE) | lemmas


@cache
def standard_cues() -> dict[str, Cues]:
    """What the search knows of each axiom and standard lemma before it is read."""
    axioms = {name: Cues(axiom_tags(name)) for name in logic_axioms.AXIOMS}
    axioms |= {name: Cues(axiom_tags(name), frozenset([each.row.name])) for name, each in DEFINITIONS.items()}
    return axioms | {name: cues(blocks) for name, blocks in _library_blocks().items()}


@cache
def standard_with_tag(tag: Tag) -> dict[str, frozenset[str]]:
    """The axioms and standard lemmas that have the tag, each with the operators that call for it."""
    return {name: operators for name, (tags, operators) in standard_cues().items() if tag in tags}


@cache
def standard(name: str) -> Entry:
    """An axiom or a standard lemma. A check needs few of them, so each is read by itself."""
    if name in _library_blocks():
        return read_entries([_library_blocks()[name]], _Standard())[0]
    return _axiom(name, defining_claim(name) if name in DEFINITIONS else logic_axioms.AXIOMS[name])


def _without_proof(block: Block) -> Block:
    """A chain may be the conclusion, so it stays where there is no `show`."""
    has_show = any(line.keyword == "show" for line in block.lines)
    dropped = set(STEPS) - {"show"} if has_show else {"use"}
    return replace(block, lines=[line for line in block.lines if line.keyword not in dropped])


@cache
def standard_statement(name: str) -> Entry:
    """The same without its proof, which takes most of the reading and which a search seldom needs."""
    if len(blocks := _library_blocks().get(name, [])) != 1:
        return standard(name)
    return read_entries([[_without_proof(blocks[0])]], {})[0]


def is_standard(entry: Entry) -> bool:
    return standard_files().get(entry.name) == entry.file and standard(entry.name) is entry


def library() -> dict[str, Entry]:
    """The standard lemmas."""
    return {name: standard(name) for name in _library_blocks()}


@cache
def specification() -> dict[str, Entry]:
    """The statements of `spec/`, with their proofs."""
    files = [SPEC, *sorted(PROOFS.glob("*.thm"))]
    return {entry.name: entry for entry in read_files(files, _Standard())}


class _Standard(Mapping[str, Entry]):
    def __getitem__(self, name: str) -> Entry:
        return standard(name)

    def __contains__(self, name: object) -> bool:
        return name in standard_files()

    def __iter__(self) -> Iterator[str]:
        return iter(standard_files())

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Usable(_Standard):
    """All that a user's `use` can name. `spec/` is read only for a name that is nowhere else."""

    def __getitem__(self, name: str) -> Entry:
        return standard(name) if name in standard_files() else specification()[name]

    def __contains__(self, name: object) -> bool:
        return name in standard_files() or name in specification()

    def __iter__(self) -> Iterator[str]:
        return iter({**standard_files(), **specification()})
