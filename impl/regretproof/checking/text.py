"""Results as plain text."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from regretproof.checking.results import Report, StepResult, TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.errors import file_name
from regretproof.language.text import show

_WIDTH = len("undefined")
_FAILURES_NAMED = 10


class Remark(NamedTuple):
    """Something to say about one line. A fault is a reason why the check fails."""

    file: Path
    line: int
    text: str
    is_fault: bool


def _step_details(step: StepResult) -> Iterator[str]:
    if step.counterexample and not step.counterexample.line:
        yield f"counterexample: {step.counterexample}"
    yield from (f"needs {condition}" for condition in step.needs)
    if step.tested.startswith("no case"):
        yield f"not tested: {step.tested}"
    elif step.tested:
        yield f"no counterexample in {step.tested}"


def _general_remarks(result: TheoremResult) -> Iterator[Remark]:
    """All that is not about one step."""
    witness, file, fails = result.counterexample, result.file, not result.ok
    if witness and witness.line:
        yield Remark(file, witness.line, f"this hypothesis can be undefined: {witness}", fails)
    elif result.verdict == "refuted" and all(s.term is not result.conclusion.term for s in result.steps):
        yield Remark(file, result.conclusion.line, f"the conclusion is refuted: {witness}", fails)
    if result.is_erratum and result.verdict != "refuted":
        yield Remark(file, result.line, f"an erratum must be refuted, but this is {result.verdict}", True)
    yield from (Remark(note.file, note.line, note.text, fails) for note in result.notes)
    for line in result.failed_examples:
        yield Remark(file, line, "this example breaks a hypothesis, or is too large to evaluate", True)
    for claim in result.unused_hypotheses:
        yield Remark(file, claim.line, f"the proof never uses {show(claim.term)}", False)
    if result.assumes_conclusion:
        yield Remark(file, result.conclusion.line, "the conclusion is merely assumed", False)
    if result.second_opinion and result.second_opinion.disagrees:
        yield Remark(file, result.line, "cvc5 disagrees with a step that the kernel accepted", True)


@with_deep_stack
def remarks(result: TheoremResult) -> list[Remark]:
    """What an editor or a CI service should show beside the lines."""
    steps = [] if result.ok or result.verdict == "vacuous" else result.steps
    found = [
        Remark(result.proof_file, step.line, "; ".join([step.verdict, *_step_details(step)]), True)
        for step in steps
        if step.verdict != "proved"
    ]
    found += _general_remarks(result)
    is_explained = result.ok or any(remark.is_fault for remark in found)
    return found if is_explained else [*found, Remark(result.file, result.line, result.verdict, True)]


def _statement_lines(result: TheoremResult) -> Iterator[str]:
    """What was proved, as it was read."""
    yield from (f"assume {show(claim.term)}" for claim in result.hypotheses)
    yield f"show {show(result.conclusion.term)}"
    if result.hypotheses and not result.failed_examples:
        yield f"example: {result.example or 'none was found, so check that the hypotheses can hold'}"
    if len(result.steps) > 1:
        yield f"all {len(result.steps)} steps are proved"


def _next_step(result: TheoremResult) -> Iterator[str]:
    """Advice for an open theorem, where its lines do not give any."""
    if any(step.verdict == "refuted" for step in result.steps):
        yield "no counterexample to the conclusion was found: mend the refuted step"
    elif any(step.verdict == "open" and not step.needs for step in result.steps) and not result.notes:
        yield "split the open step into smaller ones, or `use` a lemma that `regretproof lemmas WORDS` finds"


@with_deep_stack
def theorem_lines(result: TheoremResult) -> list[str]:
    def place(file: Path, line: int) -> str:
        return f"line {line}" if file == result.file else f"{file_name(file)}:{line}"

    body: list[str] = []
    if result.verdict == "proved":
        body += _statement_lines(result)
    elif result.verdict != "vacuous":
        for step in result.steps:
            head = f"{'  ' * step.level}{place(result.proof_file, step.line)}: {step.verdict}"
            body.append(head if step.verdict == "proved" else f"{head}: {step.text}")
            body += [f"{'  ' * step.level}    {detail}" for detail in _step_details(step)]
    body += [f"{place(remark.file, remark.line)}: {remark.text}" for remark in _general_remarks(result)]
    if result.verdict == "open" and not result.is_erratum:
        body += _next_step(result)
    if (opinion := result.second_opinion) and any(vars(opinion).values()):
        body.append("cvc5: " + ", ".join(f"{count} {word}" for word, count in vars(opinion).items() if count))
    kind = ", an erratum" if result.is_erratum else ""
    head = f"{result.verdict:{_WIDTH}} {result.name}{kind} ({file_name(result.file)}:{result.line})"
    return [head, *(f"{'':{_WIDTH}} {line}" for line in body)]


def summary(report: Report) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().most_common())
    failed = [theorem.name for theorem in report if not theorem.ok]
    if not failed:
        return f"{counts}: all as expected"
    names = ", ".join(failed[:_FAILURES_NAMED]) + ", ..." * (len(failed) > _FAILURES_NAMED)
    total = len(report.theorems)
    return f"{counts}: {len(failed)} of {total} failed" + f" ({names})" * (len(failed) < total)


@with_deep_stack
def report_text(report: Report, styled: Callable[[TheoremResult], str] = attrgetter("verdict")) -> str:
    """`styled` writes each theorem's verdict."""
    texts = (styled(each) + "\n".join(theorem_lines(each)).removeprefix(each.verdict) for each in report)
    return "\n".join([*texts, summary(report)])
