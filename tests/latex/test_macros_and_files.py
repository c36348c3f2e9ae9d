from pathlib import Path

import pytest
from latex.paper_readings import DECLARED, chains
from regretproof.errors import InputError
from regretproof.latex.reader import read_paper
from regretproof.latex.tex.files import is_main_file, papers_and_others


@pytest.mark.parametrize(
    ("preamble", "left", "expected"),
    [
        (r"\newcommand{\f}[2][b]{#1 - #2}", r"\f{a} + \f[c]d", "b - a + c - d"),
        (r"\newcommand*\f{a} \renewcommand{\f}{b} \providecommand{\f}{c}", r"\f", "b"),
        (r"\def\f(#1,#2){#2 - #1}", r"\f(a,b)", "b - a"),
        (r"\def\g{a} \let\f=\g \def\g{b}", r"\f + \g", "a + b"),
        (r"\def\g{a} \edef\f{\g} \def\g{b}", r"\f", "a"),
        (r"\let\old\sqrt \renewcommand{\sqrt}[1]{\old{#1 + 1}}", r"\sqrt{a}", "sqrt(a + 1)"),
        (r"\DeclarePairedDelimiter\abs\lvert\rvert", r"\abs*{a} + \abs[\big]{b}", "abs(a) + abs(b)"),
        (r"\DeclarePairedDelimiterX{\gap}[2]{(}{)}{#1 - #2}", r"2\gap{a}{b}", "2 * (a - b)"),
        (r"\DeclareMathOperator*{\ex}{exp}", r"\ex(a)", "exp(a)"),
        (r"\NewDocumentCommand{\f}{O{b} m}{#1 #2}", r"\f{a}", "b * a"),
        (r"\newcommand{\f}{\ensuremath{a}\xspace}", r"\f", "a"),
        (r"\def\f{\ifmmode a\else $a$\fi}", r"\f", "a"),
        (r"\def\make#1{\expandafter\def\csname v#1\endcsname{#1}} \make{a}", r"\va", "a"),
        (r"\def\outer#1{\def\f##1{#1 - ##1}} \outer{a}", r"\f{b}", "a - b"),
        (r"\makeatletter\def\my@a{a}\def\f{\my@a}\makeatother", r"\f", "a"),
        (r"\def\f{a - b}", r"2\f", "2 * a - b"),
        (r"\def\f{a - b}", r"\frac1\f", "1 / (a - b)"),
        (r"\def\f{a} {\def\f{b}} \begin{center}\def\f{c}\end{center}", r"\f", "a"),
        (r"\def\f{a} {\gdef\f{b}}", r"\f", "b"),
        (r"\def\f{a} \iffalse \ifx ab \fi \def\f{b} \else \def\g{c} \fi", r"\f + \g", "a + c"),
        ("\\def\\f{a} % \\def\\f{b}\n", r"\f", "a"),
    ],
)
def test_macros_expand_as_text(preamble, left, expected):
    assert chains(rf"{preamble} \[ {left} < 1 \]") == [f"{expected} < 1"]


@pytest.mark.parametrize(
    "preamble",
    [
        r"\newif\ifshort \ifshort \def\ln{\exp} \fi",
        r"\ifdefined\x \def\ln{\exp} \else \fi",
        r"\ifthenelse{\boolean{x}}{\renewcommand{\ln}{\exp}}{}",
        r"\expandafter\def\expandafter\ln\expandafter{\ln 2}",
        r"\AtBeginDocument{\renewcommand{\ln}{\exp}}",
        r"\makeatletter \def\ln{\@ifundefined{a}\a\ln} \makeatother",
        r"\def\maybe{\ifx\a\b \def\ln{\exp}\fi} \maybe",
    ],
)
def test_a_macro_in_doubt_makes_its_link_unread(preamble):
    assert chains(rf"{preamble} \[ \ln(a) < 1 < b \]") == ["?; 1 < b"]


