"""The notation of LaTeX."""

import re
from collections.abc import Sequence
from keyword import iskeyword

from regretproof.language.clauses import Clause, Row, clauses, over_entries, over_members
from regretproof.language.def_uses import HOLE
from regretproof.language.printer import (
    ATOM,
    BIG_OPERATOR,
    LOOSEST,
    NOT,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SIGN,
    SUM,
    Printer,
    Ranked,
    display_name,
    opposite,
    split_indices,
)
from regretproof.language.randomness import at_present_outcome
from regretproof.language.signs import NAME
from regretproof.logic.binders import Interval, Paths, Range
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import NAT, NIL, ONE, Symbol, Term, make, term_cache

_SETS = {"nat": r"\mathbb{N}", "int": r"\mathbb{Z}", "real": r"\mathbb{R}", "bool": r"\mathbb{B}"}
_SETS |= {"vec": r"\mathbb{R}^{\text{dim}}", "mat": r"\mathbb{R}^{\text{dim} \times \text{dim}}"}
_GREEK = {
    **{name: name for name in ("alpha", "beta", "gamma", "delta", "eta", "theta", "kappa", "mu", "nu", "xi")},
    **{name: name for name in ("pi", "rho", "sigma", "tau", "phi", "chi", "psi", "omega", "Delta", "Phi")},
    **{name: name for name in ("ell", "zeta", "Gamma", "Theta", "Lambda", "Sigma", "Psi", "Omega")},
    "eps": "varepsilon", "epsilon": "varepsilon", "lam": "lambda",
}  # fmt: skip
_INFINITY, _TOP, _THIN_SPACE = r"\infty", r"\top", r"\,"
_TALL = re.compile(r"\\(frac|sum|prod|begin|min_|max_|sup_|inf_|int_|binom)")
_TOKEN = re.compile(rf"{HOLE.pattern}|[\d.]+|({NAME})|\S")


def _word(name: str) -> str:
    if name in _GREEK:
        return f"\\{_GREEK[name]}"
    if numbered := re.fullmatch(r"([A-Za-z])(\d+)", name):
        return f"{numbered[1]}_{{{numbered[2]}}}"
    return name if len(name) == 1 and name.isalpha() else r"\text{" + name.replace("_", r"\_") + "}"


def name_latex(symbol: Symbol) -> str:
    return _word(display_name(symbol))


def declaration_latex(symbol: Symbol, is_random: bool = False) -> str:
    """What follows the name in its declaration: the set that it belongs to, or its signature."""
    result, *domain = (_SETS.get(sort, str(sort)) for sort in (symbol.result, *symbol.domain))
    if is_random:
        result, domain = result + r" \; \text{random}", domain[:-1]
    return r"\, : \; " + r" \times ".join(domain) + rf" \to {result}" if domain else rf"\in {result}"


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left} {text} \right{right}" if _TALL.search(text) else f"{{{left} {text} {right}}}"


