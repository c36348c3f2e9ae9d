"""Reads the lines that make up a statement or a theory: fix, let, rec, assume and include."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from regretproof.errors import InputError
from regretproof.language.def_uses import DefUses
from regretproof.language.defs import Def
from regretproof.language.expressions import Scope
from regretproof.language.folders import is_bundled
from regretproof.language.limits import MAX_NAMES, MAX_NESTING, unfolding_fault
from regretproof.language.lookup import Lookup, identity
from regretproof.language.randomness import OUTCOME, at_every_outcome, is_random
from regretproof.language.recursions import EQUALS, read_recursion
from regretproof.language.signs import NAME, names_in
from regretproof.language.source import DECLARATIONS, LINKS, STEPS, SUMMARY, Block, Line
from regretproof.language.syntax import Step, WrittenDefinition, terms_of
from regretproof.language.vocabulary import read_name, read_result, read_sort
from regretproof.logic.statements import Claim, Definition, Origin, Recursion, Statement
from regretproof.logic.terms import BOOL, HISTORY, NAT, PARAMETER, Sort, Symbol, Term

_HEAD = re.compile(rf"({NAME})\s*(?:[(\[](.*?)[)\]])?\s*(?::([\w\s]*))?", re.S)
_KEYWORDS = (*DECLARATIONS, "example", "have", "show", "calc", "use")
_ALLOWED = {"proof": ("let", *STEPS), "theory": DECLARATIONS}


def _misplaced(line: Line, block: Block) -> InputError:
    if line.keyword in (*_KEYWORDS, *LINKS):
        if block.header.keyword == "theory":
            return line.error(f"a theory holds only {', '.join(DECLARATIONS)}: move this line to a theorem")
        return line.error(f"`{line.keyword}` belongs in the theorem, not in its proof")
    if line.text.startswith(("%", "//", "--")):
        return line.error("a comment starts with #")
    if line.text[0] in "+-*/" or line.keyword in ("and", "or", "for", "if", "else"):
        cause = "this line seems to go on from the one above"
        return line.error(f"{cause}: to continue an expression on the next line, put it in brackets")
    if line.keyword == "!=":
        return line.error("a `calc` chain cannot use !=: a link starts with <, <=, ==, >= or >")
    if line.text.startswith(("\\", "&")):
        return line.error(
            f"cannot read `{line.text[:40]}`: write <=, == or >= with no & and no LaTeX command"
        )
    close = difflib.get_close_matches(line.keyword, [*_KEYWORDS, "theorem", "theory"], 1, 0.65)
    usual = (
        f"a line starts with one of {', '.join(_KEYWORDS)}, or in a `calc` chain with a relation such as <="
    )
    advice = f"did you mean {close[0]}?" if close else usual
    return line.error(f"cannot read `{line.text[:40]}`: {advice}")


def _head(text: str, line: Line) -> tuple[str, dict[str, Sort], str]:
    """The name, the parameters and the result's sort, if one is written."""
    head = _HEAD.fullmatch(" ".join(text.split()))
    if head is None:
        read_name(re.split(r"[(\[:]", text)[0], line)
        raise line.error(f"write `{line.keyword} NAME(x: SORT, ...)`")
    parameters = []
    for parameter in head[2].split(",") if head[2] else ():
        name, colon, sort = parameter.partition(":")
        if not colon:
            raise line.error(f"give the sort of {name.strip()}, as in `{name.strip()}: nat`")
        parameters.append((read_name(name, line), read_sort(sort, line)))
    if len(dict(parameters)) < len(parameters):
        raise line.error("two parameters have the same name")
    return read_name(head[1], line), dict(parameters), head[3] or ""


def _symbol(name: str, result: Sort, inputs: Iterable[Sort], random: bool) -> Symbol:
    return Symbol(name, result, (*inputs, *[PARAMETER] * random))


def _as_written(name: str, lines: Sequence[Line]) -> WrittenDefinition:
    rows = tuple(" ".join(line.text.split()) for line in lines)
    return WrittenDefinition(name, lines[0].file, lines[0].number, rows)


def _with_earlier(defs: Iterable[Def]) -> list[Def]:
    """Each once, after those that it names."""
    found = dict.fromkeys(defs)
    waiting = list(found)
    for definition in waiting:
        waiting += (earlier for earlier in definition.earlier.values() if earlier not in found)
        found |= dict.fromkeys(definition.earlier.values())
    return sorted(found, key=lambda each: (not is_bundled(each.line.file), each.line.file, each.line.number))


