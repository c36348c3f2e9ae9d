"""Reads what stands under a sum or after `\\forall` as the clauses of a generator."""

from collections.abc import Container
from typing import Literal, Self

from regretproof.latex.formulas.atoms import ABS, NORM, Row, show, sign, split
from regretproof.latex.formulas.names import declared_symbol, takes_subscript
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.sets import Members, between, given_range, members
from regretproof.latex.formulas.statements import (
    ABOVE,
    BELOW,
    SUCH_THAT,
    Statement,
    is_infinite,
    statements,
    unfolded,
)
from regretproof.latex.formulas.symbols import variable_name
from regretproof.latex.formulas.values import ATOM, OR, WHOLE, ZERO, Value, built, joined, shifted
from regretproof.latex.names import renamed
from regretproof.latex.scope import refuse_hidden_uses
from regretproof.latex.tokens import Unread

# A sum counts. A maximum or a quantifier may also run over a sort or a set. What trails a display binds
# only the variables that are not declared.
Use = Literal["sum", "any", "trailing"]
_COUNTERS = frozenset("ijkmn")
_COUNTERS_AT_TIMES = frozenset({*"dlrstKMNT", "ell", "tau"})


class Variables:
    """The variables, their domains, and the tests that they must pass. `reading` knows the variables."""

    def __init__(self, reading: Reading, use: Use, rebinds: Container[str] = ()) -> None:
        self.outer, self.reading, self.use = reading, reading, use
        self.domains: dict[str, Members] = {}
        self.tests: list[Value] = []
        self.is_guessed = False  # Whether a sort was taken from how its variable is used.
        self.is_either_side = False  # Whether two letters are compared, of which either might vary.
        self._rebinds = rebinds  # The declared names that a trailing condition binds all the same.

    @property
    def is_finite(self) -> bool:
        return all(each.ends for each in self.domains.values())

    def written_out(self, body: Value) -> list[Value]:
        """The body at each value, if the one variable runs over a list such as `\\{-1, 1\\}`."""
        (name, domain), *others = self.domains.items()
        if domain.ends or not domain.listed or others or self.tests[1:]:
            return []
        texts = (renamed(body.text, {name: each.at(ATOM)}) for each in domain.listed)
        return [body._replace(text=text, free=body.free - {name}) for text in texts]

    def generator(self, function: str, body: Value, sort: str) -> Value:
        self.outer.refuse_hidden(function)
        refuse_hidden_uses(
            self.outer.scope, self.domains.keys() - body.free, body.free - self.reading.bound.keys()
        )
        domains = {name: each.domain for name, each in self.domains.items()}
        text = " ".join([body.at(OR), *(f"for {name} in {each.text}" for name, each in domains.items())])
        text += f" if {joined('and', self.tests).at(OR)}" if self.tests else ""
        whole = built(f"{function}({text})", sort, ATOM, body, *self.tests, *domains.values())
        free = body.free.union(*(test.free for test in self.tests))
        for name, domain in reversed(domains.items()):
            free = (free - {name}) | domain.free
        return whole._replace(free=free)

    def read(self, lower: Row, upper: Row | None = None) -> Self:
        own, *filters = split(self.reading.resolved(lower), *SUCH_THAT)
        if own[1:] and all(self._index(variable_name((atom,))) for atom in own):  # As in \sum_{ij}.
            own = tuple(each for atom in own for each in (sign(","), atom))[1:]
        listed = [each for part in split(own, "and") for each in statements(part, self._is_condition)]
        if upper and not (listed and listed[0].signs == ("=",)):
            reason = f"the limits `{show(lower)}` and `{show(upper)}` name no variable"
            raise Unread(reason, "write `i = 1` below")
        tests: list[Row] = []
        for statement in listed:
            if upper and statement.signs == ("=",) and statement.sides[1] == listed[0].sides[1]:
                is_settled = self._count(statement, upper)
            else:
                is_settled = self._bind_by(unfolded(statement), is_first=statement is listed[0])
            tests += [] if is_settled else [statement.row]
        if not self.domains and self.use != "trailing":
            raise Unread(f"`{show(lower)}` names no variable with a range", r"write `i \in [n]` or `i = 1`")
        self.tests += [self.reading.condition(row) for row in tests + filters]
        return self

    def _is_condition(self, row: Row) -> bool:
        symbol = declared_symbol(self.reading, row[0]) if row and row[0].is_symbol else None
        return symbol is not None and self.reading.variable(symbol.name).sort == "bool"

    def _new_name(self, row: Row) -> str | None:
        """The name of the variable that the row would bind."""
        if not (name := variable_name(row)):
            return None
        if not self.outer.declares(name) and row[0].script("_"):
            symbol = declared_symbol(self.outer, row[0])
            if symbol and takes_subscript(self.outer, symbol.name):
                return None
        name = self.outer.variable_for(name)
        is_declared = self.outer.declares(name) and not self._index(name)
        is_kept = self.use == "trailing" and is_declared and name not in self._rebinds
        return None if is_kept or name in self.domains else name

    def _index(self, name: str | None) -> Members | None:
        indices = self.outer.scope.indices
        text = name and (indices.get(name) or indices.get(name.removesuffix("_bare")))
        return given_range(self.reading, text) if text else None

    def _bind(self, name: str, domain: Members) -> None:
        if self.use == "sum" and not domain.ends and not domain.listed and domain.sort != "nat":
            raise Unread(f"a sum over `{name}` must run over a range, or over whole numbers from 0 up")
        self.domains[name] = domain
        self.reading = self.reading.bind(name, domain.sort)
        self.tests += [test(self.reading.variable(name)) for test in domain.tests]

    def _sort(
        self, name: str, *, is_number: bool = False, may_count: bool = False, looks_real: bool = False
    ) -> str:
        """That of the declared name, else the first that the formula allows, unless the letter says more."""
        if self.use == "sum" or self._index(name):
            return "nat"
        for declared in (name, name.removesuffix("_bare")):
            if self.outer.declares(declared):
                return self.outer.variable(declared).sort
        if name in _COUNTERS and not looks_real:
            return "nat"
        self.is_guessed = True
        is_doubtful = name in _COUNTERS or (may_count and name in _COUNTERS_AT_TIMES)
        advice = f"declare `{name}` as a nat or a real" if is_doubtful else None
        sorts = ["real", "nat"] if is_number else ["real", "vec", "nat"]
        return self.outer.attempt.choose(("sort", name, is_doubtful, is_number), sorts, advice)

    def _all_of(self, name: str, *, may_be_whole: bool = False) -> Members:
        """An index's range, or else a whole sort. Whole numbers may start at 0 or at 1."""
        if index := self._index(name):
            return index
        if (sort := self._sort(name)) in WHOLE and not may_be_whole:
            letter = name.removesuffix("_bare")
            raise Unread(
                f"`{letter}` has no range here", f"add a line such as `%@ index {letter} in range(n)`"
            )
        return Members(sort)

    # Each of the following binds the variables of a statement, and says whether nothing is left to test.

    def _count(self, statement: Statement, upper: Row) -> bool:
        """`i = 1`, with an upper limit."""
        if not (name := self._new_name(statement.sides[0])):
            return False
        low = self.reading.expression(statement.sides[1])
        high = None if is_infinite(upper) and upper[0].text != "-" else self.reading.expression(upper)
        if high and high.text in ("0", "1") and low.free and not low.text.startswith("-"):
            raise Unread(f"`{name}` may count down from `{low.text}`", "put the lesser limit below")
        self._bind(name, between(low, high))
        return True

    def _bind_by(self, statement: Statement, is_first: bool) -> bool:
        if statement.signs[1:]:
            return self._between(statement)
        if statement.signs and statement.signs[0] in BELOW and not variable_name(statement.sides[0]):
            is_bound_first = self.use != "sum" or all(atom.kind == "numeral" for atom in statement.sides[0])
            statement = (
                statement.mirrored if is_bound_first and self._new_name(statement.sides[1]) else statement
            )
        sides, signs = statement
        name = self._new_name(sides[0])
        if not signs:
            is_variable = variable_name(sides[0]) is not None and not self._is_condition(sides[0])
            if name and is_variable:
                self._bind(name, self._all_of(name, may_be_whole=self.use == "trailing"))
            return is_variable and (name is not None or self.use == "trailing")
        if signs == (r"\in",) and name and (is_first or name not in self.outer.bound):
            domain, index = members(self.reading, sides[1]), self._index(name)
            is_filter = index and domain.tests and not domain.ends
            self._bind(name, index._replace(tests=domain.tests) if index and is_filter else domain)
            return True
        is_own = name and (self.use == "trailing" or (self.use == "any" and not self.outer.declares(name)))
        if not is_first and not is_own:
            return False
        if name is None:
            return self._in_bars(sides[0])
        if signs == ("=",) and not (self.use == "trailing" and self.outer.declares(name)):
            raise Unread(
                f"`{show(statement.row)}` gives `{name}` no range", "add an upper limit, or a `%@ let`"
            )
        return self._compared(name, statement)

    def _in_bars(self, row: Row) -> bool:
        """`\\|x\\| \\le 1`"""
        is_barred = self.use != "sum" and len(row) == 1 and row[0].text in (NORM, ABS)
        if is_barred and (name := self._new_name(row[0].parts[0])):
            self._bind(name, Members("vec") if row[0].text == NORM else self._all_of(name))
        return False

    def _compared(self, name: str, statement: Statement) -> bool:
        """`i < t` or `k \\ge 1`"""
        (_, right), [relation] = statement
        other = self._new_name(right)
        self.is_either_side |= other is not None
        other = other if self._index(other) and other not in self.outer.bound else None
        if other and (self._index(name) or name in self.outer.bound):
            options = [[other]] if name in self.outer.bound else [[name], [name, other], [other]]
            advice = f"give each variable its own sum, as in \\sum_{other} \\sum_{{{show(statement.row)}}}"
            is_both = self.use == "trailing"
            for each in [name, other] if is_both else self.outer.attempt.choose(statement, options, advice):
                self._bind(each, self._all_of(each))
            return False
        if index := self._index(name):
            is_endless = not index.ends and index.sort == "nat" and relation in BELOW
            high = shifted(self.reading.expression(right), -(relation == "<")) if is_endless else None
            self._bind(name, between(ZERO, high) if high else index)
            return is_endless
        if relation not in ABOVE:
            self._bind(
                name, self._all_of(name, may_be_whole=self.use == "trailing" and self.outer.declares(name))
            )
            return False
        low = self.reading.expression(right)
        may_count = low.sort in WHOLE and low.text != "0"
        looks_real = name in ("k", "m") and relation == ">" and low.text == "0"
        sort = self._sort(name, is_number=True, may_count=may_count, looks_real=looks_real)
        is_counted = sort in WHOLE and low.sort == "nat"
        self._bind(name, between(shifted(low, relation == ">"), None) if is_counted else Members(sort))
        return is_counted

    def _between(self, statement: Statement) -> bool:
        """`1 \\le i < j \\le n`"""
        sides, signs = statement.mirrored if set(statement.signs) <= set(ABOVE) else statement
        names = [None, *map(self._new_name, sides[1:-1]), None]
        if not set(signs) <= set(BELOW) or not any(names):
            return False
        if sides[3:] and any(name in self.outer.bound for name in names):
            raise Unread(f"it is not clear which letters of `{show(statement.row)}` are its variables")
        is_settled = all(names[1:-1])
        for place, name in enumerate(names):
            if not name:
                continue
            end = names.index(None, place)
            low, high = self.reading.expression(sides[place - 1]), self.reading.expression(sides[end])
            may_count = low.sort in WHOLE and high.sort in WHOLE and (low.text, high.text) != ("0", "1")
            looks_real = (low.text, high.text) == ("0", "1")
            sort = self._sort(name, is_number=True, may_count=may_count, looks_real=looks_real)
            if sort in WHOLE and (self.use == "sum" or (low.sort in WHOLE and high.sort in WHOLE)):
                is_strict = end == place + 1 and signs[place] == "<"
                self._bind(name, between(shifted(low, signs[place - 1] == "<"), shifted(high, -is_strict)))
            else:
                self._bind(name, Members(sort))
                is_settled = False
        return is_settled
