"""The commands that give a display its layout."""

DEFINES, IS_DEFINED = ":=", "=:"
# Each relation sign with its meaning. Those for matrices keep their own names until the sorts are known.
RELATIONS = {
    **dict.fromkeys(("\\le", "\\leq", "\\leqslant", "\\leqq", "≤", "⩽"), "<="),
    **dict.fromkeys(("\\ge", "\\geq", "\\geqslant", "\\geqq", "≥", "⩾"), ">="),
    **dict.fromkeys(("\\ne", "\\neq", "≠"), "!="),
    **{"=": "==", "<": "<", ">": ">", "\\lt": "<", "\\gt": ">"},
    **dict.fromkeys(("\\preceq", "\\preccurlyeq"), "\\preceq"),
    **dict.fromkeys(("\\succeq", "\\succcurlyeq"), "\\succeq"),
    **{"\\prec": "\\prec", "\\succ": "\\succ"},
    **dict.fromkeys(("\\coloneqq", "\\coloneq", "\\colonequals", "\\triangleq", "≔", "≜"), DEFINES),
    **dict.fromkeys(("\\eqqcolon", "\\eqcolon", "\\equalscolon"), IS_DEFINED),
}
MATRIX_ORDERS = {"\\preceq": "<=", "\\succeq": ">=", "\\prec": "<", "\\succ": ">"}
COLONS = (":", "\\colon", "\\vcentcolon", "\\ordinarycolon")


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


OTHER_RELATIONS = _commands(
    """approx approxeq lesssim gtrsim lessapprox gtrapprox sim simeq asymp propto cong equiv doteq ll gg
    in notin ni subset subseteq subsetneq supset supseteq to rightarrow longrightarrow mapsto gets leftarrow
    xrightarrow nleq ngeq nless ngtr lneq gneq lessgtr gtrless"""
) | {"≈", "∈", "→"}
IMPLICATIONS = _commands(
    """implies impliedby iff Rightarrow Leftarrow Leftrightarrow Longrightarrow Longleftarrow
    Longleftrightarrow therefore lor land exists neg lnot"""
) | {"⇒", "⇔"}
OPENERS = _commands("{ lbrace lbrack langle lfloor lceil lvert lVert lparen llbracket") | {"(", "["}
CLOSERS = _commands("} rbrace rbrack rangle rfloor rceil rvert rVert rparen rrbracket") | {")", "]"}
SIZES = _commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
TEXTS = _commands("text textrm textit textbf textsf textup textnormal textsl textmd textsc emph mbox hbox")
NAMES = _commands(
    "mathrm operatorname mathit mathsf"
)  # These hold prose only where it starts with a known word.
REFERENCES = _commands("eqref ref cref Cref autoref labelcref")
# In thirds of a \quad, roughly.
SPACES = {
    " ": 0,
    "\\par": 0,
    **dict.fromkeys(("\\!", "\\,", "\\thinspace"), 0),
    **dict.fromkeys(("\\:", "\\>", "\\;", "\\ ", "~", "\\enspace", "\\enskip"), 1),
    **{"\\quad": 3, "\\qquad": 6, "\\hfill": 6},
}
QUAD, QQUAD = SPACES["\\quad"], SPACES["\\qquad"]
SILENT = _commands(
    """nonumber notag qedhere qed displaystyle textstyle scriptstyle scriptsize footnotesize small
    tiny normalsize allowbreak nobreak IEEEnonumber IEEEyesnumber IEEEyessubnumber QED QEDhere"""
)
SILENT_WITH_ARGUMENTS = {
    **dict.fromkeys(_commands("color phantom hphantom vphantom vspace noalign raisetag index"), 1),
    **dict.fromkeys(_commands("stepcounter refstepcounter"), 1),
    **dict.fromkeys(_commands("addtocounter setcounter"), 2),
}
# Each scales its last argument, which is text.
SCALERS = {"\\scalebox": 1, "\\resizebox": 2, "\\adjustbox": 1}
SILENT_WITH_OPTION = _commands("displaybreak allowdisplaybreaks MoveEqLeft")
WRAPPERS = _commands("lefteqn shoveleft shoveright mathrel mathrlap mathllap mathclap")
