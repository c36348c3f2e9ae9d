import gc
import json
import signal
import subprocess
import sys
import time
import zlib

import pytest
import regretproof
from regretproof.checking import cache, proving
from regretproof.checking.replay import recorded, replayed
from regretproof.checking.run import Checker, Options, load
from regretproof.logic import kernel
from regretproof.logic.terms import FALSE, REAL, Symbol, le, number
from regretproof.prover import search
from regretproof.refuter.search import Search

pytestmark = pytest.mark.usefixtures("short_refuter")

MIXED = """
theorem true:
    fix x: real
    assume x > 0
    have x + 1 > 1
    show 1 / (x + 1) < 1
theorem false:
    fix x: real
    show x * x >= x
theorem empty:
    fix x: real
    assume x > 1 and x < 0
    show x == 7
theorem missed:
    fix hard: real
    show hard * hard + 1 > 0
"""
VERDICTS = ["proved", "refuted", "vacuous", "open"]


def chain(steps):
    links = "".join(f"    <= x * x + {step}\n" for step in steps)
    return f"theorem chain:\n    fix x: real\n    calc x * x\n{links}"


def verdicts(report):
    return [theorem.verdict for theorem in report.theorems]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, prover_misses):
    prover_misses("hard")
    monkeypatch.setenv("REGRETPROOF_CACHE", str(tmp_path))
    return tmp_path / "proofs"


@pytest.fixture
def searches(monkeypatch, folder, short_refuter):
    """The claims that the prover or the refuter was asked about."""
    asked, prove, refute = [], search.prove, Search.refute
    monkeypatch.setattr(search, "prove", lambda c, claim, *a: asked.append(claim) or prove(c, claim, *a))
    monkeypatch.setattr(Search, "refute", lambda s, claim, t: asked.append(claim) or refute(s, claim, t))
    return asked


def rewrite(folder, change):
    for file in folder.iterdir():
        file.write_bytes(
            zlib.compress(json.dumps(change(json.loads(zlib.decompress(file.read_bytes())))).encode())
        )


def test_a_second_run_searches_for_nothing_and_says_the_same(checked, searches):
    first = checked(MIXED)
    assert verdicts(first) == VERDICTS and searches
    searches.clear()
    assert checked(MIXED).to_json() == first.to_json() and not searches


def test_an_edit_to_a_chain_searches_only_the_two_links_that_it_touches(checked, searches):
    assert checked(chain(range(1, 13))).ok
    searches.clear()
    assert checked(chain([*range(1, 6), 6.5, *range(7, 13)])).ok
    assert len(searches) == 4


def test_the_cache_does_not_change_a_report(checked, folder):
    text = MIXED + chain([1, 2, 3, 4, 2, 5, 6, 7, 8])
    plain = checked(text, cache=False).to_json()
    assert not folder.exists()
    assert checked(text).to_json() == plain == checked(text).to_json()


def test_a_weakened_hypothesis_is_not_covered_by_the_old_proof(checked):
    assert checked(MIXED)["true"].ok
    assert checked(MIXED.replace("assume x > 0", "assume x >= 0"))["true"].verdict == "refuted"


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:40], lambda b: b[:30] + b"x" + b[31:]])
def test_a_corrupt_cache_changes_nothing(checked, folder, damage):
    checked(MIXED)
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert verdicts(checked(MIXED)) == VERDICTS


FAILURE = [["plain", None], ["tuple", 0]]
WITNESS = {"verdict": "refuted", "witness": {"format": 1, "values": {"x": "2", "hard": "2"}}, "tested": ""}


@pytest.mark.parametrize("forged", [FAILURE, "no counterexample", WITNESS, [["rule", "axiom", 5]], [], 7])
@pytest.mark.parametrize("as_sealed", [False, True])
def test_a_forged_note_changes_nothing(checked, folder, forged, as_sealed):
    def forge(content):
        engine, evidence, sealed, seal = content
        notes = dict.fromkeys([*evidence, *sealed], forged)
        return [engine, {}, notes, seal] if as_sealed else [engine, notes, {}, seal]

    checked(MIXED)
    rewrite(folder, forge)
    assert verdicts(checked(MIXED)) == VERDICTS


