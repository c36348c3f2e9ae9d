"""Checks each chain of a paper with what its author cites and then, if it stays open, with other facts.

So most chains are checked side by side, and an edit to one leaves the stored proofs of the others valid.
"""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from regretproof.checking.checker import Checker
from regretproof.checking.papers.results import ChainResult, PaperReport
from regretproof.checking.papers.verdicts import FALSE_VERDICTS, Checked, Judge
from regretproof.checking.results import Note, TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.verdicts import unchecked
from regretproof.errors import InputError, file_name
from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.latex.paper import Chain, Paper
from regretproof.latex.reader import read_paper
from regretproof.latex.texts import Text
from regretproof.latex.theorems import Part, Theorems, lasting_name


class PaperCheck:
    @with_deep_stack
    def __init__(self, file: Path, text: str | None = None) -> None:
        self.paper = read_paper(file, text)
        _refuse_if_idle(self.paper)
        self._theorems = Theorems(self.paper, lasting_name)
        self._checked: dict[Part, Checked] = {}
        self._holds_for_all: dict[Part, bool] = {}
        self.passed: dict[str, TheoremResult] = {}

    def _examined(self, texts: Sequence[tuple[Text, Sequence[Part]]]) -> list[Checked]:
        spares = {
            text.entry(self._lemmas): tuple(self._checked[part].entry for part in parts)
            for text, parts in texts
        }
        results = self._checker.report_once(spares, self._earlier).theorems
        checked = []
        for (text, parts), entry, result in zip(texts, spares, results, strict=True):
            checked.append(Checked(text, entry, result))
            self._lemmas[text.name] = entry
            self.passed |= {} if parts or entry.uses else {entry.source: result}
        return checked

    def _proved(self, chains: Iterable[Chain]) -> list[Part]:
        return [
            part for part in self._theorems.claims(chains) if self._checked[part].result.verdict == "proved"
        ]

    def _try(self, tries: Mapping[Part, Sequence[Part]]) -> None:
        """Each part, with the proved parts that it may use."""
        used = dict.fromkeys(fact for facts in tries.values() for fact in facts)
        general = [part for part in used if part.chain.clauses and part not in self._holds_for_all]
        closed = self._examined([(self._theorems.text_for_all(part), ()) for part in general])
        self._holds_for_all |= {
            part: each.result.verdict == "proved" for part, each in zip(general, closed, strict=True)
        }
        texts = [
            (
                self._theorems.text(part, [fact for fact in facts if self._holds_for_all.get(fact, True)]),
                facts,
            )
            for part, facts in tries.items()
        ]
        for part, checked in zip(tries, self._examined(texts), strict=True):
            self._checked[part] = _better(self._checked[part], checked) if part in self._checked else checked

    def _open_parts(self, chain: Chain) -> list[Part]:
        parts = self._theorems.claims([chain])
        return [
            part for part in parts if any(step.verdict == "open" for step in self._checked[part].result.steps)
        ]

    def _settle(self, chains: Sequence[Chain]) -> None:
        unsettled, tried = dict.fromkeys(chains), set[Chain]()
        while unsettled:
            tries: dict[Part, Sequence[Part]] = {}
            ready = [
                chain
                for chain in unsettled
                if unsettled.keys().isdisjoint(chain.facts if chain in tried else chain.hints)
            ]
            for chain in ready:
                if chain not in tried:
                    tries |= dict.fromkeys(self._theorems.claims([chain]), self._proved(chain.hints))
                elif facts := self._proved(chain.facts):
                    tries |= dict.fromkeys(self._open_parts(chain), self._proved(chain.hints) + facts)
            self._try(tries)
            for chain in ready:
                if chain in tried or not self._open_parts(chain):
                    del unsettled[chain]
                tried.add(chain)

    def _try_wider_sums(self, chains: Sequence[Chain]) -> None:
        false = {
            checked.text.row(step.line).link
            for checked in self._checked.values()
            for step in checked.result.steps
            if step.verdict in FALSE_VERDICTS
        }
        parts = (part for chain in chains for part in self._theorems.parts[chain] if part.role == "wider")
        wider = [part for part in parts if part.links[0][0] in false]
        self._try({part: self._proved(part.chain.hints) for part in wider})
        facts = {part: self._proved(part.chain.hints + part.chain.facts) for part in wider}
        self._try(
            {
                part: each
                for part, each in facts.items()
                if each and self._checked[part].result.verdict == "open"
            }
        )

    def _blank(self, chain: Chain) -> Checked:
        text = self._theorems.text_of_setting(chain)
        entry = text.entry(self._lemmas)
        return Checked(text, entry, unchecked(entry))

    @with_deep_stack
    def results(
        self, checker: Checker, entries: Sequence[Entry], earlier: Mapping[str, TheoremResult]
    ) -> list[ChainResult]:
        """`entries` are the theorems that a `%@ use` line may name, besides the bundled ones.

        `earlier` is the `passed` of a check in this process, and spares the chains that are unchanged.
        """
        self._lemmas = ChainMap({entry.name: entry for entry in entries}, bundled.Usable())  # type: ignore[arg-type]
        self._theorems.refuse_wrong_uses(self._lemmas)
        self._checker, self._earlier, chains = checker, earlier, self.paper.chains
        self._settle(chains)
        self._try_wider_sums(chains)
        judge, results = Judge(self._checked), []
        for chain in chains:
            parts = [part for part in self._theorems.parts[chain] if part in self._checked]
            results.append(judge.chain(chain, parts, None if parts else self._blank(chain)))
        return results


def _better(first: Checked, second: Checked) -> Checked:
    """A link that was proved without other facts stays proved, even if they led its search astray."""
    pairs = zip(first.result.steps, second.result.steps, strict=True)
    steps = tuple(replace(old, line=new.line) if old and not new else new for old, new in pairs)
    return second._replace(result=replace(second.result, steps=steps))


def _refuse_if_idle(paper: Paper) -> None:
    if not any(chain.links for chain in paper.chains):
        if any("fix" in link.reason for link in paper.skipped):
            advice = (
                f"`regretproof read {file_name(paper.file)}` drafts the `%@ fix` lines that its displays need"
            )
        else:
            advice = (
                "each is skipped"
                if paper.skipped
                else "no display holds a relation, and inline formulas are not read"
            )
        raise InputError(f"has no link that is checked: {advice}", paper.file)


def check_papers(
    papers: Mapping[Path, str | None],
    entries: Sequence[Entry],
    checker: Checker,
    passed: dict[str, TheoremResult],
) -> PaperReport:
    """With the entries of the .thm files that are checked beside them."""
    checks, earlier = [PaperCheck(file, text) for file, text in papers.items()], dict(passed)
    results = list(checker.report_again(passed))
    for check in checks:
        results += check.results(checker, entries, earlier)
        passed |= check.passed
    passed_over = (each for check in checks for each in check.paper.passed_over.items())
    notes = tuple(Note(Path(place.file), place.line, text) for text, place in passed_over)
    return PaperReport(tuple(results), notes, tuple(link for check in checks for link in check.paper.skipped))
