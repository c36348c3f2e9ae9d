"""Turns chains into theorems: one for each run of plain links, and one for each reading of another link."""

import difflib
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from regretproof.errors import InputError
from regretproof.language.syntax import Entry
from regretproof.latex.facts import label_of
from regretproof.latex.names import free_names
from regretproof.latex.paper import Chain, Declaration, Link, Paper, Reading, Setting
from regretproof.latex.texts import INDENT, Row, Text, needed, theorem

_DIRECTIONS = {"<": -1, "<=": -1, ">": 1, ">=": 1, "==": 0}


@dataclass(eq=False)
class Part:
    """One theorem's worth of a chain. With no links, it is a `%@ have` line."""

    chain: Chain
    links: list[tuple[Link, Reading]] = field(default_factory=list)
    role: Literal["plain", "reading", "wider"] = "plain"
    name: str = ""

    @property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(free_names(str(reading)) for _, reading in self.links))

    @property
    def ends(self) -> Reading:
        relations = {reading.relation for _, reading in self.links}
        strongest = min(relations, key=["<", ">", "<=", ">=", "==", "!="].index)
        return Reading(self.links[0][1].left, strongest, self.links[-1][1].right)

    @property
    def name_for_all(self) -> str:
        """Of the theorem that later ones use: it holds for each value of the chain's own variables."""
        return f"{self.name}_for_all" if self.chain.clauses else self.name

    def takes(self, reading: Reading) -> bool:
        """Whether a `calc` can go on with it."""
        directions = {_DIRECTIONS.get(each.relation) for each in (reading, *(each for _, each in self.links))}
        return (
            self.links[-1][1].right == reading.left and None not in directions and not directions >= {-1, 1}
        )


def parts_of(chain: Chain) -> Iterator[Part]:
    run: Part | None = None
    if chain.have:
        yield Part(chain)
    for link in chain.links:
        if link.is_plain and run and run.takes(link.readings[0]):
            run.links.append((link, link.readings[0]))
        elif link.is_plain:
            yield (run := Part(chain, [(link, link.readings[0])]))
        else:
            run = None
            yield from (Part(chain, [(link, reading)], "reading") for reading in link.readings)
        yield from (Part(chain, [(link, reading)], "wider") for reading in link.wider if link.readings)


def readable_name(part: Part) -> str:
    return re.sub(r"\W+", "_", part.chain.name, flags=re.ASCII).strip("_") or f"line_{part.chain.place.line}"


def lasting_name(part: Part) -> str:
    """The cache knows a theorem by its name, so this one stays the same when lines are added above."""
    start = part.chain.have.text if part.chain.have else part.links[0][1].left
    hypotheses = [line.text for line in part.chain.setting.lines if line.keyword == "assume"]
    return "chain_" + hashlib.blake2b(repr([start, hypotheses]).encode(), digest_size=6).hexdigest()


class Theorems:
    def __init__(self, paper: Paper, name: Callable[[Part], str]) -> None:
        self.paper, self.parts = paper, {chain: list(parts_of(chain)) for chain in paper.chains}
        seen, taken = (
            Counter[str](),
            {_lemma_of(use) for use, _ in paper.uses if label_of(use, paper) is None},
        )
        for part in (part for parts in self.parts.values() for part in parts):
            part.name = base = name(part)
            while part.name in taken:
                seen[base] += 1
                part.name = f"{base}_{seen[base] + 1}"
            taken |= {part.name, part.name_for_all}

    def refuse_wrong_uses(self, lemmas: Mapping[str, Entry]) -> None:
        """`lemmas` are those that a `%@ use` line may name, besides the paper's labels."""
        for use, setting in self.paper.uses:
            if label_of(use, self.paper) is not None:
                continue
            if (name := _lemma_of(use)) not in lemmas:
                close = difflib.get_close_matches(name, [*self.paper.labels, *lemmas], 1)
                advice = f"did you mean {close[0]}?" if close else "`regretproof lemmas` lists the theorems"
                raise InputError(
                    f"no label or theorem is named {name}: {advice}", use.place.file, use.place.line
                )
            theorem(
                "line", use.place, Setting(setting.visible), (), [use, Row("show True", use.place)]
            ).entry(lemmas)

    def claims(self, chains: Iterable[Chain]) -> list[Part]:
        """What these chains offer to others, once it is proved."""
        return [part for chain in chains for part in self.parts[chain] if part.role != "wider"]

    def _uses(self, chain: Chain, rests_on: Sequence[Part]) -> Iterator[Row | Declaration]:
        given: set[Part] = set()
        for line in (line for line in chain.setting.lines if line.keyword == "use"):
            if (label := label_of(line, self.paper)) is None:
                yield line
            elif values := line.text.removeprefix(f"use {label}").strip():
                for part in (part for part in rests_on if part.chain in self.paper.labels[label]):
                    given.add(part)
                    yield replace(line, text=f"use {part.name}{values}")
        yield from (Row(f"use {part.name_for_all}", chain.place) for part in rests_on if part not in given)

    def text(self, part: Part, rests_on: Sequence[Part] = ()) -> Text:
        chain = part.chain
        steps, names = list(self._uses(chain, rests_on)), set(part.names)
        for other in rests_on:
            names |= _variables(other)
        if chain.have:
            steps.append(chain.have)
        elif part.ends.relation == "!=":
            steps.append(Row(f"show {part.ends}", part.links[0][0].place, part.links[0][0]))
        else:
            steps.append(Row(f"calc {part.ends.left}", chain.place))
            steps += (
                Row(f"{INDENT}{each.relation} {each.right}", link.place, link) for link, each in part.links
            )
        return theorem(part.name, chain.place, _statement(chain.setting), names, steps)

    def text_of_setting(self, chain: Chain) -> Text:
        return theorem("setting", chain.place, _statement(chain.setting), (), [Row("show True", chain.place)])

    def text_for_all(self, part: Part) -> Text:
        chain = part.chain
        claim = f"all({part.ends} {chain.clauses})"
        steps = [Row(f"show {claim}:", chain.place), Row(f"{INDENT}use {part.name}", chain.place)]
        return theorem(part.name_for_all, chain.place, _statement(chain.around), free_names(claim), steps)


def _lemma_of(use: Declaration) -> str:
    return use.text.removeprefix("use ").partition("(")[0].strip()


def _statement(setting: Setting) -> Setting:
    return setting._replace(lines=tuple(line for line in setting.lines if line.keyword != "use"))


def _variables(part: Part) -> set[str]:
    """The names that a `use` of the part must find, so that it stands for the same variables."""
    chain, visible = part.chain, part.chain.around.visible
    names = part.names | free_names(f"[0 {chain.clauses}]") if chain.clauses else part.names
    lines = [*_statement(chain.around).lines, *filter(None, [chain.have])]
    declarations = needed([*lines, *(visible[name] for name in names if name in visible)])
    return {each.name for each in declarations if each.keyword in ("fix", "rec")}
