"""The audit as one HTML page that needs no network and runs no script."""

import re
from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regretproof.audit.ledger import Status
from regretproof.audit.report import figures, mathematics, trusted
from regretproof.audit.results import Audit, Ruling
from regretproof.checking.stack import with_deep_stack
from regretproof.evaluation.witnesses.written import as_text

_HEADLINES = 7


def _headlines(audit: Audit, status: Status) -> list[Ruling]:
    """The claims that the ledgers mark; where they mark none, the first few."""
    is_marked = any(ruling.claim.headline for ruling in audit.rulings)
    found = [r for r in audit.rulings if r.status is status and (r.claim.headline or not is_marked)]
    return found[:_HEADLINES]


def _prose(text: str) -> Markup:
    """The text, escaped, with what stands between backquotes set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@with_deep_stack
def page(audit: Audit) -> str:
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "formula": cache(mathematics.formula),
        "declarations": mathematics.declarations,
        "definitions": mathematics.definitions,
        "figure": figures.Gallery().figure,
        "prose": _prose,
        "written": as_text,
    }
    return templates.get_template("page.html").render(
        audit=audit,
        headlines={status: _headlines(audit, status) for status in Status},
        rules=trusted.rules(),
        axioms=trusted.axioms(audit),
        versions={name: version(name) for name in ("regretproof", "z3-solver", "python-flint")},
    )
