"""Reads the lines that make up a statement: fix, let, rec, assume and example."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from regretproof.language.expressions import Scope
from regretproof.language.generators import SORT_NAMES
from regretproof.language.limits import MAX_NAMES
from regretproof.language.parsing import parse
from regretproof.language.signs import NAME, folded, names_in
from regretproof.language.source import Line
from regretproof.language.syntax import POINT, POINT_NUMBER, Example, WrittenDefinition
from regretproof.language.text import display_name
from regretproof.logic.statements import Claim, Definition, DefinitionError, Recursion, Statement
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    NAT,
    NIL,
    PARAMETER,
    REAL,
    Sort,
    Symbol,
    Term,
    ite,
    lt,
    make,
    number,
)

_SORTS = {name.lower(): sort for name, sort in SORT_NAMES.items()}
_HEAD = re.compile(rf"({NAME})\s*(?:[(\[](.*?)[)\]])?\s*(?::([\w\s]*))?", re.S)
_EQUALS = re.compile(r"(?<![<>=!])(?::=|==?)")


def _sort(text: str, line: Line) -> Sort:
    if text.strip().lower() not in _SORTS:
        advice = f"write one of {', '.join(SORT_NAMES)}, one sort a line, and put conditions in `assume`"
        raise line.error(f"`{text.strip()}` is not a sort: {advice}")
    return _SORTS[text.strip().lower()]


def _name(text: str, line: Line) -> str:
    name = text.strip()
    if name == "lambda":
        raise line.error("lambda is a reserved word: write lam or λ")
    if not name.isidentifier() or keyword.iskeyword(name):
        raise line.error(
            f"`{name}` cannot be a name: write names such as x, x2, x_next or η, with commas between"
        )
    return folded(name)


def expression(text: str, line: Line, scope: Scope) -> tuple[Scope, ast.expr]:
    """The tree of some text on the line, with the scope that reads it."""
    if not text.strip():
        raise line.error(f"an expression is missing after `{line.keyword}`")
    tree, source = parse(text, line)
    return replace(scope, line=line, source=source), tree


def _refuse_other_names(line: Line, head: Sequence[Symbol], bound: Mapping[str, Symbol], value: Term) -> None:
    """In an equation of a `rec`, a name from its first line may not stand for anything else."""
    outer = {symbol.name for symbol in value.symbols}
    for place, parameter in enumerate(head, 1):
        name = display_name(parameter)
        if name in outer:
            cause = f"{name} is the theorem's here, but argument {place} in the `rec` line"
            raise line.error(f"{cause}: rename that argument, or write it on the left of this equation")
        if bound.get(name, parameter) != parameter:
            raise line.error(f"{name} is argument {place} in the `rec` line: keep it there, or rename it")


@dataclass
class Declarations:
    """A statement while it is being read."""

    scope: Scope
    variables: list[Symbol] = field(default_factory=list)
    definitions: list[Definition | Recursion] = field(default_factory=list)
    hypotheses: list[Claim] = field(default_factory=list)
    bounded: set[Symbol] = field(default_factory=set)
    natural_lets: list[Definition] = field(default_factory=list)
    places: dict[Symbol, Line] = field(default_factory=dict)  # where each is declared
    written: dict[str, WrittenDefinition] = field(default_factory=dict)

    def statement(self, conclusion: Claim) -> Statement:
        parts = tuple(self.variables), tuple(self.definitions), tuple(self.hypotheses)
        return Statement(*parts, conclusion, frozenset(self.bounded))

    def _declare(self, symbol: Symbol, line: Line, bounded: bool = False) -> None:
        if symbol.name in self.scope.names:
            raise line.error(f"{symbol.name} is already declared")
        if len(self.scope.names) >= MAX_NAMES:
            raise line.error(f"a theorem may declare at most the limit of {MAX_NAMES:,} names")
        if bounded and (symbol.domain.count(PARAMETER) != 1 or symbol.result in (PARAMETER, HISTORY)):
            raise line.error("only a numeric function with one argument in W can be bounded")
        if bounded or (symbol.result is BOOL and symbol.domain.count(PARAMETER) == 1):
            self.bounded.add(symbol)
        self.scope = replace(self.scope, names={**self.scope.names, symbol.name: symbol})
        self.places[symbol] = line

    def _keep_text(self, name: str, *lines: Line) -> None:
        rows = tuple(" ".join(line.text.split()) for line in lines)
        self.written[name] = WrittenDefinition(name, lines[0].file, lines[0].number, rows)

    def needed_by(self, lines: Iterable[Line]) -> tuple[WrittenDefinition, ...]:
        """The definitions that these lines name, and those that they name in turn."""
        wanted = names_in(" ".join(line.text for line in lines))
        for name, definition in reversed(self.written.items()):
            if name in wanted:
                wanted |= names_in(" ".join(definition.rows))
        return tuple(definition for name, definition in self.written.items() if name in wanted)

    def fix(self, line: Line) -> None:
        names, colon, sort = line.rest.partition(":")
        if not colon:
            raise line.error("write `fix NAME: SORT`, as in `fix N: nat`")
        sort, bounded = re.subn(r"\sbounded$", "", sort)
        *inputs, result = sort.split("->")
        if any(group.count("(") != group.count(")") for group in inputs):
            raise line.error(
                "a function cannot take or give a function: write a sort such as nat, nat -> real"
            )
        domain = tuple(
            _sort(part, line) for group in inputs for part in re.split(r"[,*]", group.strip(" ()"))
        )
        for name in names.split(","):
            self.variables.append(Symbol(_name(name, line), _sort(result, line), domain))
            self._declare(self.variables[-1], line, bool(bounded))

    def assume(self, line: Line) -> None:
        scope, tree = expression(line.rest, line, self.scope)
        self.hypotheses.append(Claim(scope.typed(tree, BOOL), line.number))

    def _head(self, text: str, line: Line) -> tuple[str, list[tuple[str, Sort]], str]:
        head = _HEAD.fullmatch(" ".join(text.split()))
        if head is None:
            _name(re.split(r"[(\[:]", text)[0], line)
            raise line.error(f"write `{line.keyword} NAME(x: SORT, ...)`")
        parameters = []
        for parameter in head[2].split(",") if head[2] else ():
            name, colon, sort = parameter.partition(":")
            if not colon:
                raise line.error(f"give the sort of {name.strip()}, as in `{name.strip()}: nat`")
            parameters.append((_name(name, line), _sort(sort, line)))
        if len(dict(parameters)) < len(parameters):
            raise line.error("two parameters have the same name")
        return _name(head[1], line), parameters, head[3] or ""

    def let(self, line: Line) -> None:
        if not _EQUALS.search(line.rest):
            raise line.error("write `let NAME = VALUE` or `let NAME(x: SORT) = VALUE`")
        head, value = _EQUALS.split(line.rest, 1)
        name, parameters, result = self._head(head, line)
        scope, tree = expression(value, line, self.scope)
        variables = []
        for parameter in parameters:
            scope, variable = scope.bind(*parameter)
            variables.append(variable)
        body = scope.typed(tree, _sort(result, line)) if result else scope.term(tree)
        symbol = Symbol(name, body.sort, tuple(sort for _, sort in parameters))
        self._declare(symbol, line)
        self.bounded.discard(symbol)
        let = Definition(symbol, tuple(variables), body, line.number)
        self.definitions.append(let)
        self._keep_text(name, line)
        self.scope = replace(self.scope, integers=self.scope.integers.with_let(let))
        if result and _sort(result, line) is NAT:
            self.natural_lets.append(let)

    def rec(self, line: Line, equations: Sequence[Line]) -> None:
        name, parameters, result = self._head(line.rest.removesuffix(":"), line)
        result, bounded = re.subn(r"\sbounded$", "", result)
        symbol = Symbol(name, _sort(result or "real", line), tuple(sort for _, sort in parameters))
        variables = tuple(Symbol(f"{name}#{place}", sort) for place, (name, sort) in enumerate(parameters))
        self._declare(symbol, line, bool(bounded))
        self._keep_text(name, line, *equations)
        cases = [self._equation(equation, symbol, variables) for equation in equations]
        cases.sort(key=lambda case: case[1])
        if [case[1] for case in cases] != [False, True] or cases[0][0] != cases[1][0]:
            raise line.error(f"rec needs two equations: {name}(0, ...) = ... and {name}(n + 1, ...) = ...")
        (position, _, _, base), (_, _, label, step) = cases
        try:
            self.definitions.append(Recursion(symbol, variables, position, label, base, step, line.number))
        except DefinitionError as error:
            raise line.error(re.sub(r"#\d+", "", str(error))) from None

    def _equation(
        self, line: Line, symbol: Symbol, variables: tuple[Symbol, ...]
    ) -> tuple[int, bool, Symbol | None, Term]:
        """The position that recurs, whether this is the step, its new label, and the value."""
        left, _, value = _EQUALS.sub("\0", line.text, 1).partition("\0")
        match expression(left, line, self.scope)[1]:
            case ast.Call(ast.Name(symbol.name), patterns) | ast.Subscript(
                ast.Name(symbol.name), ast.Tuple(patterns)
            ):
                pass
            case ast.Subscript(ast.Name(symbol.name), pattern):
                patterns = [pattern]
            case _:
                patterns = []
        if len(patterns) != len(variables) or not value.strip():
            raise line.error(f"write {symbol.name} with its {len(variables)} arguments, then = and its value")
        names: list[tuple[str, Symbol]] = []
        found: list[tuple[int, bool, Symbol | None]] = []
        for place, (pattern, variable) in enumerate(zip(patterns, variables, strict=True)):
            match pattern, variable.result:
                case ast.Name("nil" as name) | ast.Call(ast.Name("ext" as name)), _ if (
                    name in self.scope.names
                ):
                    raise line.error(f"a recursion on histories needs the built-in {name}: rename yours")
                case (ast.Constant(0), Sort.NAT) | (ast.Name("nil"), Sort.HISTORY):
                    found.append((place, False, None))
                case ast.BinOp(ast.Name(name), ast.Add(), ast.Constant(1)), Sort.NAT:
                    names.append((name, variable))
                    found.append((place, True, None))
                case ast.Call(ast.Name("ext"), [ast.Name(name), ast.Name(label)]), Sort.HISTORY:
                    names += [(name, variable), (label, Symbol(f"{label}#{len(variables)}", NAT))]
                    found.append((place, True, names[-1][1]))
                case ast.Name(name), _:
                    names.append((name, variable))
                case _:
                    raise line.error("an argument here is a name, 0, n + 1, nil or ext(h, y)")
        if len(found) != 1 or len(dict(names)) < len(names):
            raise line.error(
                "exactly one argument must be 0, n + 1, nil or ext(h, y), and the names must differ"
            )
        scope, tree = expression(value, line, self.scope)
        scope = replace(scope, names={**scope.names, **dict(names)}, depth=len(variables) + 1)
        term = scope.typed(tree, symbol.result)
        _refuse_other_names(line, variables, dict(names), term)
        return *found[0], term

    def example(self, line: Line) -> Example:
        bracketed = line.rest if line.rest.startswith("(") else f"({line.rest})"
        scope, tree = expression(f"example{bracketed}", line, replace(self.scope, names={}))
        variables = {variable.name: variable for variable in self.variables}
        values, prior = {}, []
        for name, value in scope.assignments(tree, "`example NAME = VALUE, ...`").items():
            if name in variables:
                values[variables[name]] = _written_value(scope, value, variables[name])
            elif name == "E" and isinstance(value, ast.List):
                prior = [scope.typed(weight, REAL) for weight in value.elts]
            else:
                raise scope.error(value, f"{name} is not a variable that `fix` declares")
        return Example(values, tuple(prior), line.number)


def entry_at(index: Term, entries: Sequence[Term], first: int = 0) -> Term:
    """The entry at the index; past the end, the last."""
    if len(entries) == 1:
        return entries[0]
    half = len(entries) // 2
    left, right = entry_at(index, entries[:half], first), entry_at(index, entries[half:], first + half)
    return ite(lt(index, number(first + half)), left, right)


def _written_value(scope: Scope, tree: ast.expr, symbol: Symbol) -> Term:
    """A function is written as nested lists and lambdas; a bare value stands for a constant function."""
    inputs = [Symbol(f"#{place}", sort) for place, sort in enumerate(symbol.domain)]

    def value(scope: Scope, node: ast.expr, left: list[Symbol]) -> Term:
        match node:
            case ast.Lambda(_, body) if len(scope.parameters(node)) <= len(left):
                names = dict(zip(scope.parameters(node), left, strict=False))
                return value(replace(scope, names={**scope.names, **names}), body, left[len(names) :])
            case ast.List(items) if left and left[0].result in (NAT, INT, PARAMETER):
                index = POINT_NUMBER(left[0]()) if left[0].result is PARAMETER else left[0]()
                return entry_at(
                    index, [value(scope, item, left[1:]) for item in items or [ast.Constant(False)]]
                )
            case ast.List(labels) if not left and symbol.result is HISTORY:
                history = NIL
                for label in labels:
                    history = make("ext", history, scope.typed(label, INT))
                return history
            case ast.List() | ast.Lambda():
                raise scope.error(node, f"this value does not have the shape of {symbol.name}")
        return (
            POINT(scope.typed(node, INT)) if symbol.result is PARAMETER else scope.typed(node, symbol.result)
        )

    return function_of(inputs, value(scope, tree, inputs))
