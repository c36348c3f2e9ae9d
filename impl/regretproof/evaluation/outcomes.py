"""The ways in which an evaluation ends without a value."""

from regretproof.language.randomness import OUTCOME
from regretproof.logic.substitution import call
from regretproof.logic.terms import Symbol, Term, make


class Undecided(Exception):
    """The value may exist, but it was not established within the limits on work, size and precision."""


class TooLong(Undecided):
    """More precision would not help."""


class OutOfWork(OverflowError):
    """The case is too large to evaluate, though its numbers may be of any size."""


class BadValue(ValueError):
    """A value is missing, or is not of its symbol's sort."""


class Undefined(Exception):
    """The evaluation certainly reaches a term that has no value.

    `term` is that term, with its bound variables named, and `indices` gives their values.
    """

    def __init__(self, reason: str, term: Term | None = None) -> None:
        super().__init__(reason)
        self.reason, self.term = reason, term
        self.indices: dict[str, object] = {}

    def leave(self, function: Term, argument: object) -> None:
        """Names the variable of a lambda that the exception passes through."""
        if self.term is not None and self.term.loose:
            sort, written = function.data
            name = written.partition("#")[0] or "i"
            while name in self.indices:
                name += "'"
            self.indices = {name: argument, **self.indices}
            variable = OUTCOME if f"{name}#" == OUTCOME.name else Symbol(name, sort)
            self.term = call(make("lambda", self.term, data=function.data), variable())
