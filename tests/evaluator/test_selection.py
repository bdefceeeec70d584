"""Limiting a run to some cases, and judging stored replies again."""

import pytest

from evaluator import InputError
from tests.support.evaluations import (
    agent_calls,
    case,
    cases,
    faults_of,
    only_variant,
    outcomes,
    resume,
    run_eval,
)

TAGGED = [
    case("a", traits=["spec_lookup"]),
    case("b", distractors=["numeric_trap"], split="hidden"),
    case("c", traits=["spec_lookup"], split="hidden"),
    case("d"),
]


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({"limit": 2}, "ab"),
        ({"split": "hidden"}, "bc"),
        ({"split": "visible"}, "ad"),
        ({"tags": ["spec_lookup"]}, "ac"),
        ({"tags": ["spec_lookup", "numeric_trap"]}, "abc"),
        ({"tags": ["spec_lookup"], "split": "hidden", "limit": 1}, "c"),
    ],
)
def test_a_run_takes_the_selected_cases_and_counts_the_rest(options, taken):
    run = run_eval(TAGGED, options=options)

    assert "".join(outcomes(run)) == taken
    assert sum(run.manifest.left_out.values()) == 4 - len(taken)


def test_a_filter_that_matches_no_case_is_refused():
    [fault] = faults_of(TAGGED, options={"tags": ["numeric_trap"], "split": "visible"})

    assert "no case is left to score" in fault


def test_a_mistyped_tag_gets_a_suggestion():
    [fault] = faults_of(TAGGED, options={"tags": ["numeric_trap", "spec_lookp"]})

    assert "Did you mean 'spec_lookup'?" in fault


def test_failed_in_takes_the_cases_that_failed_or_crashed_in_any_trial():
    run_eval(cases(4), script={"c2": "pf", "c4": "x"}, trials=2)

    again = run_eval(cases(4), out="again", script={}, options={"failed_in": "run"})

    assert outcomes(again) == {"c2": "pass", "c4": "pass"}


def test_stored_replies_are_judged_again_without_calling_the_agent():
    script = {"c1": "pf", "c2": "x"}
    run_eval(cases(2), script=script, trials=2, matrix={"k": [1, 2]})
    reversed_check = [{"type": "contains", "value": "LX-310"}]

    again = run_eval(
        cases(2, checks=reversed_check), out="again", script={}, options={"rejudge": "run"}
    )

    assert [r.outcome for r in again.results] == ["fail", "pass", "agent_error", "agent_error"] * 2
    assert [variant["name"] for variant in again.manifest.variants] == ["k=1", "k=2"]
    assert len(agent_calls()) == 8


def test_a_reply_is_not_reused_for_a_case_whose_input_changed(model):
    run_eval(cases(2), script={})
    edited = [case("c1"), case("c2", input="Something else"), case("c3")]

    again = run_eval(edited, out="again", evaluators=["clarity"], options={"rejudge": "run"})

    assert only_variant(again)["dimensions"]["clarity"] == {"mean": 1, "scored": 1, "attempted": 1}
    assert again.manifest.left_out == {"with no stored reply": 2}


def test_a_resumed_run_cannot_switch_to_another_runs_replies():
    for out in ("one", "two"):
        run_eval([case()], out=out)
    run_eval([case()], options={"rejudge": "one"})

    with pytest.raises(InputError, match="stored replies changed"):
        resume(rejudge="two")


def test_agent_replies_are_never_cached(model):
    setup = {"evaluators": ["clarity"], "script": {}, "options": {"cache": "cache"}}

    for out in ("one", "two"):
        run_eval([case()], out=out, **setup)

    assert (agent_calls(), len(model.calls)) == (["c1", "c1"], 1)
