"""The pre-commit hook and the GitHub Action, with the installed command in the place of a new install."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
THEOREM = "theorem square:\n    fix x: real\n    show x * x >= {}\n"


def run(*command, cwd, **variables):
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)


def committed(folder):
    author = "-c", "user.name=test", "-c", "user.email=test@example.com"
    for command in (("init",), ("add", "."), (*author, "commit", "-m", "Add the files")):
        assert run("git", *command, cwd=folder).returncode == 0
    return run("git", "rev-parse", "HEAD", cwd=folder).stdout.strip()


def test_pre_commit_checks_the_whole_folder(tmp_path):
    hooks, paper = tmp_path / "hooks", tmp_path / "paper"
    for folder in (hooks, paper):
        folder.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    hook = {"id": "regretproof", "language": "system"}
    config = {"repos": [{"repo": str(hooks), "rev": committed(hooks), "hooks": [hook]}]}
    (paper / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    (paper / "square.thm").write_text(THEOREM.format(0))
    (paper / "letter.tex").write_text("Nothing to check.\n")
    committed(paper)
    command = sys.executable, "-m", "pre_commit", "run", "--files", "letter.tex"
    done = run(*command, cwd=paper, PRE_COMMIT_HOME=str(tmp_path / "home"))
    assert done.returncode == 0 and "Passed" in done.stdout, done.stdout
    (paper / "square.tex").write_text("%@ fix x: real\n\\[ x^2 \\ge x \\]\n")
    done = run(*command, cwd=paper, PRE_COMMIT_HOME=str(tmp_path / "home"))
    assert done.returncode == 1 and "square.tex:2: refuted" in done.stdout, done.stdout
    assert "In .thm files, 1 proved: all as expected\nIn LaTeX, 0 proved, 1 refuted" in done.stdout


def test_the_action_takes_paths_as_text_and_marks_the_failing_line(tmp_path):
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    (tmp_path / "regretproof").symlink_to(SCRIPTS.parent)
    (tmp_path / "-a $(b).thm").write_text(THEOREM.format("x"))
    inputs = {"PATHS": "-a $(b).thm\n\n", "JUNIT": "the proofs.xml", "SECOND_OPINION": "false"}
    done = run(
        "bash", "-ec", script, cwd=tmp_path, RUNNER_TEMP=str(tmp_path), GITHUB_ACTIONS="true", **inputs
    )
    assert done.returncode == 1 and "::error file=-a $(b).thm,line=3" in done.stdout
    assert "<failure" in (tmp_path / "the proofs.xml").read_text()


def test_the_command_gives_its_version(cli):
    assert cli("--version").stdout == f"regretproof {version('regretproof')}\n"
