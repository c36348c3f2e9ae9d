"""The brackets and operators of some packages that every TeX installation has."""


def _paired(**brackets: str) -> str:
    return "".join(f"\\DeclarePairedDelimiter\\{name}{pair}" for name, pair in brackets.items())


_BARS = _paired(abs=r"\lvert\rvert", norm=r"\lVert\rVert")
PACKAGES = {
    "commath": _BARS
    + _paired(**{"del": "()"}, sbr="[]", cbr=r"\{\}", envert=r"\lvert\rvert", enVert=r"\lVert\rVert"),
    "physics": _BARS
    + _paired(pqty="()", bqty="[]", Bqty=r"\{\}", vqty=r"\lvert\rvert")
    + r"\def\qty{\@ifnextchar({}{\@ifnextchar[{}{\quantity}}}"
    + r"\def\tr{\operatorname{tr}}\def\Tr{\operatorname{Tr}}"
    + r"\def\dd{\mathrm{d}}\def\vb{\mathbf}\def\grad{\nabla}\def\div{\divergence}",
}
