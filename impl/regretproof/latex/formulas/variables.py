"""Reads what stands under a sum or after `\\forall` as the clauses of a generator."""

from typing import Literal

from regretproof.latex.formulas.atoms import ABS, NORM, Row, show, sign, split
from regretproof.latex.formulas.commands import RELATIONS
from regretproof.latex.formulas.names import declared_symbol
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.sets import Members, between, given_range, members
from regretproof.latex.formulas.statements import (
    SUCH_THAT,
    Statement,
    is_infinite,
    statements,
    unfolded,
)
from regretproof.latex.formulas.symbols import variable_name
from regretproof.latex.formulas.values import ATOM, OR, WHOLE, ZERO, Value, built, joined, shifted
from regretproof.latex.scope import Declared
from regretproof.latex.tokens import Unread

# A sum counts. A maximum or a quantifier may also run over a sort or a set. What trails a display binds
# only the variables that are not declared.
Use = Literal["sum", "any", "trailing"]
_BELOW, _ABOVE = ("<", r"\le"), (">", r"\ge")
_COUNTERS = frozenset("ijkmn")
_COUNTERS_AT_TIMES = frozenset({*"dlrstKMNT", "ell", "tau"})


class Variables:
    """The variables, their domains, and the tests that they must pass."""

    def __init__(self, reading: Reading, use: Use, rebinds: bool = False) -> None:
        self.outer, self.reading, self.use = reading, reading, use
        self.keeps_declared = use == "trailing" and not rebinds
        self.domains: dict[str, Members] = {}
        self.tests: list[Value] = []
        self.is_guessed = False  # Whether a sort was taken from how its variable is used.

    @property
    def is_finite(self) -> bool:
        return all(each.ends for each in self.domains.values())

    def generator(self, function: str, body: Value, sort: str) -> Value:
        self.outer.refuse_hidden(function)
        domains = {name: each.domain for name, each in self.domains.items()}
        text = " ".join([body.at(OR), *(f"for {name} in {each.text}" for name, each in domains.items())])
        text += f" if {joined('and', self.tests).at(OR)}" if self.tests else ""
        free = built("", sort, ATOM, body, *self.tests).free
        for name, domain in reversed(domains.items()):
            free = (free - {name}) | domain.free
        return built(f"{function}({text})", sort, ATOM, body, *self.tests, *domains.values())._replace(
            free=free
        )

    def read(self, lower: Row, upper: Row | None = None) -> "Variables":
        own, *filters = split(self.reading.resolved(lower), *SUCH_THAT)
        listed = [each for part in split(own, "and") for each in statements(part, self._is_condition)]
        if upper is not None and not (listed and listed[0].signs == ("=",)):
            raise Unread(
                f"the limits `{show(lower)}` and `{show(upper)}` name no range", "write `i = 1` below"
            )
        later: list[Statement] = []
        for order, statement in enumerate(listed):
            if upper is not None and statement[1] == ("=",) and statement.sides[1] == listed[0].sides[1]:
                is_used = self._counted(statement, upper)
            else:
                is_used = self._bound_by(unfolded(statement), order == 0)
            later += [] if is_used else [statement]
        if not self.domains and self.use != "trailing":
            raise Unread(f"`{show(lower)}` names no variable with a range", r"write `i \in [n]` or `i = 1`")
        self.tests += [self.reading.condition(row) for row in [*map(_row_of, later), *filters]]
        return self

    def _is_condition(self, row: Row) -> bool:
        symbol = declared_symbol(self.reading, row[0]) if row[0].is_symbol else None
        return symbol is not None and self.reading.variable(symbol.name).sort == "bool"

    def _name(self, row: Row) -> str | None:
        """The name of a new variable. A sequence's letter keeps its meaning beside it."""
        name = variable_name(row)
        if name and (declared := self.outer.scope.names.get(name)) and declared.arguments:
            name += "_bare"
        elif name and row[0].scripts and not self.outer.declares(name):
            plain = declared_symbol(self.outer, row[0])
            name = None if plain and self.outer.variable(plain.name).sort in ("vec", "mat") else name
            name = (
                None if plain and self.outer.scope.names.get(plain.name, Declared((), "")).arguments else name
            )
        is_kept = (
            self.keeps_declared and self.outer.declares(name or "") and name not in self.outer.scope.indices
        )
        return None if is_kept or name in self.domains else name

    def bind(self, name: str, domain: Members) -> bool:
        if self.use == "sum" and not domain.ends and domain.sort != "nat":
            raise Unread(
                f"a sum or product over `{name}` must run over a range, or over whole numbers from 0 up"
            )
        self.domains[name] = domain
        self.reading = self.reading.bind(name, domain.sort)
        self.tests += [test(self.reading.variable(name)) for test in domain.tests]
        return True

    def _counted(self, statement: Statement, upper: Row) -> bool:
        if not (name := self._name(statement.sides[0])):
            return False
        low = self.reading.expression(statement.sides[1])
        high = None if is_infinite(upper) and upper[0].text != "-" else self.reading.expression(upper)
        if high and high.text in ("0", "1") and low.free and not low.text.startswith("-"):
            raise Unread(f"`{name}` may count down from `{low.text}`", "put the lesser limit below")
        return self.bind(name, between(low, high))

    def _index(self, name: str) -> Members | None:
        indices = self.outer.scope.indices
        text = indices.get(name) or indices.get(name.removesuffix("_bare"))
        return given_range(self.reading, text) if text else None

    def _needs_index(self, name: str) -> Unread:
        return Unread(
            f"`{name}` has no range here", f"add a line such as `%@ index {name} in range(1, n + 1)`"
        )

    def _sort(self, name: str, *, may_count: bool = False, is_number: bool = False) -> str:
        """That of the declared name, else the first that the formula allows, unless the letter says more."""
        if self.use == "sum":
            return "nat"
        for declared in (name, name.removesuffix("_bare")):
            if self.outer.declares(declared):
                return self.outer.variable(declared).sort
        if name in _COUNTERS:
            return "nat"
        self.is_guessed = True
        is_doubtful = may_count and name in _COUNTERS_AT_TIMES
        advice = f"declare `{name}` as a nat or a real" if is_doubtful else None
        sorts = ["real", "nat"] if is_number else ["real", "vec", "nat"]
        return self.outer.attempt.choose(("sort", name, is_doubtful, is_number), sorts, advice)

    def _bound_by(self, statement: Statement, is_first: bool) -> bool:
        """Binds the statement's variables, and says whether nothing of it is left to test."""
        sides, signs = statement
        if signs[1:]:
            return self._between(statement)
        if (
            signs in (("<",), (r"\le",))
            and self.use != "sum"
            and not variable_name(sides[0])
            and self._name(sides[1])
        ):
            sides, signs = sides[::-1], (_ABOVE[_BELOW.index(signs[0])],)
        name = self._name(sides[0])
        if not signs:
            if name and not self._is_condition(sides[0]):
                return self.bind(name, self._index(name) or self._whole_sort(name))
            return (
                self.use == "trailing"
                and variable_name(sides[0]) is not None
                and not self._is_condition(sides[0])
            )
        if signs == (r"\in",) and name and (is_first or name not in self.outer.bound):
            return self._member(name, members(self.reading, sides[1]))
        is_own = name and (self.use == "trailing" or (self.use == "any" and not self.outer.declares(name)))
        if not is_first and not is_own:
            return False
        if signs == ("=",) and name and self.use != "trailing":
            raise Unread(f"`{show(_row_of(statement))}` has no upper limit")
        return self._compared(name, Statement(sides, signs))

    def _whole_sort(self, name: str) -> Members:
        if (sort := self._sort(name)) in WHOLE and self.use != "trailing":
            raise self._needs_index(name)
        return Members(sort)

    def _member(self, name: str, domain: Members) -> bool:
        if not domain.ends and domain.tests and (index := self._index(name)):
            return self.bind(name, index._replace(tests=domain.tests))
        return self.bind(name, domain)

    def _compared(self, name: str | None, statement: Statement) -> bool:
        """`i < t`, `k \\ge 1` or `\\|x\\| \\le 1`."""
        (left, right), [relation] = statement
        other, indices = self._name(right), self.outer.scope.indices
        if name is None:
            name = (
                self._name(left[0].parts[0] if len(left) == 1 and left[0].text in (NORM, ABS) else ())
                if self.use != "sum"
                else None
            )
            if name:
                self.bind(name, Members("vec") if left[0].text == NORM else self._whole_sort(name))
            elif other in indices and other not in self.outer.bound and left[0].kind == "numeral":
                self.bind(other, given_range(self.reading, indices[other]))
            return False
        if name in indices or (name in self.outer.bound and other in indices):
            options = [[name]]
            if other in indices and other not in self.outer.bound:
                options = [[other]] if name in self.outer.bound else [[name], [name, other], [other]]
                options = options[1:2] if self.use == "trailing" else options
            advice = f"give each variable its own sum, as in \\sum_{name} \\sum_{{{other}: ...}}"
            chosen = self.outer.attempt.choose(statement, options, advice)
            if chosen == [name] and indices[name] == "nat" and relation in _BELOW:
                return self.bind(
                    name, between(ZERO, shifted(self.reading.expression(right), -(relation == "<")))
                )
            for each in chosen:
                self.bind(each, given_range(self.reading, indices[each]))
            return False
        if relation not in _ABOVE:
            if self.use == "trailing" and relation == "=":
                raise Unread(f"`{name}` is not declared", f"add `%@ let {name} = ...`")
            self.bind(name, self._bounded_above(name))
            return False
        low = self.reading.expression(right)
        if self._sort(name, may_count=low.sort in WHOLE and low.text != "0", is_number=True) not in WHOLE:
            self.bind(
                name,
                Members(self._sort(name, may_count=low.sort in WHOLE and low.text != "0", is_number=True)),
            )
            return False
        if low.sort != "nat":
            self.bind(name, Members("nat"))
            return False
        return self.bind(name, between(shifted(low, relation == ">"), None))

    def _bounded_above(self, name: str) -> Members:
        if (sort := self._sort(name)) in WHOLE and not (self.use == "trailing" and self.outer.declares(name)):
            raise self._needs_index(name)
        return Members(sort)

    def _between(self, statement: Statement) -> bool:
        """`1 \\le i < j \\le n`"""
        sides, signs = statement
        if all(each in _ABOVE for each in signs):
            sides, signs = sides[::-1], tuple(_BELOW[_ABOVE.index(each)] for each in reversed(signs))
        names = [self._name(side) for side in sides[1:-1]]
        if not all(each in _BELOW for each in signs) or not any(names):
            return False
        if names[1:] and any(name in self.outer.bound for name in names):
            raise Unread(f"it is not clear which letters of `{show(_row_of(statement))}` are its variables")
        is_settled = all(names)
        for place, name in enumerate(names, 1):
            if name:
                end = next(at for at in range(place + 1, len(sides)) if at > len(names) or not names[at - 1])
                low, high = self.reading.expression(sides[place - 1]), self.reading.expression(sides[end])
                may_count = low.sort in WHOLE and high.sort in WHOLE and (low.text, high.text) != ("0", "1")
                sort = (
                    "nat"
                    if name in self.outer.scope.indices
                    else self._sort(name, may_count=may_count, is_number=True)
                )
                if sort in WHOLE and (self.use == "sum" or may_count or high.sort in WHOLE):
                    strictly = end == place + 1 and signs[place] == "<"
                    self.bind(name, between(shifted(low, signs[place - 1] == "<"), shifted(high, -strictly)))
                else:
                    self.bind(name, Members(sort))
                    is_settled = False
        return is_settled


def _row_of(statement: Statement) -> Row:
    row = statement.sides[0]
    for relation, side in zip(statement.signs, statement.sides[1:], strict=True):
        assert relation in RELATIONS
        row += (sign(relation), *side)
    return row
