"""Reads a paper from text, without proving anything."""

from pathlib import Path

from regretproof.latex.reader import read_paper

DECLARED = "%@ fix a, b, c, d: real\n%@ fix n: nat\n%@ fix x, y: nat -> real\n"


def paper(text):
    return read_paper(Path("paper.tex"), text)


def shown(link):
    """Its readings, with ? if it is unread, and with ~ in front if a counterexample would not count."""
    return "~" * bool(link.hedge) + " | ".join(map(str, link.readings)) if link.readings else "?"


def chains(text, declared=DECLARED):
    return ["; ".join(map(shown, chain.links)) for chain in paper(declared + text).chains]


def hypotheses(chain):
    return [line.text.removeprefix("assume ") for line in chain.setting.lines if line.keyword == "assume"]
