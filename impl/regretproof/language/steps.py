"""Reads the lines that make up a proof: have, show, calc and use."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from regretproof.errors import InputError
from regretproof.language.ambiguities import holds_comparison
from regretproof.language.arithmetic import comparison, of_one_sort
from regretproof.language.declarations import Declarations
from regretproof.language.expressions import RELATIONS
from regretproof.language.generators import domain
from regretproof.language.hints import LONE_EQUALS
from regretproof.language.limits import MAX_NESTING
from regretproof.language.randomness import at_every_outcome, hides_outcome
from regretproof.language.reading import Reading
from regretproof.language.signs import NAME, folded
from regretproof.language.source import LINKS, Line
from regretproof.language.syntax import Calc, Entry, Have, Step, Use
from regretproof.language.twins import alike_names
from regretproof.logic.statements import Claim
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import BOOL, HISTORY, INT, MAT, NAT, REAL, VEC, SortError, Symbol, Term

STRAY_LINK = "a link must follow `calc` or another link; to continue any other line, put it in brackets"
INDUCTION = re.compile(rf"(?:^|\s)by\s+induction(?:\s+on\s+({NAME}))?(?:\s+with\s+({NAME}))?\s*:?$", re.I)


def opens_steps(line: Line) -> bool:
    return line.keyword in ("have", "show") and bool(line.text.endswith(":") or INDUCTION.search(line.text))


def _end_of_steps(lines: Sequence[Line], index: int) -> int:
    """Where the steps under a `have` or `show` end. With no colon, an indented `show` is only untidy."""
    end = index + 1
    while end < len(lines) and lines[end].indent > lines[index].indent:
        if lines[end].keyword == "show" and not opens_steps(lines[index]):
            break
        end += 1
    return end


def _with_equations(text: str) -> str:
    """Outside brackets, = is ==."""
    depth, parts = 0, re.split(r"([][()])", text)
    for place, part in enumerate(parts):
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(part, 0)
        parts[place] = part if depth else LONE_EQUALS.sub("==", part)
    return "".join(parts)


def _is_bare(tree: ast.expr) -> bool:
    """Whether it has no brackets of its own."""
    return (tree.lineno, tree.col_offset) == (1, 1)


def _fixable(claim: Term) -> int:
    """How many variables of its outer `all` are bound before the outcome is."""
    if claim.op == "implies":
        return _fixable(claim.args[1])
    is_named = claim.op == "forall" and not hides_outcome(claim.args[0])
    return 1 + _fixable(claim.args[0].args[0]) if is_named else 0


def _chain_relation(ops: Iterable[str]) -> str | None:
    present = set(ops) - {"eq"}
    if not present:
        return "eq"
    if present <= {"lt", "le"}:
        return "lt" if "lt" in present else "le"
    if present <= {"gt", "ge"}:
        return "gt" if "gt" in present else "ge"
    return None


class StepReader:
    def __init__(
        self, declared: Declarations, lemmas: Mapping[str, Entry] | None, *, twin_sort: str | None = None
    ) -> None:
        """Without `lemmas`, `use` lines are passed over: the statement does not depend on them."""
        self.declared, self.lemmas, self.twin_sort = declared, lemmas, twin_sort
        self.shown: Have | None = None

    def claim(self, term: Term, line: Line) -> Claim:
        self.declared.refuse_too_large(term, line)
        return Claim(at_every_outcome(term), line.number)

    def steps(self, lines: Sequence[Line], scope: Reading, level: int = 0) -> tuple[Step, ...]:
        steps: list[Step] = []
        index = 0
        while index < len(lines):
            line, end = lines[index], index + 1
            if line.keyword in LINKS:
                raise line.error(STRAY_LINK)
            if level > MAX_NESTING:
                raise line.error(f"this proof is nested deeper than the limit of {MAX_NESTING}")
            if self.shown and not level:
                raise line.error("`show` ends a theorem: move this line above it, or start another theorem")
            if line.keyword == "calc":
                while end < len(lines) and lines[end].keyword in LINKS:
                    end += 1
                steps.append(self.calc(lines[index:end], scope))
            elif line.keyword == "use":
                steps += self.uses(line, scope, self.lemmas) if self.lemmas is not None else []
            else:
                end = _end_of_steps(lines, index)
                have = self.have(line, lines[index + 1 : end], scope, level)
                if line.keyword == "show" and not level:
                    self.shown = have
                steps.append(have)
            index = end
        return tuple(steps)

    def calc(self, lines: Sequence[Line], outer: Reading) -> Calc:
        sides: list[Term] = []
        relations: list[tuple[str, Line]] = []
        doubtful, has_numbers = None, False
        for line in lines:
            scope, tree = outer.parsed(_with_equations(line.rest), line)
            parts = [(LINKS.get(line.keyword, ""), tree)]
            if (
                isinstance(tree, ast.Compare)
                and _is_bare(tree)
                and set(map(type, tree.ops)) <= set(RELATIONS)
            ):
                ops = [RELATIONS[type(op)] for op in tree.ops]
                parts = [(parts[0][0], tree.left), *zip(ops, tree.comparators, strict=True)]
            for op, side in parts:
                term = scope.term(side)
                if term.sort is not BOOL:
                    has_numbers = True
                elif holds_comparison(side):
                    doubtful = doubtful or line
                sides.append(term if term.sort in (VEC, MAT) else scope.as_sort(term, side, REAL))
                if op:
                    relations.append((op, line))
        if doubtful and (has_numbers or not relations):
            advice = "write a chain with no `and` and no brackets around it, or write (1 if ... else 0)"
            raise doubtful.error(f"this condition counts as 0 or 1: {advice}")
        if not relations:
            raise lines[0].error("a chain needs a link: a line that starts with <, <=, ==, >= or >")
        sides = of_one_sort(sides)
        links = (
            self._link(*relation, pair) for relation, pair in zip(relations, pairwise(sides), strict=True)
        )
        overall = _chain_relation(op for op, _ in relations)
        return Calc(tuple(links), self._link(overall, lines[0], (sides[0], sides[-1])) if overall else None)

    def _link(self, op: str, line: Line, sides: tuple[Term, Term]) -> Claim:
        try:
            return self.claim(comparison(op, *sides), line)
        except SortError as error:
            raise line.error(f"in this link: {error}") from None

    def have(self, line: Line, under: Sequence[Line], outer: Reading, level: int) -> Have:
        induction = INDUCTION.search(line.rest)
        text = line.rest[: induction.start()] if induction else line.rest.removesuffix(":")
        scope, tree = outer.parsed(text, line)
        claim = self.claim(scope.typed(tree, BOOL), line)
        variables: list[Symbol] = []
        while not scope.declares("all"):
            match tree:
                case ast.Call(
                    ast.Name("all"), [ast.GeneratorExp(tree, clauses) | ast.ListComp(tree, clauses)]
                ):
                    for clause in clauses:
                        scope, variable, _, _ = domain(scope, clause)
                        variables.append(variable)
                case _:
                    break
        if _fixable(claim.term) < len(variables) and (under or induction):
            advice = "name the outcome, as in all(... for w in W for t in range(tau(w)))"
            raise line.error(f"steps cannot rest on a random range or filter: {advice}")
        counter, label = None, None
        if induction and (variables or induction[1]):
            counter = scope.names.get(folded(induction[1])) if induction[1] else variables[0]
            if counter is None or counter.domain or counter.result not in (NAT, INT, HISTORY):
                raise line.error("induction needs a declared variable that is an integer or a history")
            if counter.result is HISTORY:
                unnamed = "label#" if "label" in scope.names else "label"  # it hides none of the user's names
                scope, label = scope.bind(folded(induction[2] or unnamed), NAT)
            if counter in variables[1:]:
                raise line.error("induction is on the first variable of `all`: put that one first")
            if under and counter not in variables:
                raise line.error("for steps inside an induction, state the claim as all(... for n in ...)")
        return Have(claim, tuple(variables), counter, label, self.steps(under, scope, level + 1))

    def uses(self, line: Line, outer: Reading, lemmas: Mapping[str, Entry]) -> list[Use]:
        """The lemma or its twin, whichever fits. A twin does without a lemma that is only about `vec`."""
        name, bracket, arguments = (part.strip() for part in line.rest.partition("("))
        if name not in lemmas:
            close = difflib.get_close_matches(name, list(lemmas), 1)
            advice = f"did you mean {close[0]}?" if close else "`regretproof lemmas` lists them"
            raise line.error(f"no theorem is named {name}: {advice}")
        scope, tree = outer.parsed(f"use({arguments if bracket else ')'}", line)
        named = (lemmas[each] for each in alike_names(name, self.twin_sort) if each in lemmas)
        fitting, faults = [], []
        for lemma in (each for each in named if self.twin_sort or each.file == lemmas[name].file):
            try:
                fitting.append(self.use(line, scope, tree, lemma))
            except InputError as fault:
                faults.append(fault)
                continue
            if len(fitting[-1].values) >= len(lemma.statement.variables):
                break
        if not fitting and not self.twin_sort:
            raise faults[0]
        return [max(fitting, key=lambda use: len(use.values))] if fitting else []

    def use(self, line: Line, scope: Reading, tree: ast.expr, lemma: Entry) -> Use:
        name = lemma.name
        recursions = (recursion.symbol for recursion in lemma.statement.recursions)
        symbols = {symbol.name: symbol for symbol in (*lemma.statement.variables, *recursions)}
        values = {}
        for key, node in scope.assignments(tree, f"`use {name}` or `use {name}(x=VALUE, ...)`").items():
            if key not in symbols:
                raise scope.error(node, f"{name} has no variable {key}; it has {', '.join(symbols)}")
            values[symbols[key]] = scope.function(node, symbols[key])
            self.declared.refuse_too_large(values[symbols[key]], line)
        for symbol in symbols.values():
            if symbol not in values and symbol.name in scope.names:
                value = as_function(scope.names[symbol.name])
                if value.inputs == as_function(symbol).inputs and symbol.result.accepts(value.sort):
                    values[symbol] = value
                elif scope.names[symbol.name] in scope.random:
                    with suppress(InputError):  # else it is matched by its shape
                        named, name_alone = scope.parsed(symbol.name, line)
                        values[symbol] = named.function(name_alone, symbol)
        return Use(lemma, values, line.number)
