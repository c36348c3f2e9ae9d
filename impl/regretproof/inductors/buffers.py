"""Quicker views of an array for compiled loops. In the interpreter they change nothing.

The caller of a loop owns its arrays, and keeps them alive until it returns.
"""

from typing import Any

Buffer = Any  # a numpy array when compiled; a memoryview, or a list of them, when interpreted


def borrowed(array: Buffer) -> Buffer:
    """The array without the count of references that each slice and call would update."""
    return array


def address(array: Buffer) -> Buffer:
    """A pointer to a flat array, which also spares the test of each index for a minus sign."""
    return array
