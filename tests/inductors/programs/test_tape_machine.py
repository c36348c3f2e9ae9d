from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.inductors.programs import BoundedSolomonoff, TapeMachine, assemble

inputs = st.text("01", max_size=7)
programs = st.text("<>+^.,[]01", max_size=14).map(assemble)


@pytest.mark.parametrize(
    ("code", "x", "probability", "stop"),
    [
        ("", "1", Fraction(1, 2), "starved"),
        (".]", "1", 0, "halted"),
        ("^.^.]", "0", Fraction(2, 3), "halted"),
        (">^.]", "1", 1, "halted"),
        (",1^.<.", "", 1, "halted"),
        ("[[.].]+^.]", "", 1, "halted"),
        ("[.]", "1", 0, "time"),
        ("+[>+]", "", Fraction(1, 2), "space"),
        (".,", "", 0, "starved"),
    ],
)
def test_small_programs(code, x, probability, stop):
    run = TapeMachine().run(assemble(code), x)
    assert (run.probability, run.stop) == (probability, stop)


@given(inputs)
def test_parity_takes_21_bits(x):
    run = TapeMachine().run(assemble("[>^>].]"), x)
    assert (run.probability, run.bits_read, run.reads_no_further) == (x.count("1") % 2, 21, True)


@given(programs, programs, inputs)
def test_more_bits_only_add_output_and_only_to_a_starved_run(program, garbage, x):
    short, long = TapeMachine().run(program, x), TapeMachine().run(program + garbage, x)
    assert long.output.startswith(short.output)
    assert long == short or not short.reads_no_further


@given(programs, inputs)
def test_the_trace_spells_the_bits_that_were_read(program, x):
    run, text = TapeMachine().trace(program, x)
    assert assemble(text) == program[: run.bits_read]


@given(st.lists(st.tuples(inputs, st.integers(0, 1)), max_size=4))
def test_predictions_multiply_to_the_average_likelihood(examples):
    inductor = BoundedSolomonoff(TapeMachine(), 6)
    marginal = 1
    for x, label in examples:
        marginal *= inductor.predict(x)[label]
        inductor.update(x, label)
    likelihoods = [
        prod(abs(1 - label - TapeMachine().run(program, x).probability) for x, label in examples)
        for program in inductor.programs
    ]
    assert marginal * 64 == sum(likelihoods)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: TapeMachine().run("", "0" * 9), "needs 18 cells"),
        (lambda: TapeMachine().run("", "021"), "0s and 1s"),
        (lambda: TapeMachine().run("[.]", ""), "0s and 1s"),
        (lambda: TapeMachine(cells=0), "cells must be a whole number of at least 1"),
        (lambda: assemble("-"), "not an instruction"),
        (lambda: BoundedSolomonoff(TapeMachine(), 40), "from 0 to 20"),
        (lambda: BoundedSolomonoff(TapeMachine(), 3).update("0", -1), "from 0 to 1"),
    ],
)
def test_bad_calls_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
