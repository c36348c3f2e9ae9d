"""Says what to write in the place of text that cannot be read."""

import difflib
import re
from collections.abc import Iterable, Mapping

from regretproof.language.limits import TOO_DEEP
from regretproof.language.signs import appearance
from regretproof.language.source import Line
from regretproof.language.vocabulary import FUNCTIONS
from regretproof.logic.terms import Symbol

LONE_EQUALS = re.compile(r"(?<![<>=!])=(?![<>=])")
_GIVEN = re.compile(r"\bgiven\s*=")
_SUM, _ALL = "sum(x[i] for i in range(N))", "all(... for i in range(N))"
# What mathematicians type, and how the language says it.
_HABITS = {
    r"\^\{?(?:\\top\b|⊤)|[⊤ᵀ]|\\top\b": "A.T, or inner(x, y)",
    r"\^": "**",
    r"\|\|(?:[^|]+)\|\||[‖∥]|\\\||\\[lr]?Vert": "norm(x)",
    r"\|+|∣": "abs(x) for an absolute value, E(X, given=t) for a conditional mean, or `or`",
    r"&+": "`and`",
    r"<=>|<->|[⇔⟺↔]|\\iff": "(p) == (q)",
    r"=>|->|[⇒⟹]|\\implies|\\Rightarrow": "implies(p, q)",
    r"=<|\\leq?\b": "<=",
    r"\\geq?\b": ">=",
    r"<>|\\neq?\b": "!=",
    r"\\cdot|\\times": "*",
    r"\\[dt]?frac|[¼-¾⅐-⅞⁄]": "a / b",
    r"√|\\sqrt": "sqrt(x)",
    r"∑|\\sum(?:_\{)?|\bsum_\{": _SUM,
    r"∏|\\prod": "prod(x[i] for i in range(N))",
    r"∀|\\forall": _ALL,
    r"∃|\\exists": "any(... for i in range(N))",
    r"[⌊⌈]|\\lfloor|\\lceil": "floor(x) or ceil(x)",
    r"⟨|\\langle": "inner(x, y)",
    r"∇|\\nabla": "grad(f, x)",
    r"∫|\\int\b": "integral(f(x) for x in interval(a, b))",
    r"[⪯⪰≼≽]|\\preceq|\\succeq": "A <= B or A >= B",
    r"∞|\\infty": "a bound for every finite size, sum(a[k] for k in nat) or interval(a, inf)",
    r"\\left|\\right|(?<![_^])\{": "round brackets",
    r"_\{|[₀-₉]": "x[t] for a subscript",
    r"['′’]": "a name such as x2",
    r"\\\s*$": "brackets around an expression that goes on in the next line",
    r"\\[A-Za-z]+": "the name alone, as in eta or η",
    r"\$": "the formula with no $ around it",
    r"!(?!=)": "factorial(n), or `not`",
    r"\.\.+|…": "range(a, b), which stops before b",
}
_HABIT = re.compile("|".join(f"({pattern})" for pattern in _HABITS))
_WORDS = "(?:for|if|else|and|or|not|in|lambda)"
_JUXTAPOSED = re.compile(
    rf"(?<![\w.])[\d.]+ *(?!{_WORDS}\b|[eE][-+]?\d)[^\W\d]"  # 2x
    rf"|(?:\b(?!{_WORDS}\b)\w+ +|[)\]] *)(?!{_WORDS}\b)\w"  # x y, and (x + 1) y
)
_NAMES = {
    "log": "the base of `log` is ambiguous: write ln or log2",
    "log10": "log10 is not built in: write ln(x) / ln(10)",
    "pow": "pow is not built in: write x**y",
    "e": "unknown name e: write exp(1), or exp(x) for e**x",
    "inf": "a bare inf stands only in interval(a, inf): state a bound for every finite size",
    "interval": "interval belongs in an integral, as in integral(f(x) for x in interval(a, b))",
    **{
        name: f"{name} stands only after `in`, so that no tie is broken: fix x, and assume x in {name}(...)"
        for name in ("argmin", "argmax")
    },
    "range": "range belongs in a generator, as in sum(p[i] for i in range(N))",
}
# Forms that the language lacks, which are written as calls.
_UNSUPPORTED = {
    ("O", "Õ", "o", "Omega", "Ω", "Theta", "Θ"): "state the bound with its constant, as in R <= C * sqrt(T)",
    ("lim", "limsup", "liminf"): "write tends_to(a, L) for a sequence a, or a bound for every n",
    ("sin", "cos", "tan", "erf", "Gamma", "Γ"): "declare it with `fix`, and assume what you need of it",
    ("N", "Normal", "Gaussian"): "a random variable is bounded; assume a bound on E(exp(lam * X)) instead",
    ("Bernoulli", "Uniform"): "assume the probability of each value, as in P(X == 1) == p",
    ("mean", "Mean", "E_t"): "write E(X), or E(X, given=t) for the mean given what is known at time t",
    ("var", "variance"): "write Var(X)",
    ("Cov",): "write E((X - E(X)) * (Y - E(Y)))",
    ("Pr", "Prob"): "write P(A)",
    ("hessian", "Hessian"): "write smooth(f, L) or strongly_convex(f, mu) for a bound on it",
    ("dot",): "write inner(x, y)",
    ("tr", "Tr"): "write trace(A)",
    ("transpose",): "write A.T",
    ("diag",): "write matrix(x[i] if i == j else 0 for i in range(dim) for j in range(dim))",
    ("rank", "eig", "svd"): "write det(A) != 0, eigmin(A) or eigmax(A)",
    ("sign", "sgn"): "write (1 if x > 0 else -1 if x < 0 else 0)",
}
_INSTEAD = {name: advice for names, advice in _UNSUPPORTED.items() for name in names}


