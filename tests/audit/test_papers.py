"""The audit of the two bundled papers."""

import inspect
import json
import re
import textwrap
from pathlib import Path

import pytest
from regretproof.audit import experiments
from regretproof.audit.citations import Citations
from regretproof.audit.report import page
from regretproof.audit.run import audit
from regretproof.checking.run import Options
from regretproof.inductors.automata import network
from regretproof.inductors.programs import machine, network_interpreter, registers
from regretproof.inductors.reference import automata, majority, mixture, predictor
from regretproof.inductors.reference import network as networks
from regretproof.inductors.reference import solomonoff as programs
from regretproof.language import bundled

UNIVERSAL = ["10", "symmetries", "base-case", "too-few-states", "one-error"]
STATUSES = {
    **dict.fromkeys(["bushnaq/1.1", "bushnaq/1.2", "bushnaq/1.3", "bushnaq/2.1"], "repaired"),
    **dict.fromkeys(["bushnaq/invariance", "bushnaq/simulation-overhead", "bushnaq/garbage-bits"], "holds"),
    **dict.fromkeys(["macleod/4", "macleod/7", "macleod/occurrences", "macleod/distance"], "holds"),
    "bushnaq/complexity-rate": "open",
    "macleod/theorem-1": "false",
}


def test_every_claim_is_established():
    result = audit()
    assert [(e.source.name, e.finding.summary) for e in result.evidence if not e.finding.ok] == []
    statuses = {ruling.claim.id: ruling.status for ruling in result.rulings}
    assert {name: statuses[name] for name in STATUSES} == STATUSES
    assert sum(ruling.status.is_settled for ruling in result.theirs) >= 50
    assert all(ruling.claim.own == ruling.claim.id.startswith("beyond/") for ruling in result.rulings)
    scopes = {ruling.claim.id: ruling.scope for ruling in result.rulings}
    assert {scopes[f"macleod/{name}"] for name in UNIVERSAL} == {"all-sizes"}

    findings = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    for paper in result.to_json()["papers"]:
        row = [paper["author"], len(paper["claims"]), *paper["counts"].values()]
        assert f"| {' | '.join(map(str, row))} |" in findings

    cited = {item.source.name for item in result.evidence}
    remarks = {name for name, entry in bundled.specification().items() if "remarks" in entry.file.name}
    assert cited >= remarks | set(experiments.sources())

    html = page(result)
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(ids)
    assert not re.search(r"\\[a-z]{2,}", html), "a LaTeX command was left untypeset"
    assert str(bundled.SPEC) not in html
    assert not re.search(r'(?<!">)<code>(bushnaq|macleod|beyond)/', html), "a cross-reference names no claim"
    assert re.findall(r'href="https://([\w.]+)', html)[:2] == ["www.lesswrong.com", "arxiv.org"]
    assert html.count("written by a language model") == 2


def test_every_name_that_release_0_2_0_could_cite_still_opens():
    names = json.loads(Path(__file__).with_name("citable_in_format_1.json").read_text())
    citations, ledger = Citations([]), bundled.SPEC / "bushnaq.toml"
    assert {name: citations.resolve(name, ledger).refutes for name in names} == names


def test_a_check_that_a_theorem_replaced_gives_that_theorem(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(
        '[[claim]]\nid = "a"\ntitle = "a"\nstatus = "holds"\nevidence = ["check:functions-are-counted"]'
    )
    (ruling,) = audit([path], options=Options(jobs=1)).rulings
    assert (ruling.status, ruling.evidence[0].source.name) == ("holds", "bundled:macleod_2")


def plant(monkeypatch, owner, method, old, new):
    source = textwrap.dedent(inspect.getsource(getattr(owner, method)))
    assert old in source
    namespace = dict(vars(inspect.getmodule(owner)))
    exec(source.replace(old, new), namespace)
    monkeypatch.setattr(owner, method, namespace[method])


@pytest.mark.parametrize(
    ("claim", "owner", "method", "old", "new"),
    [
        ("bushnaq/telescoping", mixture.BayesMixture, "update", "evidence > 0", "evidence > 1/2"),
        ("bushnaq/1.2", programs.BoundedSolomonoff, "update", "label)", "1 - label)"),
        ("bushnaq/certain-programs", machine.TapeMachine, "trace", "register ^= tape[head]", "register &= 1"),
        ("bushnaq/per-datum-tolerance", networks.GridInductor, "update", "(x, label)", "(x, 1 - label)"),
        (
            "bushnaq/per-datum-tolerance",
            networks.PolynomialInductor,
            "update",
            "(x, label)",
            "(x, 1 - label)",
        ),
        ("macleod/definition-1", majority.WeightedMajority, "update", "symbol == label", "symbol != label"),
        ("macleod/pool-bound", predictor.Predictor, "update", "[label]", "[0]"),
        ("bushnaq/conjecture-1", network_interpreter.NetworkInterpreter, "tail", "[::-1]", ""),
        ("bushnaq/simulation-space", registers.RegisterMachine, "run", "len(x) + 1\n", "len(x) + 9\n"),
        ("macleod/10", automata.BruteForceMajority, "_learn", "(None, label)", "(None, 0)"),
        ("macleod/10", automata.PredictionClass, "update", "share / growth", "share"),
        ("beyond/network-counts-symbols", network.Network, "_reward_connections", "*= factor", "+= 1"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_planted_bug_fails_the_audit(monkeypatch, tmp_path, claim, owner, method, old, new):
    # The claim's runs of the inductors, without its proofs, which no such bug can affect.
    paper, _, name = claim.partition("/")
    ledger = (bundled.SPEC / f"{'macleod' if paper == 'beyond' else paper}.toml").read_text(encoding="utf-8")
    listed = re.search(rf'(?s)id = "({claim}|{name})".*?evidence = (\[.*?\])', ledger)[2]
    runs = re.findall(r'"(?:check|fuzz):[^"]+"', listed)
    path = tmp_path / "runs.toml"
    path.write_text(f'[[claim]]\nid = "a"\ntitle = "a"\nstatus = "holds"\nevidence = [{", ".join(runs)}]')
    plant(monkeypatch, owner, method, old, new)
    (ruling,) = audit([path], options=Options(jobs=1)).rulings
    assert (ruling.status, ruling.ok) == ("open", False)
