"""(input, label) pairs."""

from collections.abc import Iterable, Mapping

from regretproof.errors import InputError
from regretproof.inductors.programs.machine import check_bits

Example = tuple[str, int | None]  # an example without a label is predicted, and teaches nothing


def checked_example(x: str, label: int | None) -> Example:
    if label not in (0, 1, None):
        raise InputError(f"the label of {x!r:.40} must be 0, 1 or None, not {label!r:.40}")
    return check_bits(x, "an input"), None if label is None else int(label)


def checked_examples(examples: Iterable[Example]) -> list[Example]:
    if isinstance(examples, str | Mapping):
        raise InputError("the examples must be pairs of an input and a label, as read_examples gives them")
    return [checked_example(x, label) for x, label in examples]
