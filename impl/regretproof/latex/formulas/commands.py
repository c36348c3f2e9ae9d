"""What each of LaTeX's commands and characters shows on the page."""

import unicodedata


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _same(**spellings: str) -> dict[str, str]:
    return {other: f"\\{usual}" for usual, others in spellings.items() for other in others.split()}


_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_GREEK += " phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTERS = commands(f"{_GREEK} varepsilon vartheta varkappa varpi varrho varsigma varphi ell imath jmath")


def is_letter(text: str) -> bool:
    return text in LETTERS or text.isalpha()


def _greek_character(name: str) -> str:
    size = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {size} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


# Each spelling that prints as another does, with that other.
SYNONYMS = {
    **{_greek_character(name): f"\\{name}" for name in _GREEK.split()},
    **_same(varepsilon="ε", epsilon="ϵ", varphi="φ", phi="ϕ", ell="ℓ", infty="∞", nabla="∇"),
    **_same(le=r"\leq \leqslant \leqq ≤ ⩽", ge=r"\geq \geqslant \geqq ≥ ⩾", ne=r"\neq ≠"),
    **_same(preceq=r"\preccurlyeq ⪯", succeq=r"\succcurlyeq ⪰", notin="∉", forall="∀", exists="∃"),
    **_same(cdot=r"\cdotp \centerdot · ⋅", times="×", top=r"\intercal ⊤", setminus=r"\backslash"),
    **_same(wedge=r"\land ∧", vee=r"\lor ∨", neg=r"\lnot ¬", sum="∑", prod="∏", int="∫"),
    **_same(dots=r"\ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots …", langle="⟨", rangle="⟩"),
    **_same(frac=r"\dfrac \tfrac \cfrac \nicefrac \sfrac", binom=r"\dbinom \tbinom"),
    **_same(Longrightarrow=r"\implies \Rightarrow", boldsymbol=r"\bm \pmb \mathbold \mathbfit"),
    **{"∈": r"\in", "−": "-", r"\ast": "*", r"\lt": "<", r"\gt": ">", r"\colon": ":", r"\slash": "/"},
    **{r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]", r"\div": "/"},
    **{r"\lparen": "(", r"\rparen": ")", r"\vert": "|", r"\Vert": r"\|", "‖": r"\|", r"\sb": "_"},
    **{r"\sp": "^", r"\textsuperscript": "^", "’": "'", "′": "'", r"\cr": "\\\\", r"\(": "$", r"\)": "$"},
}
# Bars that say where they stand.
BARS = {
    r"\lvert": ("|", "left"), r"\rvert": ("|", "right"), r"\mid": ("|", "middle"),
    r"\lVert": (r"\|", "left"), r"\rVert": (r"\|", "right"), r"\parallel": (r"\|", "middle"),
}  # fmt: skip
SIZES = {
    f"\\{size}{letter}": side
    for size in ("big", "Big", "bigg", "Bigg")
    for letter, side in (("", ""), ("l", "left"), ("r", "right"), ("m", "middle"))
} | {r"\middle": "middle"}
LEFT, RIGHT = commands("left mleft"), commands("right mright")
CLOSING = {
    "(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil", r"\llbracket": r"\rrbracket",
}  # fmt: skip

THIN_SPACES = commands(", ; : ! > thinspace medspace thickspace negthinspace enspace") | {"\\ ", "~", "\\\n"}
WIDE_SPACES = commands("quad qquad hfill hfil")
UNSEEN = THIN_SPACES | {" ", "\\\t", r"\/"}
UNSEEN |= commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere mathstrut"
    " strut relax allowbreak nobreak protect xspace negmedspace negthickspace enskip space nonscript"
    " small footnotesize scriptsize tiny large Large normalsize normalfont upshape displaybreak"
    # These take an argument, which then stands in plain braces.
    " mathord mathop mathbin mathrel mathopen mathclose mathinner mathpunct ensuremath boxed smash mathclap"
    " mathllap mathrlap lefteqn shoveleft shoveright mathnormal smashoperator cancel bcancel xcancel"
)
# Their first argument does not print.
HIDING = commands("color textcolor label phantom hphantom vphantom hspace vspace mspace tag")
KERNS = commands("kern mkern hskip mskip")
CAPTIONED = {r"\underbrace": "_", r"\overbrace": "^", r"\underbracket": "_", r"\overbracket": "^"}

# The suffix of a name in each font.
FONTS = {
    r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak", r"\mathbb": "bb", r"\mathbbm": "bb",
    r"\mathds": "bb", r"\Bbb": "bb", r"\mathbf": "bf", r"\boldsymbol": "bf", r"\mathsf": "sf",
    r"\mathtt": "tt", r"\mathrm": "", r"\mathit": "",
}  # fmt: skip
SWITCHES = {f"\\{font}": f"\\math{font}" for font in ("cal", "bf", "rm", "sf", "tt", "it")}
TEXTS = dict.fromkeys(commands("text textrm textnormal textup textsc textmd mbox hbox"), r"\mathrm")
TEXTS |= {r"\textbf": r"\mathbf", r"\textsf": r"\mathsf", r"\texttt": r"\mathtt", r"\textit": r"\mathit"}
ACCENTS = {
    r"\hat": "hat", r"\widehat": "hat", r"\bar": "bar", r"\overline": "bar", r"\widebar": "bar",
    r"\tilde": "tilde", r"\widetilde": "tilde", r"\check": "check", r"\dot": "dot", r"\ddot": "ddot",
    r"\vec": "vec", r"\breve": "breve", r"\underline": "under", r"\mathring": "ring",
}  # fmt: skip
MARKS = {
    "*": "star", r"\star": "star", r"\prime": "prime", "+": "plus", "-": "minus", r"\dagger": "dagger",
    r"\circ": "circ",
}  # fmt: skip

# Commands that print as upright words.
WORDS = commands("ln log lg exp min max sup inf det tanh sinh cosh sin cos tan arg Pr lim limsup liminf dim")
RELATIONS = {
    "<": "<", r"\le": "<=", "=": "==", r"\ne": "!=", r"\ge": ">=", ">": ">", r"\prec": "<",
    r"\preceq": "<=", r"\succeq": ">=", r"\succ": ">", r"\in": "in", r"\notin": "not in",
}  # fmt: skip
LARGE = commands("sum prod int bigcup bigcap")
TIMES = frozenset({r"\cdot", r"\times"})
# Signs that stand between two operands.
INFIX = frozenset({*RELATIONS, *TIMES, "+", "-", "/", ",", ";", ":", "&", "\\\\"})
INFIX |= commands("wedge vee cap cup setminus bmod Longrightarrow sim pm mp")
SIGNS = INFIX | LARGE | {*MARKS, *CLOSING, *CLOSING.values(), r"\|"}
SIGNS |= commands("infty nabla top dots forall exists neg complement over choose atop %")
