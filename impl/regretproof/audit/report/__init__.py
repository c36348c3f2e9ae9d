"""The audit as one HTML page that needs no network and runs no script."""

import re
from collections.abc import Collection
from functools import cache, partial
from importlib.metadata import version
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regretproof.audit.ledger import Status
from regretproof.audit.report import figures, mathematics, trusted
from regretproof.audit.results import Audit, Ruling, Tally
from regretproof.checking.papers.results import PaperReport
from regretproof.checking.stack import with_deep_stack
from regretproof.evaluation.witnesses.written import as_text
from regretproof.language.mathml import formula

_HEADLINES = 7


def _headlines(rulings: list[Ruling], status: Status | None = None) -> list[Ruling]:
    """The claims that the ledgers mark; where they mark none, the first few."""
    is_marked = any(ruling.claim.headline for ruling in rulings)
    found = [r for r in rulings if status in (r.status, None) and (r.claim.headline or not is_marked)]
    return found[:_HEADLINES]


def _prose(text: str, ids: Collection[str]) -> Markup:
    """The text, escaped. What stands between backquotes is code, and links to the claim that it names."""

    def coded(found: re.Match[str]) -> str:
        code = f"<code>{found[1]}</code>"
        return f'<a href="#{quote(found[1])}">{code}</a>' if found[1] in ids else code

    return Markup(re.sub(r"`([^`]+)`", coded, str(escape(text))))


def _templates(ids: Collection[str]) -> Environment:
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "formula": cache(formula),
        "declarations": mathematics.declarations,
        "definitions": mathematics.definitions,
        "figure": figures.Gallery().figure,
        "headlines": _headlines,
        "prose": partial(_prose, ids=ids),
        "tally": Tally.of,
        "written": as_text,
    }
    return templates


def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("regretproof", "z3-solver", "python-flint")}


@with_deep_stack
def paper_page(report: PaperReport, title: str) -> str:
    """Each link of a LaTeX paper, with its source, its reading and its verdict side by side."""
    template = _templates(()).get_template("paper.html")
    return template.render(report=report, title=title, versions=_versions())


@with_deep_stack
def page(audit: Audit) -> str:
    return (
        _templates({ruling.claim.id for ruling in audit.rulings})
        .get_template("page.html")
        .render(
            audit=audit,
            rules=trusted.rules(),
            axioms=trusted.axioms(audit),
            versions=_versions(),
        )
    )
