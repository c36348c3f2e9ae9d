"""The tags that a header may carry. Each says how the proof search uses the theorem."""

from regretproof.logic.statements import Statement

TAGS = ("sign", "monotone", "rewrite", "forward", "intro", "linear", "bound")


def tag_fault(tag: str, statement: Statement) -> str | None:
    """Why a theorem with this statement cannot carry the tag, or None if it can."""
    if tag not in TAGS:
        return f"{tag} is not a tag: write one of {', '.join(TAGS)}"
    return None
