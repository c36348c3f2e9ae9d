"""The page, as text and in a browser."""

import html
import json
import re
import shutil
import subprocess

import pytest
from regretproof.audit.report import page
from regretproof.audit.run import audit
from regretproof.logic.axioms import AXIOMS
from regretproof.logic.kernel import RULES

CHROMIUM = shutil.which("chromium")
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>{{ 7 * 191 }}"
# Runs in a frame of the wanted width, since a headless window cannot be as narrow as a phone.
PROBE = """<iframe style="width: %dpx; height: 800px; border: 0" srcdoc="%s" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
const found = {overview: box(page.querySelector('.overview')).bottom, foreign: all('img, script').length};
all('details').forEach(details => details.open = true);
found.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
found.stacked = all('mfrac').map(f => box(f.children[0]).bottom <= box(f.children[1]).top);
found.plots = all('svg').filter(svg => box(svg).height > 50).length;
found.scrolling = all('.formula, .scroll').filter(e => e.scrollWidth > e.clientWidth)
    .map(e => e.offsetHeight > e.clientHeight && this.contentWindow.getComputedStyle(e).backgroundImage)
    .map(image => String(image).includes('gradient'));
found.text = page.body.innerText;
page.querySelector('input[value=false]').click();
found.filtered = all('.claim').filter(claim => box(claim).height).map(claim => claim.className);
document.body.textContent = JSON.stringify(found);"></iframe>"""


@pytest.fixture
def report(paper):
    false_claim = (
        '\n[[claim]]\nid = "2"\ntitle = "t"\nstatus = "false"\nevidence = ["check:main-readings-break-4"]'
    )
    paths = paper(
        ('"repaired"]\n', '"repaired"]\n' + false_claim),
        *((text, MARKUP) for text in ("A note", "The logarithm is small", "Allow equality.")),
        ("The logarithm lies under its tangent.", MARKUP),
        ("show ln(x) <= x - 1", "calc ln(x)\n        <= x - 1\n        == (2 * x - 2) / 2"),
    )
    return page(audit(paths))


def test_the_page_is_self_contained_and_text_stays_text(report):
    assert "<img" not in report and "<script" not in report and "1337" not in report
    assert report.count(html.escape(MARKUP)) >= 5
    assert not re.search(r'(href|src)="(?!#)|url\((?!#)|@import', report)


def test_a_users_ledger_names_no_writer_and_links_only_to_what_it_says(paper):
    assert "written by" not in page(audit(paper()))
    header = 'url = \'https://example.org/?a="><b>\'\nwritten_by = "Ann"'
    shown = page(audit(paper(("format = 1", header), ("Allow equality.", "See `note/1` and `note/2`."))))
    assert "written by Ann." in shown and 'href="https://example.org/?a=&#34;&gt;&lt;b&gt;"' in shown
    assert 'See <a href="#note/1"><code>note/1</code></a> and <code>note/2</code>.' in shown


def test_a_false_claim_opens_on_its_counterexample(paper):
    changes = (
        ('"repaired"\nrepair = "Allow equality."', '"false"'),
        ('"printed", "repaired"', '"repaired", "printed"'),
    )
    body = page(audit(paper(*changes))).partition('id="note/1"')[2]
    places = [
        body.index(text) for text in ("<code>x = 1</code>", "For all", "Repeat", "<code>repaired</code>")
    ]
    assert places == sorted(places)


def test_a_derivation_has_a_verdict_and_the_lemmas_of_each_line(report):
    steps = re.search(r'(?s)<ol class="steps">.*?</ol>', report)[0]
    assert steps.count(">proved<") == 2
    assert re.search(r"by \w*(ln|exp)", steps)


def test_every_rule_and_axiom_is_listed(report):
    trusted = report.partition('id="what-is-trusted"')[2]
    assert re.findall(r"<th><code>(\w+)</code>", trusted) == list(RULES)
    assert "<code></code>" not in trusted
    assert re.findall(r"<dt><code>(\w+)</code>", trusted) == list(AXIOMS)
    assert re.search(r"exp_tangent</code> <span[^>]*>used by 1", trusted)
    assert re.search(r"history_induction</code> <span[^>]*>unused", trusted)


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
@pytest.mark.parametrize("width", [1280, 360])
def test_in_chromium(report, tmp_path, width):
    probe = tmp_path / "probe.html"
    probe.write_text('<meta charset="utf-8">' + PROBE % (width, html.escape(report)), encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [CHROMIUM, "--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'profile'}", *offline]
    done = subprocess.run(
        [*command, "--dump-dom", probe.as_uri()], capture_output=True, timeout=180, check=True
    )
    found = json.loads(html.unescape(re.search(r"(?s)<body>(.*)</body>", done.stdout.decode())[1]))
    assert found["overview"] <= 800
    assert (found["foreign"], found["overflow"], found["plots"]) == (0, 0, 1)
    assert found["stacked"] and all(found["stacked"])
    assert all(found["scrolling"]) and (found["scrolling"] or width > 400)
    assert MARKUP in found["text"]
    assert found["filtered"] == ["claim false"]


def test_the_page_writes_out_what_a_statement_includes(paper):
    shared = "def gap(y) = y - 1 - ln(y)\ntheory positive:\n    fix x: real\n    assume x > 1 / 7\n"
    old = "    fix x: real\n    assume x > 0\n    show ln(x) <= x - 1"
    paths = paper((old, "    include positive\n    show gap(x) >= 0"), ("\nerratum", f"{shared}erratum"))
    text = html.unescape(re.sub(r"<[^>]*>|\s", "", page(audit(paths))))
    assert "Includespositive" in text and "gap(y)=y−1−ln(y)" in text and "Assumex>17" in text