class _Latex(Printer):
    comma = " , "

    def ranked(self, term: Term) -> Ranked:
        return _ranked(term)

    def sign(self, op: str) -> str:
        return OPERATORS[op].notation.latex

    def bracketed(self, text: str) -> str:
        return _fenced(text)

    def name(self, symbol: Symbol) -> str:
        return name_latex(symbol)

    def truth(self, value: bool) -> str:
        return rf"\text{{{str(value).lower()}}}"

    def call(self, op: str, arguments: Sequence[Term]) -> str:
        if closing := OPERATORS[op].notation.closing:
            return _fenced(self.listed(arguments), self.sign(op), closing)
        return f"{self.sign(op)} {_fenced(self.listed(arguments))}"

    def application(self, row: Row) -> str:
        name = self.name(row.symbol)
        is_letter = "_" not in name and not name.startswith(r"\text")
        indices, others = map(self.listed, split_indices(row) if is_letter else ((), row.arguments))
        return "".join([name, indices and f"_{{{indices}}}", others and f" {_fenced(others)}"])

    def membership(self, member: str, members: str, is_denied: bool) -> str:
        return " ".join([member, r"\notin" if is_denied else r"\in", members])

    def mean(self, op: str, variable: Term, time: Term | None) -> str:
        given = rf" \mid \mathcal{{F}}_{{{self.show(time)}}}" if time else ""
        brackets = "[]" if OPERATORS[op].notation.text == "E" else "()"
        return f"{self.sign(op)} {_fenced(self.show(variable) + given, *brackets)}"

    def def_use(self, written: str, arguments: Sequence[Term]) -> str:
        def spelled(token: re.Match[str]) -> str:
            if token[1]:
                return self.within(arguments[int(token[1])], ATOM if token[2] else LOOSEST)
            if token[3]:
                return rf"{_word(token[3])} \;" if iskeyword(token[3]) else _word(token[3])
            return {"%": self.sign("mod"), "@": _THIN_SPACE}.get(token[0], token[0])

        return "{" + " ".join(map(spelled, _TOKEN.finditer(written))) + "}"

    def function(self, variables: Sequence[Term], body: Term) -> Ranked:
        names = self.listed(variables)
        return _fenced(rf"{_fenced(names) if variables[1:] else names} \mapsto {self.show(body)}"), ATOM

    def _domain(self, parts: Clause) -> str:
        match parts.domain:
            case Range(low, Term() as high):
                domain = f"{{[ {self.listed([low, high])} )}}"
            case Paths() as paths:
                domain = rf"\text{{paths}} {_fenced(self.listed(paths[:3] if paths.start is NIL else paths))}"
            case Row() as members:
                domain = self.application(members)
            case sort:
                domain = _SETS.get(str(sort), str(sort))
        return domain

    def binder(self, op: str, parts: Clause) -> Ranked:
        if op in ("forall", "exists", "witness"):
            return self._quantified(op, parts), LOOSEST
        if isinstance(parts.domain, Interval):
            return self._integral(parts, *parts.domain), BIG_OPERATOR
        if op == "converges":
            return rf"{self._indexed(self.sign('sum'), parts)} \; \text{{converges}}", RELATION
        if op == "independent_family":
            return f"{self.sign(op)} {_fenced(self.show(parts.body))}_{{{self._under(parts)}}}", POWER
        if isinstance(parts.domain, Range) or parts.domain is NAT:
            return self._indexed(self.sign(op), parts), BIG_OPERATOR
        return self._averaged(op, parts), ATOM

    def _under(self, parts: Clause) -> str:
        variable = self.show(parts.variable)
        if isinstance(parts.domain, Range) and parts.domain.high:
            low, high = self.within(parts.domain.low, SUM), self.within(parts.domain.high, SUM)
            first = rf"{low} \le {variable} < {high}"
        else:
            first = rf"{variable} \in {self._domain(parts)}"
        lines = [first, *map(self.show, parts.filters)]
        return r"\substack{" + r" \\ ".join(lines) + "}" if parts.filters else first

    def _indexed(self, sign: str, parts: Clause) -> str:
        return f"{sign}_{{{self._under(parts)}}} {self.within(parts.body, BIG_OPERATOR)}"

    def _integral(self, parts: Clause, start: Term, end: Term | None) -> str:
        ends = f"_{{{self.show(start)}}}^{{{self.show(end) if end else _INFINITY}}}"
        integrand = self._filtered(parts) if parts.filters else self.within(parts.body, BIG_OPERATOR)
        return rf"\int{ends} {integrand} \, \mathrm{{d}} {self.show(parts.variable)}"

    def _filtered(self, parts: Clause) -> str:
        indicator = r"\text{𝟙} " + _fenced(self.show(parts.filters[0]), "[", "]")
        return indicator if parts.body is ONE else rf"{indicator} \, {self.within(parts.body, BIG_OPERATOR)}"

    def _quantified(self, op: str, parts: Clause) -> str:
        """Quantifiers of one kind share their sign."""
        nested = clauses(op, parts)
        members = (
            rf"{self.show(each.variable)} \in {self._domain(each)}"
            + "".join(rf" \; \text{{with}} \; {self.within(condition, OR)}" for condition in each.filters)
            for each in nested
        )
        return rf"{self.sign(op)} \, {' , '.join(members)} \; : \; {self.show(nested[-1].body)}"

    def _averaged(self, op: str, parts: Clause) -> str:
        variable, domain, filters, body = parts
        sign, inner, under = self.sign(op), self.show(body), self.show(variable)
        if filters and body is ONE and op != "bounded":
            sign, inner = r"\text{Pr}", self.show(filters[0])
        elif filters:
            inner = self._filtered(parts)
        if op in ("bounded", "bounded_entries"):
            return f"{sign} " + _fenced(rf"{under} \mapsto {inner}")
        if isinstance(domain, Paths):
            under += rf" \sim {self._domain(parts)}"
        return rf"{sign}_{{{under}}} {_fenced(inner, '[', ']')}"

    def _cases(self, term: Term) -> str:
        rows = []
        while term.op == "ite":
            condition, value, term = term.args
            rows.append(rf"{self.show(value)} & \text{{if}} \; {self.show(condition)}")
        rows.append(rf"{self.show(term)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def _product(self, op: str, factors: Sequence[Term]) -> Ranked:
        """A sum or product sign reaches to the end of its term, so only the last factor may be one."""
        *others, last = factors
        if others[0].op == "neg" and op == "mul":
            return self.ranked(make("neg", make("mul", *others[0].args, *factors[1:])))
        texts = [*(self.within(factor, PRODUCT) for factor in others), self.within(last, BIG_OPERATOR)]
        rank = BIG_OPERATOR if self.ranked(last)[1] == BIG_OPERATOR else PRODUCT
        return f" {self.sign(op) or _THIN_SPACE} ".join(texts), rank

    def own_form(self, term: Term) -> Ranked | None:
        if (negated := term.args[0] if term.op in ("neg", "opposite") else opposite(term)) is not None:
            return f"- {self.within(negated, BIG_OPERATOR)}", SUM
        match term.op, term.args:
            case "number", _ if term.data.denominator == 1:
                return str(term.data), ATOM
            case "number", _:
                return rf"\frac{{{term.data.numerator}}}{{{term.data.denominator}}}", SIGN
            case "implies", _:
                return self.infix(term)
            case "not", (operand,):
                return f"{self.sign('not')} {self.within(operand, ATOM)}", NOT
            case "mul" | "scale" | "times" | "matvec" | "matmul", factors:
                return self._product(term.op, factors)
            case "div" | "over", (above, below):
                return rf"\frac{{{self.show(above)}}}{{{self.show(below)}}}", SIGN
            case "floordiv", operands:
                return self.ranked(make("floor", make("div", *operands)))
            case "mod", operands:
                return _fenced(
                    rf" \; {self.sign('mod')} \; ".join(self.within(x, SIGN) for x in operands)
                ), ATOM
            case "pow" | "ipow", (base, exponent):
                return f"{{{self.within(base, ATOM)}}}^{{{self.show(exponent)}}}", POWER
            case "sqrt", (operand,):
                return rf"\sqrt{{{self.show(operand)}}}", POWER
            case "ite", _:
                return self._cases(term), BIG_OPERATOR
            case "at" | "take", (history, index):
                under = self.show(index) if term.op == "at" else f"< {self.show(index)}"
                return f"{{{self.within(history, ATOM)}}}_{{{under}}}", ATOM
        return self._of_arrays(term) or self._of_analysis(term)

    def _of_arrays(self, term: Term) -> Ranked | None:
        match term.op, term.args:
            case "entry" | "matrix_entry", (array, *indices):
                is_name = array.op in ("apply", "identity") and "_" not in self.show(array)
                text = self.show(array) if is_name else _fenced(self.show(array))
                return f"{{{text}}}_{{{self.listed(indices)}}}", ATOM
            case "vector" | "matrix", _:
                nested = over_entries(term)
                indices = [each.variable for each in nested]
                return f"{_fenced(self.show(nested[-1].body))}_{{{self.listed(indices)}}}", POWER
            case "transpose" | "inv", (matrix,):
                return f"{{{self.within(matrix, ATOM)}}}^{{{'-1' if term.op == 'inv' else _TOP}}}", POWER
            case "outer", (left, right):
                return rf"{self.within(left, POWER)} \, {{{self.within(right, ATOM)}}}^{{{_TOP}}}", PRODUCT
            case "weighted_norm", (vector, matrix):
                return f"{self.call(term.op, [vector])}_{{{self.show(matrix)}}}", ATOM
        return None

    def _of_analysis(self, term: Term) -> Ranked | None:
        match term.op, term.args:
            case "grad", (function, point):
                return rf"\nabla {self.show(function)} {_fenced(self.show(point))}", SIGN
            case "proj", (members, point):
                return rf"\Pi_{{{self.show(members)}}} {_fenced(self.show(point))}", ATOM
            case "sup" | "inf", _:
                return self._indexed(self.sign(term.op), over_members(term)), BIG_OPERATOR
            case "argmin" | "argmax", (member, _, _):
                optima = self._indexed(self.sign(term.op), over_members(term))
                return self.membership(self.within(member, SUM), optima, is_denied=False), RELATION
            case "factorial", (count,):
                return f"{self.within(count, ATOM)} !", POWER
            case "binomial", (count, chosen):
                return rf"\binom{{{self.show(count)}}}{{{self.show(chosen)}}}", ATOM
        return None


class _BracketedLatex(_Latex):
    """Leaves no doubt where a sum or a product ends."""

    def ranked(self, term: Term) -> Ranked:
        return Printer.ranked(self, term)

    def _indexed(self, sign: str, parts: Clause) -> str:
        return f"{sign}_{{{self._under(parts)}}} {_fenced(self.show(parts.body), '[', ']')}"


_LATEX = _Latex()


@term_cache
def _ranked(term: Term) -> Ranked:
    return Printer.ranked(_LATEX, term)


def latex(term: Term, brackets_sums: bool = False) -> str:
    return (_BracketedLatex() if brackets_sums else _LATEX).show(at_present_outcome(term))
