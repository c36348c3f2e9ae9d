"""What a proof rests on, read from the kernel itself."""

import re
from typing import NamedTuple

from regretproof.audit.results import Audit
from regretproof.logic import kernel
from regretproof.logic.axioms import AXIOMS
from regretproof.logic.terms import Term


class Axiom(NamedTuple):
    name: str
    claim: Term
    theorems: int  # how many of this audit's theorems rest on it


def rules() -> dict[str, tuple[str, str]]:
    """Each rule, with its inputs and result as the kernel's own table gives them."""
    rows = re.findall(r"(?m)^ *(\w+)\((.*?)\) +(\S.*)$", kernel.__doc__ or "")
    described = {name: (inputs, result) for name, inputs, result in rows}
    return {name: described.get(name, ("", "")) for name in kernel.RULES}


def axioms(audit: Audit) -> list[Axiom]:
    proved = [
        item.theorem
        for item in audit.evidence
        if item.theorem is not None and item.theorem.verdict == "proved"
    ]
    used = [{name for step in theorem.steps for name in step.axioms} for theorem in proved]
    return [Axiom(name, claim, sum(name in names for names in used)) for name, claim in AXIOMS.items()]
