"""Checks a claim that is written in SymPy."""

from collections.abc import Iterable
from dataclasses import replace

from regretproof.checking.report import Report
from regretproof.checking.run import check
from regretproof.checking.stack import with_deep_stack
from regretproof.errors import InputError
from regretproof.language.text import statement_lines


@with_deep_stack
def thm_text(claim: object, assuming: list[object]) -> str:
    from regretproof.symbolic.claims import statement
    from regretproof.symbolic.conversion import Untranslatable

    try:
        return "\n    ".join(["theorem claim:", *statement_lines(statement(claim, assuming))])
    except Untranslatable as error:
        raise InputError(str(error)) from None


def prove(
    claim: object, assuming: Iterable[object] = (), *, cache: bool = True, second_opinion: bool = False
) -> Report:
    """Checks a SymPy relation, for all values that its symbols' assumptions and those in `assuming` allow.

    `(relation, (i, first, last))` says that the relation holds for each i. The report has one theorem,
    "claim". What has no exact translation raises `InputError`.
    """
    if isinstance(assuming, str) or not isinstance(assuming, Iterable):
        raise InputError("assuming takes a list of relations, as in assuming=[x > 0]")
    report = check(thm_text(claim, list(assuming)), cache=cache, jobs=1, second_opinion=second_opinion)
    return Report(tuple(replace(theorem, is_translated=True) for theorem in report))