class Declarations:
    """A statement while it is being read."""

    def __init__(self, block: Block, lookup: Lookup) -> None:
        self.scope = Scope(block.header, "", {}, defs=lookup.defs(block), def_uses=DefUses(folds=True))
        self.variables: list[Symbol] = []
        self.definitions: list[Definition | Recursion] = []  # without those that stand for a use of a `def`
        self.hypotheses: list[Claim] = []
        self.natural_lets: list[Definition] = []
        self.lines: list[Line] = []  # all that were read, the theories' too, in that order
        self.places: dict[str, Line] = {}  # where each name in scope is declared
        self.theories: list[Block] = []  # all that are included, each after those that it includes
        self._lookup = lookup
        self._bounded: set[Symbol] = set()
        self._written: dict[str, Sequence[Line]] = {}  # the lines of each `let` and `rec`
        self._brought: dict[tuple[str, int], tuple[Scope, dict[str, Line]]] = {}  # by each theory
        self._including: list[tuple[Line, Block]] = []  # the `include`s being read, the outermost first

    def statement(self, conclusion: Claim) -> Statement:
        claims = [*(hypothesis.term for hypothesis in self.hypotheses), conclusion.term]
        definitions = self.scope.def_uses.with_lets(self.definitions, claims)
        parts = tuple(self.variables), tuple(definitions), tuple(self.hypotheses)
        return Statement(*parts, conclusion, frozenset(self._bounded), self.scope.random)

    def extended(self, statement: Statement, steps: Sequence[Step]) -> Statement:
        """With the definitions that its proof adds."""
        needed = self.scope.def_uses.with_lets(self.definitions, terms_of(steps))
        added = [definition for definition in needed if definition.symbol not in statement.defined]
        definitions = (*statement.definitions, *added)
        return replace(statement, definitions=definitions, random=self.scope.random) if added else statement

    def refuse_too_large(self, term: Term, line: Line) -> None:
        if fault := unfolding_fault(term, self.scope.def_uses.with_lets(self.definitions, [term])):
            raise line.error(fault)

    def used_defs(self, lines: Iterable[Line]) -> list[Def]:
        wanted = set(lines)
        return _with_earlier(definition for line, definition in self.scope.def_uses.made if line in wanted)

    def needed_by(self, conclusion: Sequence[Line]) -> tuple[WrittenDefinition, ...]:
        """The definitions that the hypotheses and these lines name, and those that they name in turn."""
        if not self._written and not self.scope.def_uses.made:
            return ()
        lines = [*conclusion, *(line for line in self.lines if line.keyword == "assume")]
        wanted = names_in(" ".join(line.text for line in lines))
        for name, own in reversed(self._written.items()):
            if name in wanted:
                wanted |= names_in(" ".join(line.text for line in own))
                lines += own
        defs = self.used_defs(lines)
        names = Counter([*self.places, *(each.name for each in defs)])
        return (
            *(self._shown_def(each, has_namesake=names[each.name] > 1) for each in defs),
            *(_as_written(name, own) for name, own in self._written.items() if name in wanted),
        )

    def _shown_def(self, definition: Def, has_namesake: bool) -> WrittenDefinition:
        """Where a name has two meanings in one statement, a comment says which lines mean this one."""
        written = _as_written(definition.name, [definition.line])
        if not has_namesake:
            return written
        theories = {line: f"in the theory {block.name}" for block in self.theories for line in block.lines}
        users = (line for line, used in self.scope.def_uses.made if used is definition)
        places = dict.fromkeys(theories.get(line, f"on {line.seen_from(self.scope.line)}") for line in users)
        return replace(written, rows=(f"{written.rows[0]}  # only {', '.join(places)}",))

    def read(self, block: Block) -> None:
        """Takes in the block's declarations, and passes over its other lines."""
        allowed = _ALLOWED.get(block.header.keyword, (*_KEYWORDS, *LINKS))
        readers = {"fix": self._fix, "assume": self._assume, "let": self._let, "include": self._include}
        index = 0
        while index < len(block.lines):
            line, end = block.lines[index], index + 1
            if line.keyword not in (*allowed, SUMMARY):
                raise _misplaced(line, block)
            if line.keyword == "rec":
                while end < len(block.lines) and block.lines[end].keyword not in (
                    *_KEYWORDS,
                    *LINKS,
                    SUMMARY,
                ):
                    end += 1
            self.lines += block.lines[index:end]
            if line.keyword == "rec":
                self._rec(line, block.lines[index + 1 : end])
            elif line.keyword in readers:
                readers[line.keyword](line)
            index = end

    def _number(self, line: Line) -> int:
        """The line of the theorem's own file that brings this one in."""
        return self._including[0][0].number if self._including else line.number

    def _add_names(self, symbols: Iterable[Symbol], line: Line) -> None:
        names = {**self.scope.names, **{symbol.name: symbol for symbol in symbols}}
        if len(names) > MAX_NAMES:
            raise line.error(f"this theorem declares more than the limit of {MAX_NAMES:,} names")
        self.scope = replace(self.scope, names=names)

    def _declare(self, symbol: Symbol, line: Line, bounded: bool = False, random: bool = False) -> None:
        if symbol.name in self.places:
            raise line.error(
                f"{symbol.name} is already declared on {self.places[symbol.name].seen_from(line)}"
            )
        if random and symbol.domain.count(PARAMETER) > 1:
            raise line.error(
                "a random variable cannot take an argument in W: `random` already gives it its outcome"
            )
        if bounded and (symbol.domain.count(PARAMETER) != 1 or symbol.result in (PARAMETER, HISTORY)):
            raise line.error("only a numeric function with one argument in W can be bounded")
        if bounded or random or (symbol.result is BOOL and symbol.domain.count(PARAMETER) == 1):
            self._bounded.add(symbol)
        if random:
            self.scope = replace(self.scope, random=self.scope.random | {symbol})
        self._add_names([symbol], line)
        self.places[symbol.name] = line

    def _include(self, line: Line) -> None:
        for name in map(str.strip, line.rest.split(",")):
            if not re.fullmatch(r"\w[\w.-]*", name):
                raise line.error("write `include NAME`, with the name of a theory")
            theory = self._lookup.theory(name, line)
            if identity(theory.header) not in self._brought:
                self._read_theory(theory, line)
            scope, places = self._brought[identity(theory.header)]
            for brought, place in places.items():
                if (ours := self.places.setdefault(brought, place)) is not place:
                    cause = f"{name} declares {brought} on {place.seen_from(line)}"
                    raise line.error(
                        f"{cause}, which is already declared on {ours.seen_from(line)}: keep one"
                    )
            self._add_names(scope.names.values(), line)

    def _read_theory(self, theory: Block, line: Line) -> None:
        """A theory sees none of the names around its `include`, so it means the same everywhere."""
        around = [block for _, block in self._including]
        for place, block in enumerate(around):
            if identity(block.header) == identity(theory.header):
                circle = " includes ".join(each.name for each in (*around[place:], theory))
                raise line.error(f"theories cannot include each other in a circle: {circle}")
        if len(around) >= MAX_NESTING:
            raise line.error(f"theories are nested deeper than the limit of {MAX_NESTING}")
        outer, outer_places = self.scope, self.places
        self.scope, self.places = replace(outer, names={}, defs=self._lookup.defs(theory)), {}
        self._including.append((line, theory))
        self.read(theory)
        self._including.pop()
        self._brought[identity(theory.header)] = self.scope, self.places
        self.scope = replace(outer, integers=self.scope.integers, random=self.scope.random)
        self.places = outer_places
        self.theories.append(theory)

    def _fix(self, line: Line) -> None:
        names, colon, sort = line.rest.partition(":")
        if not colon:
            raise line.error("a variable needs its sort, or type: write `fix NAME: SORT`, as in `fix N: nat`")
        sort, bounded = re.subn(r"\sbounded$", "", sort)
        *inputs, result = sort.split("->")
        if any(group.count("(") != group.count(")") for group in inputs):
            raise line.error(
                "a function cannot take or give a function: write a sort such as nat, nat -> real"
            )
        domain = tuple(
            read_sort(part, line) for group in inputs for part in re.split(r"[,*]", group.strip(" ()"))
        )
        carried, random = read_result(result, line)
        for name in names.split(","):
            self.variables.append(_symbol(read_name(name, line), carried, domain, random))
            self._declare(self.variables[-1], line, bool(bounded), random)

    def _assume(self, line: Line) -> None:
        scope, tree = self.scope.parsed(line.rest, line)
        term = at_every_outcome(scope.typed(tree, BOOL))
        self.refuse_too_large(term, line)
        origin = Origin(self._including[-1][1].name, line.file, line.number) if self._including else None
        self.hypotheses.append(Claim(term, self._number(line), origin))

    def _let(self, line: Line) -> None:
        if not EQUALS.search(line.rest):
            raise line.error("a `let` needs a value: write `let NAME = VALUE` or `let NAME(x: SORT) = VALUE`")
        head, value = EQUALS.split(line.rest, 1)
        name, parameters, result = _head(head, line)
        scope, tree = self.scope.parsed(value, line)
        variables = []
        for parameter in parameters.items():
            scope, variable = scope.bind(*parameter)
            variables.append(variable)
        sort, random = read_result(result, line) if result else (None, False)
        body = scope.typed(tree, sort) if sort else scope.term(tree)
        if sort and is_random(body) and not random:
            raise line.error(f"the value of {name} is random: write its sort as `random {sort}`")
        random = random or is_random(body)
        symbol = _symbol(name, body.sort, parameters.values(), random)
        self._declare(symbol, line, random=random)
        self._bounded.discard(symbol)
        let = Definition(symbol, (*variables, *[OUTCOME] * random), body, self._number(line))
        self.definitions.append(let)
        self._written[name] = [line]
        self.scope = replace(self.scope, integers=self.scope.integers.with_let(let))
        if sort is NAT:
            self.natural_lets.append(let)

    def _rec(self, line: Line, equations: Sequence[Line]) -> None:
        name, parameters, result = _head(line.rest.removesuffix(":"), line)
        result, bounded = re.subn(r"\sbounded$", "", result)
        sort, random = read_result(result or "real", line)
        symbol = _symbol(name, sort, parameters.values(), random)
        self._declare(symbol, line, bool(bounded), random)
        recursion = read_recursion(line, equations, self.scope, symbol, list(parameters))
        for body in recursion.bodies:
            self.refuse_too_large(body, line)
        self.definitions.append(replace(recursion, line=self._number(line)))
        self._written[name] = [line, *equations]
