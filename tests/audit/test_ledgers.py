"""A user's own paper: its ledger, the rulings on it, and the command."""

import json
import shlex

import pytest
from regretproof.audit.run import audit
from regretproof.errors import InputError

EVIDENCE = 'evidence = ["printed", "repaired"]'


def statuses(result):
    return {ruling.claim.id: (ruling.status, ruling.ok) for ruling in result.rulings}


def test_a_repair_is_established(paper):
    assert statuses(audit(paper())) == {"note/1": ("repaired", True)}


@pytest.mark.parametrize(
    "change",
    [
        ("<= x - 1", "<= x - 2"),  # the repair is false
        ("< x - 1", "< x"),  # the printed form is true
        ('"\n    fix x: real\n    assume x > 0', '"\n    fix x: real\n    assume x > 0 and x < 0'),  # vacuous
        ('"\n    fix x: real\n    assume x > 0', '"\n    fix x: real\n    assume x >= 0'),  # undefined
    ],
)
def test_a_status_falls_with_its_evidence(paper, change):
    assert statuses(audit(paper(change))) == {"note/1": ("open", False)}


def test_without_a_ledger_the_verdicts_decide(paper):
    assert statuses(audit(paper()[1:])) == {"note/printed": ("false", True), "note/repaired": ("holds", True)}
    swapped = paper(("<= x - 1", "<= x - 2"), ("< x - 1", "< x"))[1:]
    assert statuses(audit(swapped)) == {"note/printed": ("holds", False), "note/repaired": ("false", False)}


def test_uncited_theorems_are_audited_too(paper):
    paths = paper(('"repaired"\nrepair = "Allow equality."', '"false"'), (EVIDENCE, 'evidence = ["printed"]'))
    assert statuses(audit(paths)) == {"note/1": ("false", True), "note/repaired": ("holds", True)}


def test_a_folder_gives_its_ledgers_and_no_other_toml(paper, tmp_path):
    paper()
    (tmp_path / "pyproject.toml").write_text("[project]")
    assert list(statuses(audit([tmp_path]))) == ["note/1"]


@pytest.mark.parametrize(
    "content",
    [
        b'[claim]\nid = "1"',
        b'claim = [{id = "1"}]',
        b'id = "x"\r[[claim]]\rid = "1"',
        '[[claim]]\nid = "1"'.encode("utf-16"),
    ],
)
def test_a_faulty_ledger_in_a_folder_is_not_passed_over(paper, tmp_path, content):
    paper()
    (tmp_path / "second.toml").write_bytes(content)
    with pytest.raises(InputError, match=r"second\.toml"):
        audit([tmp_path])


def test_a_users_theorem_hides_a_bundled_one(paper):
    paths = paper(
        ("theorem repaired", "theorem macleod_4"), ('"repaired"]', '"macleod_4"]'), ("<= x - 1", "<= 0")
    )
    assert statuses(audit(paths)) == {"note/1": ("open", False)}


@pytest.mark.parametrize("place", ["papers/note.thm", "papers/deep/note.thm", "proofs/note.thm"])
def test_a_namesake_that_the_command_leaves_out_is_not_taken_for_a_bundled_theorem(tmp_path, place):
    ledger, own = tmp_path / "papers" / "note.toml", tmp_path / place
    for folder in (tmp_path / ".git", ledger.parent, own.parent):
        folder.mkdir(parents=True, exist_ok=True)
    ledger.write_text('[[claim]]\nid = "1"\ntitle = "t"\nstatus = "holds"\nevidence = ["ln_mul"]')
    [evidence] = audit(ledger).evidence
    assert evidence.source.name == "bundled:ln_mul" and "not one of yours" in evidence.finding.cautions[0]
    own.write_text("theorem ln_mul:\n show 1 < 0")
    with pytest.raises(InputError, match=r"note.toml:1: ln_mul is stated in .*note.thm.*bundled:ln_mul"):
        audit(ledger)
    assert statuses(audit([ledger, own])) == {"note/1": ("open", False)}
    ledger.write_text(ledger.read_text().replace("ln_mul", "bundled:ln_mul"))
    assert statuses(audit([ledger, own])) == {"note/1": ("holds", True), "note/ln_mul": ("false", False)}


def test_a_name_in_two_files_must_say_which(paper, tmp_path):
    other = tmp_path / "other.thm"
    other.write_text("theorem repaired:\n    show 1 < 0\n")
    with pytest.raises(InputError, match="named repaired"):
        audit([*paper(), other])
    paths = paper(('"repaired"]', f"'{other}:repaired']"))
    assert statuses(audit([*paths, other]))["note/1"] == ("open", False)


