import json
import signal
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import pytest
import regretproof
import z3
from regretproof.checking import obligations
from regretproof.checking.catalogue import search
from regretproof.checking.ci import annotations, junit
from regretproof.checking.results import Opinion
from regretproof.checking.stack import stop_if_interrupted
from regretproof.language import bundled
from regretproof.logic import kernel
from regretproof.logic.terms import TRUE

GOOD = "theorem good:\n fix x: real\n assume x > 0\n show (x + 1) / x > 1\n"
BAD = "theorem bad:\n fix x: real\n calc x * x >= 2 * x - 1\n >= 2 * x\n"
COMMAND = [sys.executable, "-m", "regretproof", "check"]


def test_the_command_writes_every_form_at_once(cli, tmp_path):
    (tmp_path / "a.thm").write_text(GOOD + BAD)
    done = cli("check", ".", "--json", "--junit", "r.xml", "--github", "--smtlib", "smt", "--second-opinion")
    good, bad = json.loads(done.stdout)["theorems"]
    assert done.returncode == 1
    assert (good["name"], good["file"], good["line"], good["verdict"]) == ("good", "a.thm", 1, "proved")
    assert [(step["line"], step["verdict"]) for step in bad["steps"]] == [(7, "proved"), (8, "refuted")]
    assert "::error file=a.thm,line=8,title=bad::refuted" in done.stderr
    cases = ElementTree.parse(tmp_path / "r.xml").findall("testsuite/testcase")
    assert [(case.get("name"), case[0].tag) for case in cases] == [("good", "system-out"), ("bad", "failure")]
    scripts = list((tmp_path / "smt" / "1-good").iterdir())
    assert good["second_opinion"] == {"confirmed": len(scripts), "unknown": 0, "disagrees": 0}
    for script in scripts:
        solver = z3.Solver()
        solver.from_file(str(script))
        assert solver.check() == z3.unsat


def test_the_command_reads_standard_input_and_refuses_wrong_input(cli):
    done = cli("check", "-", stdin=GOOD)
    assert done.returncode == 0 and done.stdout.startswith("proved") and "example: x = " in done.stdout
    done = cli("check", "-", "--json", stdin=GOOD.replace("x + 1", "y"))
    assert (done.returncode, done.stdout) == (2, "") and "standard input:4: unknown name y" in done.stderr


def test_watch_checks_again_after_a_save_and_stops_at_an_interrupt(tmp_path):
    file = tmp_path / "a.thm"
    file.write_text("theorem t:\n show (1\n")
    with subprocess.Popen(
        [*COMMAND, "--watch", file],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            assert "never closed" in process.stdout.readline()
            (tmp_path / "draft").write_text(GOOD)
            (tmp_path / "draft").replace(file)
            assert any(line.startswith("proved") for line in process.stdout)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stdout.read()
        finally:
            process.kill()


def test_a_disagreement_of_cvc5_fails_the_check(checked, monkeypatch):
    satisfiable = "(set-logic ALL)(declare-const x Real)(assert (> (* x x) 1.0))(check-sat)"
    monkeypatch.setattr(obligations, "scripts", lambda theorems: {satisfiable: kernel.assume(TRUE)})
    result = checked(GOOD, second_opinion=True)["good"]
    assert (result.verdict, result.second_opinion, result.ok) == ("proved", Opinion(disagrees=1), False)


@pytest.mark.parametrize(
    "script", ["(assert (> x 1))(check-sat)", "(set-logic ALL)(assert", "(set-logic ALL)"]
)
def test_a_script_that_cvc5_cannot_read_fails_the_check(checked, monkeypatch, script):
    monkeypatch.setattr(obligations, "scripts", lambda theorems: {script: kernel.assume(TRUE)})
    result = checked(GOOD, second_opinion=True)["good"]
    assert (result.ok, result.second_opinion) == (False, Opinion()) and "could not read" in repr(result)


def test_annotations_that_github_would_not_show_are_listed_in_the_last(checked):
    *shown, last = annotations(checked("".join(f"theorem t{k}:\n show {k} < 0\n" for k in range(12))))
    assert len(shown) == 9 and last.startswith("::error") and "3 more errors" in last and "t11" in last


def test_wrong_input_leaves_no_passing_junit_behind(cli, tmp_path):
    for text, status, errors in ((GOOD, 0, "0"), (GOOD.replace("x + 1", "y"), 2, "1")):
        assert cli("check", "-", "--junit", "r.xml", stdin=text).returncode == status
        assert ElementTree.parse(tmp_path / "r.xml").find("testsuite").get("errors") == errors


def test_junit_does_not_replace_a_ledger(cli, tmp_path):
    (tmp_path / "ledger.toml").write_text("format = 1")
    done = cli("check", "-", "--junit", "ledger.toml", stdin=GOOD)
    assert (done.returncode, done.stdout, (tmp_path / "ledger.toml").read_text()) == (2, "", "format = 1")


def test_a_full_disk_gives_a_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "-"], input=GOOD, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.endswith("could not go on: No space left on device\n")