def test_a_forged_undefined_point_does_not_hide_a_counterexample(checked, folder):
    text = "theorem t:\n fix x: real\n show 1 / x > 0\n"
    forged = {"verdict": "undefined", "witness": {"format": 1, "values": {"x": "0"}}, "tested": ""}
    checked(text)
    rewrite(folder, lambda old: [old[0], dict.fromkeys(old[1], forged), {}, ""])
    assert verdicts(checked(text)) == ["refuted"]


def test_an_emptied_key_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_state_path", lambda name: tmp_path)
    (tmp_path / "seal").touch()
    assert len(cache._key.__wrapped__()) == 32


def test_runs_at_once_and_runs_cut_short_leave_the_verdicts_as_they_are(tmp_path, folder):
    text = MIXED.partition("theorem missed")[0] + chain(range(1, 10))
    (tmp_path / "a.thm").write_text(text)
    command = [sys.executable, "-m", "regretproof", "check", "--json", "--jobs", "2", tmp_path / "a.thm"]

    def start():
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )  # fmt: skip

    interrupted, killed, *others = (start() for _ in range(4))
    while not any(folder.glob("[!.]*")) and others[0].poll() is None:
        time.sleep(0.005)
    interrupted.send_signal(signal.SIGINT)
    killed.kill()
    assert "Traceback" not in interrupted.communicate()[1] + killed.communicate()[1]
    reports = [json.loads(process.communicate()[0]) for process in others]
    assert reports[0] == reports[1] == regretproof.check(tmp_path / "a.thm").to_json()
    assert [each["verdict"] for each in reports[0]["theorems"]] == [*VERDICTS[:3], "proved"]


def test_a_stored_proof_that_assumes_its_goal_is_refused(checked, monkeypatch):
    def forged(outcome, _):
        return recorded([theorem and kernel.assume(theorem.claim) for theorem in outcome], lambda _: None)

    with monkeypatch.context() as patch:
        patch.setattr(proving, "recorded", forged)
        checked(MIXED)
    report = checked(MIXED)
    assert verdicts(report) == VERDICTS


def test_replay_runs_the_kernel():
    x = Symbol("x", REAL)()
    theorem = kernel.decide(le(x, x + 1), (), "linear")
    rows = json.loads(json.dumps(recorded([theorem, None], lambda _: None)))
    again, nothing = replayed(rows, None)
    assert again.claim is theorem.claim and again is not theorem and nothing is None
    with pytest.raises(kernel.KernelError):
        replayed(json.loads(json.dumps(rows).replace('"le"', '"eq"')), None)
    for claim in (FALSE, number(1)):
        with pytest.raises(ValueError, match="ends in theorems"):
            replayed(recorded([claim], lambda _: None), None)


@pytest.mark.parametrize(
    "rows", [[["plain", 1], ["term", "nil", 0]], [["plain", None], ["term", "bound", 0]]]
)
def test_replay_refuses_a_malformed_term(rows):
    with pytest.raises(ValueError, match="not a term"):
        replayed(rows, None)


def test_a_cache_that_cannot_be_made_is_done_without(checked, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REGRETPROOF_CACHE", str(tmp_path / "file"))
    assert verdicts(checked(MIXED)) == VERDICTS


def test_a_watch_passes_over_unchanged_theorems_and_moves_their_lines(searches):
    def report(text, passed):
        return Checker(load([text]), Options(cache=False, jobs=1)).report_again(passed)

    text = "theorem a:\n fix x: real\n assume x > 1\n assume x < 9\n show x > 0\nerratum b:\n show 1 > 2\n"
    user = "theorem c:\n use a(x=2)\n show 2 > 0\n"
    passed = {}
    report(text, passed)
    searches.clear()
    again = report("\n\n" + text.replace(" show", "\n show"), passed)
    assert not searches
    assert again.to_json() == report("\n\n" + text.replace(" show", "\n show"), {}).to_json()
    assert report(text + user, passed).ok
    assert report(text.replace("x > 1", "x > -1") + user, passed)["a"].verdict == "refuted"


def test_a_finished_check_keeps_none_of_its_proofs_in_memory(checked):
    def alive():
        gc.collect()
        return sum(isinstance(each, proving.Proofs) for each in gc.get_objects())

    before = alive()
    assert checked("theorem t:\n fix x: real\n assume x > 0\n show ln(2 * x) <= 2 * x - 1", cache=False)
    assert alive() <= before