def refuse_habits(text: str, line: Line) -> None:
    """Names all of them at once, so that a pasted formula is mended in one go."""
    found: dict[int, re.Match[str]] = {}
    for match in _HABIT.finditer(text):
        found.setdefault((match.lastindex or 0) - 1, match)
    if found:
        advice = list(_HABITS.values())
        (place, first), *others = found.items()
        causes = [f"{first[0].strip()} is not part of the language: write {advice[place]}"]
        causes += [f"for {match[0].strip()} write {advice[place]}" for place, match in others]
        raise line.error("; ".join(causes), text.count("\n", 0, first.start()))


def syntax_cause(error: SyntaxError, text: str, line: Line) -> str:
    if "too many nested" in error.msg:
        return TOO_DEEP
    if re.search(r"\blambda\b(?![\w\s,]*:)", text):
        return "lambda is a reserved word: write lam or λ"
    if LONE_EQUALS.search(text) and line.keyword not in ("use", "example") and not _GIVEN.search(text):
        return "a single = is only for definitions: write == for an equation"
    if re.search(r"\bfor\s+(all|each|every)\b|\bforall\b", text):
        return f"`for all` is not part of the language: write {_ALL}"
    if re.search(r"\bby\b", text):
        return "`by induction` may end a `have` or a `show`; name a lemma with `use` on a line above"
    if call := re.search(rf"\b(log|{'|'.join(FUNCTIONS)}) +(?!{_WORDS}\b)\w", text):
        return f"a function needs its brackets, as in {call[1]}(x)"
    if re.search(r"(?:^|[-+*/(<>=])\s*<[^<>=]+,[^<>=]+>", text):
        return "angle brackets are not part of the language: write inner(x, y)"
    if text.rstrip().endswith(("<", ">", "=", "+", "-", "*", "/")):
        advice = "put it in brackets to go on in the next line, or start that line with its relation"
        return f"cannot read this expression, which ends too early: {advice}"
    if text.lstrip().startswith(":"):
        return f"cannot read this expression: delete the colon after `{line.keyword}`"
    if text.rstrip().endswith((";", ".")):
        return f"cannot read this expression: delete the {text.rstrip()[-1]} at its end"
    cause = f"cannot read this expression: {error.msg.partition('. ')[0]}"
    return f"{cause}; a product needs its *, as in 2*x" if _JUXTAPOSED.search(text) else cause


def unknown_name(
    name: str,
    written: str,
    declared: Mapping[str, Symbol],
    built_in: Iterable[str],
    otherwise: str = "declare it with `fix` first",
) -> str:
    """`written` is the text before Python folded it, in which xⁿ still differs from xn."""
    if name in _NAMES:
        return _NAMES[name]
    if name in _INSTEAD and re.match(r"\w+\s*\(", written):
        return f"{name}(...) is not supported: {_INSTEAD[name]}; or declare your own {name}"
    for other in declared:
        if appearance(other) == appearance(name):
            return f"unknown name {name}: it is {name!a}, and the name that looks like it is {other!a}"
    splits = [name.partition("_")[::2], *((name[:cut], name[cut:]) for cut in range(1, min(len(name), 20)))]
    for left, right in splits:
        if left in declared and declared[left].domain and (right in declared or right.isdigit()):
            return f"unknown name {name}: write {left}[{right}]"
        if left in declared and right in declared and left + right == name:
            return f"unknown name {name}: write {left}{' * ' if name in written else '**'}{right}"
    close = difflib.get_close_matches(name, [*declared, *built_in], 1, 0.7)
    advice = f"did you mean {close[0]}?" if close and close != [name] else otherwise
    if subscript := re.fullmatch(r"([^\W_]+)_([a-z])", name):
        head, index = subscript.groups()
        advice += f" (for a sequence, declare `fix {head}: nat -> real` and write {head}[{index}])"
    return f"unknown name {name}: {advice}"
