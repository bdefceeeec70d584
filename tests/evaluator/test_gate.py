import pytest

from evaluator.config import Gate
from evaluator.gate import apply_gate, status_of
from tests.support.evaluations import (
    agent_calls,
    case,
    cases,
    faults_of,
    marked,
    one_trial_each,
    run_eval,
    script_of,
)
from tests.support.model_server import Refuse


def status(results, baseline=None, **gate):
    return status_of(apply_gate(Gate(**gate), {"default": results}, baseline))


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("pppppppppf", "passed"),
        ("ppppppppff", "failed"),
        ("ppppppppfx", "failed"),
        ("ppppppppp?", "passed"),
        ("ppppppppf?", "inconclusive"),
        ("pppppppff?", "failed"),
        ("??????????", "inconclusive"),
    ],
)
def test_a_gate_is_decided_only_if_the_undecided_trials_cannot_change_it(marks, expected):
    assert status(one_trial_each(marks), pass_rate=0.9) == expected


def test_no_gate_means_that_every_trial_must_pass():
    assert status([marked("a", "ppp")]) == "passed"
    assert status([marked("a", "ppf")]) == "failed"


def test_a_rate_that_is_exactly_the_floor_passes_despite_rounding():
    assert status([marked(id, "pppppppfff") for id in "abc"], pass_rate=0.7) == "passed"


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["met", "partly_met"], "passed"),
        (["met", "alternative"], "failed"),
        (["met", "met", "met", "unclear"], "passed"),
        (["met", "unclear"], "inconclusive"),
        (["missing", "unclear"], "failed"),
    ],
)
def test_a_floor_holds_a_dimensions_mean_whatever_the_pass_rate(model, verdicts, expected):
    dataset = [case(f"c{n}", assertions=[f"[[{each}]]"]) for n, each in enumerate(verdicts)]

    run = run_eval(dataset, evaluators=["correctness"], gate={"floors": {"correctness": 0.75}})

    assert (run.manifest.status, len(run.manifest.gate)) == (expected, 1)


def test_an_agent_that_crashes_on_its_hard_cases_does_not_clear_a_floor():
    run = run_eval(cases(2), script={"c2": "x"}, gate={"floors": {"checks": 0.9}})

    assert run.manifest.status == "failed"


def test_a_floor_on_a_dimension_that_is_not_judged_is_refused():
    gate = {"floors": {"clarity": 0.5}}

    [fault] = faults_of([case()], evaluators=None, gate=gate, options={"checks_only": True})

    assert "is not judged under --checks-only" in fault


@pytest.mark.parametrize(
    ("marks", "max_drop", "expected"),
    [
        ("f" + "p" * 19, 0.05, "passed"),
        ("ff" + "p" * 18, 0.05, "failed"),
        ("f" * 5 + "p" * 15, 0.5, "passed"),
        ("f" * 6 + "p" * 14, 0.5, "failed"),
        ("f?" + "p" * 18, 0.05, "inconclusive"),
        ("?" + "p" * 19, 0.05, "passed"),
    ],
)
def test_against_a_baseline_the_gate_fails_on_worse_or_on_too_large_a_drop(
    marks, max_drop, expected
):
    before = run_eval(cases(20))

    results = apply_gate(
        Gate(baseline="run", max_drop=max_drop), {"default": one_trial_each(marks)}, before
    )

    assert status_of(results) == expected


def test_a_baseline_gate_applies_to_every_variant_and_is_shown_in_the_reports():
    run_eval(cases(8), out="base", script=script_of("fppppppp"))
    script = {"same": script_of("fppppppp"), "broken": script_of("ffffffff")}

    run = run_eval(
        cases(8), script=script, matrix={"version": list(script)}, gate={"baseline": "base"}
    )

    assert [(rule.passed, rule.finding) for rule in run.manifest.gate] == [
        (True, "no clear change, 0 points, on 8 of 8 cases"),
        (False, "worse, -87.5 points, on 8 of 8 cases"),
    ]
    assert "against the baseline: worse" in (run.folder / "summary.md").read_text()


def test_a_baseline_that_cannot_be_compared_is_refused_before_anything_is_called(model):
    run_eval(cases(2), out="recorded")
    run_eval([case("other")], out="unrelated", script={})
    model.script = lambda call: Refuse(401)
    run_eval([case("other")], out="stopped", script={}, evaluators=["clarity"])

    said = {"recorded": "incomparable", "unrelated": "shares no", "stopped": "has not finished"}
    for baseline, words in said.items():
        [fault] = faults_of(cases(2), script={}, gate={"baseline": baseline})
        assert words in fault
    assert agent_calls() == ["other", "other"]