@pytest.mark.parametrize(
    "hidden",
    [
        "\\iffalse\n%@ nonsense\n \\[ b < a \\] \\fi",
        r"\newif\ifdraft \draftfalse \ifdraft \[ b < a \] \fi",
        "\\begin{verbatim}\n%@ nonsense\n \\[ b < a \\] \\end{verbatim}",
        r"\begin{comment} \[ b < a \] \end{comment}",
        r"\excludecomment{old} \begin{old} \[ b < a \] \end{old}",
        r"\verb|$$ %| \url{a%20b}",
        r"\newcommand{\ignore}[1]{} \ignore{\[ b < a \]}",
        "% \\[ b < a \\]\n%@article{key,\n%@@@@\n",
    ],
)
def test_what_does_not_print_is_dropped(hidden):
    assert chains(hidden + r" \[ a < b \] \end{document} \[ c < d \]") == ["a < b"]


def test_a_macro_or_an_environment_may_open_a_display():
    own = r"\def\be{\begin{equation}}\def\ee{\end{equation}}"
    own += r"\newenvironment{eq}{\[}{\]} \def\al#1{\begin{align}#1\end{align}}"
    assert chains(own + r"\be a < b \ee \begin{eq} u := b \end{eq} \al{u &< c}") == ["a < b", "u < c"]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\f{\f}",
        r"\def\f{\expandafter\f}",
        r"\def\f{a\f\f}",
        r"\def\f{\g{a}}\def\g#1{\g{#1#1}}",
        r"\def\f{\csname\f\endcsname}",
    ],
)
def test_a_macro_that_never_stops_is_refused(text):
    with pytest.raises(InputError, match=r"paper.tex:5: .* does not stop expanding within the limit"):
        chains(text + "\n\\[ \\f < 1 \\]")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**texts):
        for name, text in texts.items():
            path = Path(name.replace("__", "/").replace("_", "."))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Path("main.tex")

    return write


def test_files_are_read_in_place(files):
    main = files(
        main_tex="\\documentclass{article}\\usepackage{amsmath,mine,lost}\n\\input{gone}\n"
        "\\begin{document}\\include{parts/one}\n\\[ \\f < c \\]\\end{document}",
        mine_sty=r"\def\my@a{a} \def\f{\my@a} \endinput \def\f{b}",
        parts__one_tex=DECLARED + "\\input parts/two \n",
        parts__two_tex=r"\[ \f < b \]",
    )
    read = read_paper(main)
    places = [(chain.place.file, chain.place.line, str(chain.links[0].readings[0])) for chain in read.chains]
    assert places == [("parts/two.tex", 1, "a < b"), ("main.tex", 4, "a < c")]
    assert list(read.passed_over) == [
        "passed over, since not found beside the paper: lost.sty",
        "gone is missing, so it is passed over",
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("main", "main.tex includes itself"), ("gone", "gone is missing"), ("notes.txt", "is not a TeX source")],
)
def test_a_wrong_input_is_refused(files, name, cause):
    with pytest.raises(InputError, match=f"main.tex:2: .*{cause}"):
        read_paper(files(main_tex=f"\\begin{{document}}\n\\input{{{name}}}", notes_txt="%@ private"))


def test_files_that_multiply_are_refused(files):
    texts = {f"f{n}_tex": f"\\input{{f{n + 1}}}" * 2 for n in range(20)}
    with pytest.raises(InputError, match="over the limit of 2,000 files"):
        read_paper(files(main_tex=r"\input{f0}", f20_tex="", **texts))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_as_people_save_it(files, encoding):
    text = (DECLARED + "Hölder:\n\\[\ta\n\t< b \\]").replace("%@ ", "\t%@\t").replace("\n", "\r\n")
    (link,) = read_paper(files(main_tex=text.encode(encoding))).chains[0].links
    assert (link.place.line, str(link.readings[0])) == (6, "a < b")


def test_a_folder_search_finds_the_main_file_of_each_marked_paper(files, tmp_path):
    files(main_tex=r"\input{parts/one}", parts__one_tex=DECLARED, plain_tex="%@book{x,", note_tex=DECLARED)
    assert papers_and_others([Path()]) == ([Path("main.tex"), Path("note.tex")], [])
    assert is_main_file(tmp_path / "main.tex") and not is_main_file(tmp_path / "parts/one.tex")