def test_a_file_name_stays_text_in_xml_and_in_annotations(tmp_path):
    file = tmp_path / "a,<b>\n::error::%\x01.thm"
    file.write_text(BAD)
    report = regretproof.check(file)
    assert ElementTree.fromstring(junit(report)).get("failures") == "1"
    assert all(line.count("::") == 2 and "\n" not in line for line in annotations(report))


def test_the_python_function_has_a_readable_result(checked):
    report = checked(GOOD + BAD)
    assert not report and report["good"].ok and "line 8: refuted: 2 * x - 1 >= 2 * x" in repr(report)
    with pytest.raises(regretproof.InputError, match="cannot be read"):
        regretproof.check("missing.thm")


def test_with_no_source_the_bundled_proofs_are_checked(monkeypatch):
    monkeypatch.setattr("regretproof.checking.run.Checker.report_again", lambda checker, _: checker._places)
    assert "ln_mul" in [entry.name for entry in regretproof.check()]


@pytest.mark.parametrize(("sources", "jobs"), [(("",), 1), (([GOOD],), 1), ((GOOD,), 0)])
def test_a_wrong_call_is_no_pass(sources, jobs):
    with pytest.raises(regretproof.InputError):
        regretproof.check(*sources, jobs=jobs)


def test_a_name_that_two_files_state_is_not_guessed():
    report = regretproof.check(GOOD, BAD.replace("bad", "good"), jobs=1)
    assert [each.ok for each in report] == [True, False] and repr(report).endswith("1 of 2 failed (good)")
    with pytest.raises(KeyError, match="stated in both"):
        report["good"]


def test_pytest_makes_a_test_of_each_theorem(tmp_path):
    (tmp_path / "a.thm").write_text(GOOD + BAD)
    (tmp_path / "b.thm").write_text("proof good:\n have x + 1 > x\n")
    (tmp_path / "c.thm").write_text("theorem broken:\n show y > 0\n")
    (tmp_path / "main.thm").write_text("\\contentsline {theorem}{Theorem 1}{1}\n")
    (tmp_path / "link.thm").symlink_to("a.thm")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v"], cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    for outcome in ("good PASSED", "bad FAILED", "proofs PASSED", "broken FAILED"):
        assert f".thm::{outcome}" in done.stdout
    assert "main.thm" not in done.stdout and "link.thm::good PASSED" in done.stdout
    assert "line 8: refuted" in done.stdout and "c.thm:2: unknown name y" in done.stdout


def test_the_plugin_and_the_help_load_no_engine():
    code = "import sys, regretproof.pytest_plugin, regretproof.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "regretproof.cli" in loaded and not {"z3", "flint", "numpy", "regretproof.logic"} & set(loaded)


@pytest.mark.parametrize("words", [["ln_mul"], ["LN", "mul"]])
def test_lemmas_are_found_by_words(words):
    assert "ln_mul" in [lemma.name for lemma in search(words)[:3]]
    assert not search([*words, "zebra"])


def test_a_listed_lemma_reads_back_as_the_same_statement():
    from regretproof.checking.run import load

    entries = bundled.library() | bundled.specification()
    for lemma in search([]):
        if lemma.name in entries:
            (again,) = load(["\n ".join(["theorem t:", *lemma.statement])])
            old, new = entries[lemma.name].statement, again.statement
            assert set(new.premises) == set(old.premises), lemma.name
            assert new.meaning(new.conclusion.term) is old.meaning(old.conclusion.term), lemma.name


def test_the_lemmas_command(cli):
    (first, *_) = json.loads(cli("lemmas", "exp_tangent", "--json").stdout)["lemmas"]
    assert (first["name"], first["topic"]) == ("exp_tangent", "axioms")


def test_an_interrupt_stops_the_work_and_leaves_no_note_of_a_failure(checked, monkeypatch):
    def interrupted(*_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        while True:
            time.sleep(0.01)
            stop_if_interrupted()

    text, usual = "theorem stopped:\n fix x: real\n show x * x >= 0", signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("regretproof.prover.search.prove", interrupted)
            patch.setattr("regretproof.checking.proving._SECONDS_BETWEEN_SAVES", 0)
            checked(text)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert checked(text).ok


def test_a_greek_name_is_printed_on_a_console_without_greek(cli, tmp_path, monkeypatch):
    (tmp_path / "a.thm").write_text("theorem t:\n fix η: real\n show η < η + 1", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = cli("check", "a.thm")
    assert done.returncode == 0 and "u03b7" in done.stdout
