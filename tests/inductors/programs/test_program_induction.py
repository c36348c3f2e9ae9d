from itertools import pairwise
from math import log2
from operator import le
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.inductors.programs import (
    BoundedSolomonoff,
    Census,
    ProgramMixture,
    TapeMachine,
    assemble,
    induce,
    losses,
    pseudocode,
    source,
    unbounded_predictions,
)

examples = st.lists(
    st.tuples(st.text("01", max_size=3), st.sampled_from([0, 1, None])), min_size=1, max_size=6
)


def parity_examples(count):
    random = Random(1)
    inputs = ["".join(random.choices("01", k=random.randint(1, 6))) for _ in range(count)]
    return [(x, x.count("1") % 2) for x in inputs]


@settings(max_examples=20)
@given(examples, st.integers(0, 9), st.integers(0, 70))
def test_both_fast_forms_predict_as_the_reference_does(examples, bits, steps):
    machine = TapeMachine(steps, 6)
    reference, online = BoundedSolomonoff(machine, bits), ProgramMixture(machine, bits)
    run, loss = induce(examples, bits, machine), 0
    for (x, label), prediction, total in zip(examples, run.predictions, run.losses, strict=True):
        expected = reference.predict(x)
        assert online.predict(x) == expected
        if label is not None:
            loss -= log2(expected[label])
            reference.update(x, label)
        online.update(x, label)
        assert (prediction, total) == pytest.approx((expected[1], loss), abs=1e-12)


@given(examples)
def test_the_loss_is_within_the_comparators_bound_at_every_row(examples):
    run = induce(examples, 18)
    behaviour, own_loss = run.comparator.behaviour, 0
    for (x, label), loss, stated in zip(examples, run.losses, run.comparator_losses, strict=True):
        if label is not None:
            own_loss -= log2(abs(1 - label - run.census.machine.run(behaviour.program, x).probability))
        assert stated == pytest.approx(own_loss)
        assert loss <= behaviour.complexity + own_loss


@pytest.mark.parametrize("block_cells", [500, 2**19])
def test_a_behaviour_far_behind_can_take_the_lead_again(monkeypatch, block_cells):
    # Those that give 1/3 fall 1,200 bits behind those that give 2/3, and then overtake all.
    rows = [("0", 1)] * 1200 + [("1", None)] + [("0", 0)] * 2400
    monkeypatch.setattr(losses, "BLOCK_CELLS", block_cells)
    run = induce(rows, 15)
    programs = [run.census.behaviour(index).program for index in range(len(run.census.counts))]
    chances = [TapeMachine().run(program, "0").probability for program in programs]
    totals = [
        15 - log2(count) - 1200 * log2(p) - 2400 * log2(1 - p)
        for count, p in zip(run.census.counts, chances, strict=True)
        if 0 < p < 1
    ]
    least = min(totals)
    assert run.losses[-1] == pytest.approx(least - log2(sum(2 ** (least - t) for t in totals)), abs=1e-10)
    assert run.predictions[-1] == pytest.approx(1 / 3)
    assert all(map(le, run.losses, (run.comparator.behaviour.complexity + x for x in run.comparator_losses)))


def test_parity_is_found_and_predicts_far_longer_inputs():
    longer = ["1101001110" * 7 + tail for tail in ("0", "1", "11", "01")]
    run = induce(parity_examples(40) + [(x, None) for x in longer])
    assert run.likeliest[0].behaviour.program == assemble("[>^>].]")
    assert run.predictions[-4:] == pytest.approx([x.count("1") % 2 for x in longer], abs=0.02)


def test_a_label_that_a_float_would_call_impossible_has_a_finite_loss():
    run = induce([("0", 0)] * 3000 + [("0", 1)], 6)
    # Only the 52 programs that print nothing are left.
    assert run.losses[-1] == pytest.approx(3001 + log2(64 / 52))


@pytest.mark.parametrize(
    "call", [induce, unbounded_predictions, lambda rows: ProgramMixture(TapeMachine(), 3).update(*rows[0])]
)
def test_a_bad_label_is_refused(call):
    with pytest.raises(InputError, match="must be 0, 1 or None"):
        call([("0", -1)])


@settings(max_examples=25)
@given(
    examples,
    st.integers(0, 19),
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=3, max_size=3),
)
def test_unbounded_intervals_nest_and_hold_for_all_wider_limits(examples, bits, widenings):
    machines = [TapeMachine(0, 6)]
    for steps, cells in widenings:
        machines.append(TapeMachine(machines[-1].steps + steps, machines[-1].cells + cells))
    levels = [unbounded_predictions(examples, bits, machine) for machine in machines]
    levels.append([(p, p) for p in induce(examples, bits, TapeMachine(500, 80)).predictions])
    for wide, narrow in pairwise(levels):
        for (low, high), (inner_low, inner_high) in zip(wide, narrow, strict=True):
            assert low - 1e-12 <= inner_low <= inner_high <= high + 1e-12


def test_unbounded_intervals_close_in_on_parity():
    rows = [*parity_examples(30), ("1101001", None)]
    intervals = [unbounded_predictions(rows, 21, TapeMachine(steps, steps))[-1] for steps in (16, 32, 128)]
    widths = [high - low for low, high in intervals]
    assert widths[0] > 0.5 > widths[1] > widths[2]
    assert widths[2] < 1e-12


def test_silent_endless_loops_are_settled():
    # Such as [] and [>+], which would leave the whole of [0, 1] open.
    census = Census(["", "1"], 21, TapeMachine(200, 60), unbounded=True)
    assert "…" not in census.outputs
    assert any(output.endswith("…") for output in census.outputs)


def test_programs_read_as_code():
    assert source(TapeMachine(), assemble("[,1,0]^.]"), ["1"]) == "[,1,0]^.]"
    assert pseudocode(",1[[]>,0]1.]").splitlines() == [
        "cell = 1",
        "while cell:",
        "    while cell:",
        "        pass",
        "    move right",
        "    cell = next program bit  # first 0",
        "# data bits 1",
        "print register",
        "halt",
    ]
