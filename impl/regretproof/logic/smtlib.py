"""Writes formulas as quantifier-free SMT-LIB. Whatever the solver is not told about becomes uninterpreted,
so an unsatisfiable text means unsatisfiable formulas. No name that a user wrote reaches the text."""

from collections.abc import Sequence
from enum import StrEnum
from fractions import Fraction

from flint import fmpz

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.operators import NEUTRAL
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    MAT,
    PARAMETER,
    REAL,
    VEC,
    ZERO,
    Sort,
    Term,
    make,
    number,
    term_cache,
)


class Theory(StrEnum):
    LINEAR = "linear"  # functions and integers; a product of two unknowns is opaque
    POLYNOMIAL = "polynomial"  # products of reals; each application of a function is opaque


_CONNECTIVES = {"not": "not", "implies": "=>", "eq": "=", "le": "<=", "lt": "<", "ite": "ite"}
_FOLDS = {"and": "and", "or": "or", "add": "+", "mul": "*"}
_CHOICES = {
    "abs": "(ite (< {0} {zero}) (- {0}) {0})",
    "min": "(ite (< {0} {1}) {0} {1})",
    "max": "(ite (< {0} {1}) {1} {0})",
}
_SORTS = {BOOL: "Bool", INT: "Int", REAL: "Real", PARAMETER: "W", HISTORY: "H", VEC: "V", MAT: "M"}
_SHARED_FROM = 60  # a longer text gets a name, so that shared terms are written once


@term_cache
def _as_application(term: Term) -> tuple[object, tuple[Term, ...]]:
    """A term is some function of the largest closed terms in it. Terms of one shape share that function."""
    holes: list[Term] = []

    def shape(node: Term) -> object:
        if node.loose or node.inputs or node is term:
            return node.op, node.data, *map(shape, node.args)
        holes.append(node)
        return None

    return shape(term), tuple(holes)


def _numeral(value: Fraction, sort: Sort) -> str:
    top, bottom = fmpz(abs(value.numerator)), fmpz(value.denominator)  # Python refuses to print a long int
    text = f"{top}" if sort is INT else f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return f"(- {text})" if value < 0 else text


class _Writer:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.lines: list[str] = []
        self.names: dict[object, str] = {}
        self.texts: dict[Term, str] = {}

    def sort(self, sort: Sort) -> Sort:
        """Reading every other sort as the reals only adds solutions, since a formula names few values."""
        return REAL if self.theory is Theory.POLYNOMIAL and sort is not BOOL else sort

    def at(self, term: Term, sort: Sort) -> str:
        """The term's text where the solver expects this sort."""
        if term.op == "number":
            return _numeral(term.data, sort)
        if term not in self.texts:
            text = self.write(term, self.sort(term.sort))
            if len(text) > _SHARED_FROM:
                self.lines.append(f"(define-fun t{len(self.lines)} () {_SORTS[self.sort(term.sort)]} {text})")
                text = f"t{len(self.lines) - 1}"
            self.texts[term] = text
        return self.texts[term] if self.sort(term.sort) is sort else f"(to_real {self.texts[term]})"

    def uninterpreted(self, head: object, arguments: Sequence[Term], sort: Sort) -> str:
        sorts = [REAL if argument.sort is INT else argument.sort for argument in arguments]
        key = head, sort, *sorts
        if key not in self.names:
            self.names[key] = f"f{len(self.names)}"
            domain = " ".join(_SORTS[each] for each in sorts)
            self.lines.append(f"(declare-fun {self.names[key]} ({domain}) {_SORTS[sort]})")
        name = self.names[key]
        return f"({name} {' '.join(map(self.at, arguments, sorts))})" if arguments else name

    def write(self, term: Term, sort: Sort) -> str:
        op, args, exponent = term.op, term.args, literal_exponent(term)
        if exponent is not None:
            if args[0].op == "number" and (args[0].data or exponent >= 0):
                return _numeral(args[0].data ** exponent, sort)
            product = make("mul", *args[:1] * abs(exponent))
            return self.at(product if exponent >= 0 else number(1) / product, sort)
        if op == "div" and args[1].op == "number" and args[1].data:
            return self.at(args[0] * (1 / args[1].data), sort)
        is_nonlinear = op == "div" or (op == "mul" and len([arg for arg in args if arg.op != "number"]) > 1)
        if is_nonlinear and self.theory is Theory.LINEAR:
            return self.uninterpreted(term, (), sort)
        if op in _FOLDS:
            texts = [self.at(arg, sort) for arg in args]
            if len(texts) > 1:
                return f"({_FOLDS[op]} {' '.join(texts)})"
            if texts:
                return texts[0]
            return str(NEUTRAL[op]).lower() if sort is BOOL else _numeral(Fraction(NEUTRAL[op]), sort)
        if op in _CONNECTIVES:
            common = self.sort(REAL if any(arg.sort is REAL for arg in args) else args[-1].sort)
            texts = [self.at(arg, BOOL if arg.sort is BOOL else common) for arg in args]
            return f"({_CONNECTIVES[op]} {' '.join(texts)})"
        if op in _CHOICES:
            return _CHOICES[op].format(*(self.at(arg, sort) for arg in args), zero=self.at(ZERO, sort))
        if op == "div":
            return f"(/ {self.at(args[0], REAL)} {self.at(args[1], REAL)})"
        if self.theory is Theory.POLYNOMIAL:
            return self.uninterpreted(term, (), sort)
        if op == "floor":
            return f"(to_int {self.at(args[0], REAL)})"
        return self.uninterpreted(*_as_application(term), sort)


def translate(formulas: Sequence[Term], theory: Theory) -> tuple[str, list[str]]:
    """The declarations that the formulas need, and the text of each."""
    writer = _Writer(theory)
    texts = [writer.at(formula, BOOL) for formula in formulas]
    return "\n".join([*(f"(declare-sort {name} 0)" for name in "WHVM"), *writer.lines]), texts


def script(formulas: Sequence[Term], theory: Theory) -> str:
    """Declares and asserts the formulas."""
    declarations, texts = translate(formulas, theory)
    return "\n".join([declarations, *(f"(assert {text})" for text in texts)])
