"""Decides which file an `\\input` or a `\\usepackage` reads, and keeps the text of each."""

import os
from pathlib import Path

from regretproof.errors import InputError
from regretproof.latex.tex.files import PICTURES_AND_LISTS, SOURCES, is_source, located
from regretproof.latex.tex.lexer import lex, read_source
from regretproof.latex.tokens import Token

MAX_INPUT_DEPTH = 50
MAX_INPUTS = 2_000
MAX_CHARACTERS = 16 * 2**20
# Packages of every TeX installation, whose absence beside the paper is not worth a word.
_INSTALLED = """
    accents algorithm algorithm2e algorithmic algorithmicx algpseudocode amsbsy amsfonts amsmath amsopn
    amssymb amstext amsthm appendix array authblk babel balance bbm bbold biblatex bm booktabs cancel
    caption cite cleveref color colortbl commath comment csquotes dsfont enumerate enumitem epsf epsfig
    epstopdf etoolbox euscript fancyhdr float fontenc fontspec framed fullpage geometry graphics graphicx
    hyperref IEEEtrantools ifthen import inputenc latexsym libertine lipsum listings lmodern makeidx
    mathpazo mathptmx mathrsfs mathtools mdframed microtype mleftright multicol multirow natbib nicefrac
    ntheorem palatino paralist parskip pgfplots physics pifont psfrag setspace soul stmaryrd subcaption
    subfig subfigure subfiles tabularx tcolorbox textcomp theorem thm-restate thmtools tikz times titlesec
    todonotes ulem url verbatim wrapfig xcolor xparse xspace
"""


class Inputs:
    def __init__(self, paper: Path) -> None:
        self.texts: dict[str, str] = {}
        self._absent: dict[str, Token] = {}  # The packages that are not found, each with its command.
        self._missing: dict[str, Token] = {}  # What is said of each other file that is not read.
        self.reading = [paper]  # The files that are open, the outermost first.
        self._packages = set(_INSTALLED.split())
        self._loaded: set[str] = set()
        self._count = self._characters = 0

    @property
    def passed_over(self) -> dict[str, Token]:
        """What is said of the files that are not read, with the place where it is said."""
        packages = f"passed over, since not found beside the paper: {', '.join(self._absent)}"
        return ({packages: next(iter(self._absent.values()))} if self._absent else {}) | self._missing

    def tokens(self, file: Path, text: str | None = None) -> list[Token]:
        text = read_source(file) if text is None else text
        self.texts[str(file)] = text
        self._characters += len(text)
        return lex(text, str(file), at_is_letter=file.suffix.lower() in (".sty", ".cls"))

    def _located(self, name: str, ending: str) -> Path | None:
        return located(name.strip('"'), (self.reading[0].parent, self.reading[-1].parent), ending)

    def package(self, name: str, call: Token) -> Path | None:
        file = self._located(name + ".sty", "")
        if file is None or not is_source(file):
            if name and name not in self._packages:
                self._absent.setdefault(f"{name}.sty", call)
            return None
        if (place := os.path.realpath(file)) in self._loaded:
            return None
        self._loaded.add(place)
        return self._admitted(file, call)

    def source(self, name: str, call: Token, is_optional: bool) -> Path | None:
        file = self._located(name, ".tex")
        if file and is_source(file):
            return self._admitted(file, call)
        if name.endswith(PICTURES_AND_LISTS):
            return None
        fault = f"{name} is not a TeX source ({', '.join(SOURCES)})" if file else f"{name} is missing"
        if not is_optional:
            raise InputError(f"{fault}: it may hold displays, so add it or remove this line", *call[1:3])
        self._missing.setdefault(f"{fault}, so it is passed over", call)
        return None

    def _admitted(self, file: Path, call: Token) -> Path:
        self._count += 1
        if any(os.path.realpath(file) == os.path.realpath(other) for other in self.reading):
            cause = f"{file} includes itself"
        elif len(self.reading) > MAX_INPUT_DEPTH:
            cause = f"files are included deeper than the limit of {MAX_INPUT_DEPTH}"
        elif self._count > MAX_INPUTS or self._characters > MAX_CHARACTERS:
            cause = f"the paper is over the limit of {MAX_INPUTS:,} files or {MAX_CHARACTERS:,} characters"
        else:
            return file
        raise InputError(cause, call.file, call.line)
