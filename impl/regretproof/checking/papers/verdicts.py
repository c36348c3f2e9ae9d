"""Gives each link its verdict from those of its readings, and moves results to the paper's lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from regretproof.checking.papers.edges import entry_outside
from regretproof.checking.papers.results import ChainResult, LinkResult
from regretproof.checking.results import Note, Opinion, TheoremResult
from regretproof.checking.steps import StepResult, Verdict
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.language.syntax import Entry
from regretproof.latex.paper import Chain, Declaration, Link
from regretproof.latex.texts import Text, place_seen_from
from regretproof.latex.theorems import Part
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import TRUE

FALSE_VERDICTS = ("refuted", "undefined")
_WORST_FIRST: tuple[Verdict, ...] = ("refuted", "undefined", "vacuous", "unread", "open", "proved")
_PART_NAME = re.compile(r"\bchain_[0-9a-f]{12}\w*")


class Checked(NamedTuple):
    text: Text
    entry: Entry
    result: TheoremResult


def _fields(result: Any) -> dict[str, Any]:
    return {each.name: getattr(result, each.name) for each in fields(result)}


def _unread(link: Link, reason: str, readings: Sequence[LinkResult] = ()) -> LinkResult:
    terms = tuple(step.term for step in readings)
    place = {"column": link.place.column, "source": link.source}
    return LinkResult(link.place.line, "link", 0, TRUE, "unread", reason=reason, readings=terms, **place)  # type: ignore[arg-type]


def _listed(steps: Sequence[LinkResult]) -> str:
    return ", or ".join(f"as {step.text}, which is {step.verdict}" for step in steps)


def _with_examples_shared(checked: Mapping[Part, Checked]) -> dict[Part, Checked]:
    """Values that meet the hypotheses of one part, even as its counterexample, also meet any fewer."""

    def hypotheses(part: Part) -> frozenset[Declaration]:
        return frozenset(line for line in part.chain.setting.lines if line.keyword == "assume")

    met: dict[frozenset[Declaration], Witness] = {}
    for part, (_, _, result) in checked.items():
        refuting = (step.counterexample for step in result.steps if step.verdict == "refuted")
        if witness := result.example or next(refuting, None):
            met.setdefault(hypotheses(part), replace(witness, at={}, left=None, right=None))
    shared = dict(checked)
    for part, each in checked.items():
        if each.result.hypotheses and not each.result.example:
            example = next((witness for lines, witness in met.items() if hypotheses(part) <= lines), None)
            shared[part] = each._replace(result=replace(each.result, example=example))
    return shared


class Judge:
    """Judges the chains in the order of the paper."""

    def __init__(self, checked: Mapping[Part, Checked]) -> None:
        self._checked = _with_examples_shared(checked)
        self._names = {name: part.chain.name for part in checked for name in (part.name, part.name_for_all)}
        self._proved: set[Link] = set()

    def _in_paper(self, message: str, text: Text, file: str) -> str:
        return _PART_NAME.sub(lambda name: self._names.get(name[0], name[0]), text.in_paper(message, file))

    @staticmethod
    def _moved(witness: Witness | None, text: Text) -> Witness | None:
        return (
            replace(witness, line=text.row(witness.line).place.line) if witness and witness.line else witness
        )

    def _step(self, step: StepResult, checked: Checked) -> LinkResult:
        text, entry, _ = checked
        row = text.row(step.line)
        result = replace(
            LinkResult(**_fields(step)),
            line=row.place.line,
            kind="link" if row.link else "have",
            counterexample=self._moved(step.counterexample, text),
            lemmas=tuple(dict.fromkeys(self._names.get(name, name) for name in step.lemmas)),
            needs=tuple(self._in_paper(need, text, row.place.file) for need in step.needs),
            column=row.place.column,
            source=row.link.source if row.link else re.sub("^show", "have", row.text.strip()),
            readings=(step.term,),
        )
        if step.counterexample and (edge := entry_outside(entry.scope, step.term, step.counterexample)):
            where = place_seen_from(text.row(edge[1].line).place, row.place.file)
            return replace(
                result, reason=f"it uses {edge[0]}, just outside the range of the hypothesis on {where}"
            )
        return result

    def _link(self, link: Link, steps: Sequence[LinkResult], wider: Sequence[LinkResult]) -> LinkResult:
        if not steps:
            return _unread(link, link.reason)
        if len({step.verdict for step in steps}) > 1:
            return _unread(link, f"it can be read {_listed(steps)}; {link.reason}", steps)
        step = replace(steps[0], readings=tuple(each.term for each in steps))
        if step.verdict in ("proved", "vacuous"):
            self._proved.add(link)
            step = replace(step, reason=f"under the condition {link.conditions}") if link.conditions else step
        elif link.updates:
            advice = "if so, put `%@ assume` above its display"
            return _unread(
                link,
                f"this may state the algorithm, since no assumed equation gives {link.updates}; {advice}",
                steps,
            )
        elif step.verdict in FALSE_VERDICTS:
            step = self._unless_excused(
                link, step, [each for each in wider if each.verdict not in FALSE_VERDICTS]
            )
        if steps[1:] and step.verdict == steps[0].verdict:
            others = " or ".join(each.text for each in steps[1:])
            reasons = [step.reason, f"it can also be read as {others}, with the same verdict"]
            return replace(step, reason="; ".join(filter(None, reasons)))
        return step

    def _is_proved(self, chain: Chain) -> bool:
        results = (each.result for part, each in self._checked.items() if part.chain is chain)
        return all(link.readings for link in chain.links) and all(
            each.verdict == "proved" for each in results
        )

    def _unless_excused(self, link: Link, step: LinkResult, wider: Sequence[LinkResult]) -> LinkResult:
        if wider:
            advice = link.reason or "put brackets around what is summed"
            return _unread(link, f"it can be read {_listed([step, wider[0]])}; {advice}", [step, wider[0]])
        if link.hedge and not (link.hedged_by and self._is_proved(link.hedged_by)):
            advice = "state the condition in a `%@ assume` line, or after \\text{for}"
            return _unread(
                link, f"{step.text} is {step.verdict} as it stands, but {link.hedge}; {advice}", [step]
            )
        for rule in (rule for rule in link.follows if rule not in self._proved):
            where = place_seen_from(rule.place, link.place.file)
            reason = f"it uses {rule.updates}, whose rule on {where} is not assumed"
            return replace(step, verdict="open", counterexample=None, tested="", reason=reason)
        return step

    def _notes(self, part: Part) -> Iterator[Note]:
        text, _, result = self._checked[part]
        # An example need meet only the hypotheses above it.
        last = max((claim.line for claim in result.hypotheses), default=0)
        failed = tuple(line for line in result.failed_examples if line > last)
        verdict = "proved" if any(result.steps) else result.verdict
        # `dim` comes from the reading of a norm, and never from a forgotten `fix`.
        built_ins = tuple(name for name in result.built_ins if name != "dim")
        notes = list(replace(result, failed_examples=failed, verdict=verdict, built_ins=built_ins).cautions)
        if (witness := result.counterexample) and witness.line:
            notes.append(
                Note(result.file, witness.line, f"this hypothesis can be undefined: {witness}", True)
            )
        hints = {chain.name for chain in part.chain.hints}
        for note in notes:
            fact = _PART_NAME.match(note.text)
            if not fact or (self._names.get(fact[0]) in hints and not all(result.steps)):
                place = text.row(note.line).place
                message = self._in_paper(note.text, text, place.file).replace("`example", "`%@ example")
                yield Note(Path(place.file), place.line, message, note.is_fault)

    def _steps(self, chain: Chain, parts: Sequence[Part]) -> list[LinkResult]:
        found: dict[tuple[Link | None, bool], list[LinkResult]] = {}
        for part in parts:
            checked = self._checked[part]
            for step in checked.result.steps:
                key = checked.text.row(step.line).link, part.role == "wider"
                found.setdefault(key, []).append(self._step(step, checked))
        links = (
            self._link(link, found.get((link, False), []), found.get((link, True), []))
            for link in chain.links
        )
        return [*found.get((None, False), []), *links]

    def chain(self, chain: Chain, parts: Sequence[Part], blank: Checked | None) -> ChainResult:
        """`blank` holds the chain's setting, if no part of it was checked."""
        steps = self._steps(chain, parts)
        claims = [part for part in parts if part.role != "wider"]
        results = [self._checked[part].result for part in claims]
        text, entry, first = blank or self._checked[claims[0]]
        verdict = min((step.verdict for step in steps), key=_WORST_FIRST.index)
        places = [text.row(claim.line).place for claim in first.hypotheses]
        is_whole = len(claims) == 1 and all(link.readings for link in chain.links)
        notes = tuple(dict.fromkeys(note for part in claims for note in self._notes(part)))
        changes: dict[str, Any] = {
            "name": chain.name,
            **dict.fromkeys(("file", "proof_file"), Path(chain.place.file)),
            "line": chain.place.line,
            **{
                name: tuple(dict.fromkeys(text for each in (first, *results) for text in getattr(each, name)))
                for name in ("variables", "definitions", "bounded_only", "built_ins")
            },
            "hypotheses": tuple(
                replace(claim, line=at.line) for claim, at in zip(first.hypotheses, places, strict=True)
            ),
            "hypothesis_files": tuple(Path(place.file) for place in places),
            "conclusion": Claim(first.conclusion.term if is_whole else TRUE, chain.place.line),
            "statement": _joined(
                [entry.statement, *(self._checked[part].entry.statement for part in claims)]
            ),
            "verdict": verdict,
            "steps": tuple(steps),
            "counterexample": next((step.counterexample for step in steps if step.verdict == verdict), None),
            "failed_examples": tuple(note.line for note in notes if note.text.startswith("this example")),
            "unused_hypotheses": (),
            "notes": notes,
            "second_opinions": _added(results),
        }
        return ChainResult(**_fields(first) | changes)


def _joined(statements: Sequence[Statement]) -> Statement:
    """The first, with the names of all. The parts of one chain differ only in the names that they need."""
    variables = dict.fromkeys(symbol for each in statements for symbol in each.variables)
    definitions = {item.symbol: item for each in statements for item in each.definitions}
    return replace(
        statements[0],
        variables=tuple(variables),
        definitions=tuple(definitions.values()),
        bounded=frozenset().union(*(each.bounded for each in statements)),
        random=frozenset().union(*(each.random for each in statements)),
    )


def _added(results: Sequence[TheoremResult]) -> dict[str, Opinion] | None:
    opinions = [result.second_opinions for result in results if result.second_opinions is not None]
    kinds = {
        kind: [astuple(each[kind]) for each in opinions if kind in each] for each in opinions for kind in each
    }
    return {kind: Opinion(*map(sum, zip(*counts, strict=True))) for kind, counts in kinds.items()} or None
