import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import regretproof
from regretproof.audit.report import paper_page
from regretproof.checking import watch

CHROMIUM = shutil.which("chromium")
MARKUP = "<img src=x onerror=alert(1)>"
MAIN = "%@ fix a: real\n%@ assume a > 0\n\\input{part}\n"
PART = rf"""\begin{{align}} a &< \frac{{4a}}{{2}} \label{{eq:<b>}} \\
 &< a^2 \\ &< \unknown{{{MARKUP}}} \end{{align}}
%@ skip
\[ a < 0 \text{{{MARKUP}}} \]
\[ a > -1 \]
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "main.tex").write_text(MAIN)
    (tmp_path / "part.tex").write_text(PART)
    return tmp_path / "main.tex"


def test_json_junit_and_annotations(cli, paper):
    done = cli("check", ".", "--json", "--junit", "out.xml", "--github", "-j", 1)
    report = json.loads(done.stdout)
    chain, last = report["theorems"]
    assert (done.returncode, chain["name"], last["name"]) == (1, "eq:<b>", "line_5")
    assert (chain["file"], chain["proof_file"], chain["hypotheses"][0]["file"]) == (
        "part.tex",
        "part.tex",
        "main.tex",
    )
    keys = ("line", "column", "kind", "verdict", "text")
    assert [tuple(map(step.get, keys)) for step in chain["steps"]] == [
        (1, 18, "link", "proved", "a < 4 * a / 2"),
        (2, 3, "link", "refuted", "4 * a / 2 < a**2"),
        (2, 13, "link", "unread", None),
    ]
    assert [(place["file"], place["line"]) for place in report["skipped"]] == [("part.tex", 4)]
    assert (
        "::error file=part.tex,line=2,title=eq%3A<b>::refuted: 4 * a / 2 < a**2; counterexample"
        in done.stderr
    )
    assert ElementTree.parse(paper.with_name("out.xml")).getroot().get("failures") == "1"


def test_pytest_makes_a_test_of_each_chain(paper):
    paper.with_name("unmarked.tex").write_text(r"\[ 1 < 0 \]")
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True, cwd=paper.parent)
    assert "1 failed, 1 passed" in done.stdout and "part.tex:2: refuted" in done.stdout


def test_the_files_that_a_paper_reads_are_watched(paper):
    assert list(watch._state([paper])) == [paper, paper.with_name("part.tex")]


def test_an_edit_leaves_the_stored_proofs_of_other_chains_valid(paper, monkeypatch):
    monkeypatch.setenv("REGRETPROOF_CACHE", str(paper.parent / "cache"))
    regretproof.check(paper, jobs=1)
    stored = {file: file.read_bytes() for file in Path(paper.parent, "cache", "proofs").iterdir()}
    paper.with_name("part.tex").write_text("A new line.\n" + PART.replace("a > -1", "a > -2"))
    regretproof.check(paper, jobs=1)
    assert sum(file.read_bytes() != content for file, content in stored.items()) == 1


@pytest.fixture
def page(paper):
    return paper_page(regretproof.check(paper, cache=False, jobs=1), MARKUP)


def test_the_papers_text_stays_text_in_the_page(page):
    assert "<img" not in page and "<b></h2>" not in page and page.count(html.escape(MARKUP)) == 3
    assert re.findall(r'class="badge">(\w+)', page) == ["proved", "refuted", "unread", "proved"]
    assert "main.tex:2" in page


PROBE = """<body><script>let left = 2; const found = {};
function measure(frame) {
  const page = frame.contentDocument, root = page.documentElement;
  const boxes = [...page.querySelector('.link.proved').children].map(cell => cell.getBoundingClientRect());
  page.querySelector('input[value=failing]').click();
  found[frame.width] = {
    overflow: root.scrollWidth - root.clientWidth,
    columns: new Set(boxes.map(box => box.left)).size,
    shown: [...page.querySelectorAll('.chain')].filter(chain => chain.offsetHeight).length,
  };
  if (!--left) document.body.textContent = JSON.stringify(found);
}</script>"""


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_in_chromium(page, tmp_path):
    frames = (
        f'<iframe width={width} srcdoc="{html.escape(page)}" onload="measure(this)"></iframe>'
        for width in (1280, 360)
    )
    probe = tmp_path / "probe.html"
    probe.write_text('<meta charset="utf-8">' + PROBE + "".join(frames), encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [CHROMIUM, "--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'profile'}", *offline]
    done = subprocess.run(
        [*command, "--dump-dom", probe.as_uri()], capture_output=True, timeout=180, check=True
    )
    assert json.loads(re.search(r"(?s)<body>(.*)</body>", done.stdout.decode())[1]) == {
        "1280": {"overflow": 0, "columns": 3, "shown": 1},
        "360": {"overflow": 0, "columns": 1, "shown": 1},
    }