def test_a_ledger_as_an_editor_saves_it(paper):
    paths = paper(("status", "Status"), ('"repaired"\nrepair', '"Repaired"\n\n\trepair'))
    paths[0].write_bytes(b"\xef\xbb\xbf" + paths[0].read_bytes().replace(b"\n", b"\r\n"))
    assert statuses(audit(paths)) == {"note/1": ("repaired", True)}


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        (("format = 1", "format = 2"), None, "reads format 1"),
        (('id = "1"', "id = 1"), 4, "id must be text"),
        (('id = "1"', 'id = "<b>"'), 4, "an id is made of"),
        (('id = "1"', ""), 4, "has no id"),
        (('id = "1"', 'id = "1'), 5, "is not TOML"),
        (("[[claim]]", "[claim]"), None, "written [[claim]]"),
        (("evidence", "evidance"), 4, "did you mean evidence"),
        (('status = "repaired"', 'status = "true"'), 4, "a status is one of"),
        (('status = "repaired"', 'status = "holds"'), 4, "cannot cite a counterexample"),
        (('status = "repaired"', 'status = "open"'), 4, "needs `why`"),
        (('status = "repaired"', 'status = "false"\nslip = true'), 4, "only a repaired claim"),
        (('repair = "Allow equality."', ""), 4, "needs `repair`"),
        ((EVIDENCE, 'evidence = ["printed"]'), 4, "needs a theorem"),
        ((EVIDENCE, 'evidence = ["repaired"]'), 4, "needs an erratum"),
        ((EVIDENCE, 'evidence = ["printed", "repared"]'), 4, "did you mean repaired"),
        ((EVIDENCE, 'evidence = ["check:os.system"]'), 4, "no theorem, check or fuzz run"),
        ((EVIDENCE, EVIDENCE + '\nstricter = ["ln_mul"]'), 4, "needs `reading`"),
        ((EVIDENCE, EVIDENCE + '\nreading = "r"\nstricter = ["printed"]'), 4, "under both"),
        (("format = 1", 'url = "javascript:alert(1)"'), None, "url must be a web address"),
        ((EVIDENCE, "evidence = [1]"), 4, "evidence[0] must be text in quotes"),
        ((EVIDENCE, "evidence = " + "[" * 50_000), None, "nested too deeply"),
        (
            (EVIDENCE, EVIDENCE + '\n[[claim]]\nid = "1"\ntitle = "t"\nstatus = "open"\nwhy = "w"'),
            10,
            "used twice",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_ledger_is_refused(paper, change, line, cause):
    paths = paper(change)
    with pytest.raises(InputError) as refusal:
        audit(paths)
    assert (refusal.value.file, refusal.value.line) == (paths[0], line)
    assert cause in refusal.value.cause


def test_the_command_that_is_shown_repeats_the_claim(paper, cli):
    (claim,) = json.loads(cli("audit", *paper(), "--json").stdout)["claims"]
    assert [(item["kind"], item["ok"]) for item in claim["evidence"]] == [
        ("counterexample", True),
        ("proof", True),
    ]
    again = cli(*shlex.split(claim["command"])[1:])
    assert again.returncode == 0
    assert "Allow equality." in again.stdout and "x = 1" in again.stdout


def test_failed_evidence_exits_1_and_still_writes_the_report(paper, cli, tmp_path):
    done = cli("audit", paper(("<= x - 1", "<= x - 2"))[1], "--html", "out.html", "--no-cache")
    assert done.returncode == 1
    assert "FAILED repaired: The verdict is refuted" in done.stdout
    assert "The evidence failed for 1 claim" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--claim", "note/repared"], "did you mean note/repaired"),
        (["--html", "note.toml"], "would overwrite"),
    ],
)
def test_a_wrong_call_exits_2(paper, cli, arguments, cause):
    done = cli("audit", paper()[1], *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


STRICTER = (
    ('"repaired"\nrepair = "Allow equality."', '"holds"\nreading = "Below means at most."'),
    (EVIDENCE, 'evidence = ["repaired"]\nstricter = ["printed"]'),
)


def test_a_stricter_reading_is_run_and_is_not_held_against_the_claim(paper):
    (claim,) = audit(paper(*STRICTER)).to_json()["claims"]
    assert (claim["status"], claim["scope"]) == ("holds", "all-sizes")
    assert [[item["name"] for item in claim[key]] for key in ("evidence", "stricter")] == [
        ["repaired"],
        ["printed"],
    ]
    assert statuses(audit(paper(*STRICTER, ("< x - 1", "< x")))) == {"note/1": ("open", False)}


@pytest.mark.parametrize(
    ("evidence", "scope"),
    [
        (EVIDENCE, "all-sizes"),
        (EVIDENCE + '\nunproved = "The case of matrices."', "in-part"),
        (
            'evidence = ["printed", "check:programs-output-0-and-1"]\nreading = "r"\nstricter = ["repaired"]',
            "small-cases",
        ),
    ],
)
def test_only_a_proof_of_the_claim_itself_reaches_all_sizes(paper, evidence, scope):
    assert audit(paper((EVIDENCE, evidence))).rulings[0].scope == scope


def test_the_auditors_own_theorems_are_counted_apart(paper, cli):
    own = '\n[[claim]]\nid = "ours"\nown = true\ntitle = "t"\nstatus = "holds"\nevidence = ["repaired"]'
    paths = paper((EVIDENCE, EVIDENCE + own))
    found = audit(paths).to_json()
    assert [(part["claims"], part["counts"]["holds"]) for part in (*found["papers"], found["own"])] == [
        (["note/1"], 0),
        (["note/ours"], 1),
    ]
    printed = cli("audit", *paths).stdout
    assert "Claims: 1 repaired." in printed and "own theorems: 1 holds." in printed
    assert "1 proved for all sizes" in printed and "written by" not in printed
