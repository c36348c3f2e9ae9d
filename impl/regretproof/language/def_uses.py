"""How the use of a `def` stands in a term: as a `let` that the reader makes, so that it stays folded.

Such a `let` has the use's functions written in, and its other arguments as parameters. Its name is the text
of the use with a numbered hole for each parameter, and then a mark: `KL(p, q, {0})@1`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from regretproof.language.defs import Def
from regretproof.language.source import Line
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import Symbol, Term

HOLE = re.compile(r"\{(\d+)(!?)\}")  # ! asks for brackets around anything but an atom
_AFTER = "{1}@"


def template(symbol: Symbol) -> str | None:
    """How the use is written, if the symbol stands for one."""
    return symbol.name.rpartition("@")[0] if "@" in symbol.name else None


def after(argument: Term, value: Term) -> Term:
    """The value, which is defined only where the argument is. It serves a use that is written out."""
    name = f"{_AFTER}{argument.sort},{value.sort}"
    return Symbol(name, value.sort, (argument.sort, value.sort))(argument, value)


def is_after(symbol: Symbol) -> bool:
    return symbol.name.startswith(_AFTER)


def definitions_of_after(terms: Sequence[Term]) -> Iterator[Definition]:
    for symbol in sorted({symbol for term in terms for symbol in term.symbols if is_after(symbol)}):
        argument, value = (Symbol(f"#after{place}", sort) for place, sort in enumerate(symbol.domain))
        yield Definition(symbol, (argument, value), value(), 0)


@dataclass
class DefUses:
    """Those of one theorem."""

    folds: bool = False  # whether a use may become a `let` here
    recurring: Symbol | None = None  # the `rec` being read, whose calls a `let` must not hide
    is_inside: bool = False  # whether a use is being written out
    has_applied_lambda: bool = False  # which may have left an `after`, as in `x in (lambda y: ...)`
    steps: int = 0  # taken in writing out the present use
    made: list[tuple[Line, Def]] = field(default_factory=list)  # each use, with its line
    retries: Counter[Line] = field(default_factory=Counter)  # readings of a lambda with another sort
    definitions: dict[Symbol, Definition] = field(default_factory=dict)
    _symbols: dict[tuple[str, Term], Symbol] = field(default_factory=dict)

    def folded(self, text: str, parameters: Sequence[Symbol], body: Term, line: int) -> Symbol:
        key = text, function_of(parameters, body)
        if key not in self._symbols:
            domain = tuple(parameter.result for parameter in parameters)
            symbol = self._symbols[key] = Symbol(f"{text}@{len(self._symbols)}", body.sort, domain)
            self.definitions[symbol] = Definition(symbol, tuple(parameters), body, line)
        return self._symbols[key]

    def names_in(self, term: Term) -> set[str]:
        """The names of its symbols, also of those that a use of a `def` has written in."""
        hidden = (self.definitions[each].outer_symbols for each in term.symbols if each in self.definitions)
        return {symbol.name for symbol in term.symbols.union(*hidden)}

    def with_lets(
        self, written: Iterable[Definition | Recursion], claims: Iterable[Term]
    ) -> list[Definition | Recursion]:
        """The written definitions and the `let`s that they and the claims need, each before its first use."""
        if not self.made and not self.has_applied_lambda:
            return list(written)
        ordered: dict[Symbol, Definition | Recursion] = {}

        def add_needs(term: Term) -> None:
            ordered.update((let.symbol, let) for let in definitions_of_after([term]))
            for symbol in sorted((term.symbols & self.definitions.keys()) - ordered.keys()):
                add_needs(self.definitions[symbol].body)
                ordered[symbol] = self.definitions[symbol]

        for definition in written:
            for body in definition.bodies:
                add_needs(body)
            ordered[definition.symbol] = definition
        for claim in claims:
            add_needs(claim)
        return list(ordered.values())
