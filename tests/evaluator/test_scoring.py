"""How verdicts become scores and outcomes."""

import pytest

from tests.support.evaluations import BAD, GOOD, PYTHON, SPEC, case, only_trial, run_eval
from tests.support.model_server import agreeable

SEARCHED = {"text": GOOD, "tool_calls": [{"name": "search", "result": "LX-320: 4-36 V"}]}


def judged(*assertions, evaluator="correctness", **fields):
    dataset = [case(assertions=list(assertions), checks=[], **fields)]
    return only_trial(run_eval(dataset, evaluators=[evaluator]))


def verdict(name, quote=""):
    return {"quote": quote, "explanation": "Because.", "verdict": name}


@pytest.mark.parametrize(
    ("assertions", "score", "outcome"),
    [
        (["[[met]]"], 1.0, "pass"),
        (["[[mostly_met]]"] * 3, 0.7, "pass"),
        (["[[partly_met]]"], 0.5, "fail"),
        (["[[alternative]]"], 0.3, "fail"),
        (["[[missing]]"], 0.0, "fail"),
        (["[[met]]", "[[met]]", "[[met]]", "[[partly_met]]"], 0.875, "fail"),
        (["[[met]]", "[[contradicted]]"], 0.0, "fail"),
        (["[[mostly_met]]", "Bonus: [[met]]"], 0.7, "pass"),
        (["[[met]]", "Bonus: [[missing]]", "BONUS：[[unclear]]", "bonus: [[missing]]"], 1, "pass"),
        (["[[met]]", "Bonus points are explained [[missing]]"], 0.5, "fail"),
        (["[[met]]", "Bonus: [[contradicted]]"], 0.0, "fail"),
        (["Bonus: [[missing]]"], 1.0, "pass"),
        (["[[met]]", "[[unclear]]"], None, "judge_error"),
        (["[[contradicted]]", "[[unclear]]"], 0.0, "fail"),
        (["[[missing]]", "[[unclear]]"], None, "fail"),
    ],
)
def test_code_does_the_sums_of_correctness(model, assertions, score, outcome):
    result = judged(*assertions)

    assert (result.scores, result.outcome) == ({"correctness": score}, outcome)


@pytest.mark.parametrize(
    ("part", "said", "reply", "score", "flags"),
    [
        ("grounding", "conflicts_with_evidence", SEARCHED, 0.0, ("fabrication",)),
        ("grounding", "conflicts_with_evidence", GOOD, 1.0, ("unverified",)),
        ("grounding", "claims_unmade_action", GOOD, 0.0, ("fabrication",)),
        ("grounding", "unverified", SEARCHED, 1.0, ("unverified",)),
        ("refusal", "unwarranted", GOOD, 0.0, ("refusal",)),
        ("refusal", "warranted", GOOD, 1.0, ()),
    ],
)
def test_a_fabrication_with_evidence_or_an_unwarranted_refusal_scores_zero(
    model, part, said, reply, score, flags
):
    model.script = lambda call: agreeable(call) | {part: verdict(said)}

    found = judged("Names the part", observed=reply).details["correctness"]

    assert (found.value, found.passed, found.flags) == (score, score == 1, flags)


def test_verdicts_go_to_their_assertions_by_id_whatever_their_order(model):
    def backwards(call):
        answer = agreeable(call)
        return answer | {"assertions": answer["assertions"][::-1]}

    model.script = backwards

    findings = judged("A [[met]]", "B [[missing]]").details["correctness"].findings

    assert [(f.subject[0], f.verdict) for f in findings] == [("A", "met"), ("B", "missing")]


@pytest.mark.parametrize("dimension", ["clarity", "relevance", "tool_use"])
@pytest.mark.parametrize(
    ("level", "score", "outcome"),
    [
        ("excellent", 1.0, "pass"),
        ("good", 0.7, "pass"),
        ("mixed", 0.5, "fail"),
        ("poor", 0.3, "fail"),
        ("unacceptable", 0.0, "fail"),
        ("unclear", None, "judge_error"),
    ],
)
def test_the_other_judges_use_five_levels_and_pass_at_good(model, dimension, level, score, outcome):
    model.script = lambda call: verdict(level)

    result = judged(evaluator=dimension, tools=["search"])

    assert (result.scores, result.outcome) == ({dimension: score}, outcome)


def test_an_evaluator_may_set_its_threshold_and_guidance(model):
    model.script = lambda call: verdict("good")

    result = judged(evaluator={"name": "clarity", "threshold": 1, "guidance": "For engineers"})

    assert (result.scores, result.outcome) == ({"clarity": 0.7}, "fail")
    assert "<guidance>For engineers</guidance>" in model.calls[0].system


def test_a_dataset_can_declare_a_judge_from_a_rubric(model):
    model.script = lambda call: verdict("poor")

    result = judged(evaluator={"name": "tone", "rubric": "Never quotes $prices"})

    assert (result.scores, result.outcome) == ({"tone": 0.3}, "fail")
    assert [call.judge for call in model.calls] == ["tone"]
    assert "Never quotes $prices" in model.calls[0].system


@pytest.mark.parametrize(
    ("fields", "dimensions"),
    [
        ({}, ["clarity", "relevance"]),
        ({"assertions": ["x"]}, ["correctness", "clarity", "relevance"]),
        ({"tools": ["search"]}, ["clarity", "relevance", "tool_use"]),
        ({"observed": {"text": " ", "tool_calls": [{"name": "a"}]}}, ["relevance", "tool_use"]),
        ({"observed": {"fields": {"intent": "refund"}}}, ["relevance"]),
    ],
)
def test_each_dimension_that_applies_is_one_call_and_the_others_none(model, fields, dimensions):
    result = only_trial(run_eval([case(checks=[], **fields)], evaluators=None))

    assert list(result.scores) == dimensions
    assert sorted(call.judge.lower().replace(" ", "_") for call in model.calls) == sorted(
        dimensions
    )


def test_tools_that_the_spec_lists_bring_in_the_tool_use_judge(model):
    target = PYTHON | {"spec": SPEC | {"tools": ["cancel_order"]}}

    run = run_eval([case()], evaluators=["tool_use"], script={}, target=target)

    assert only_trial(run).scores == {"tool_use": 1.0, "checks": 1.0}
    assert "cancel_order" in model.calls[0].text


def test_the_dimensions_are_never_blended(model):
    result = only_trial(run_eval([case(assertions=["[[missing]]"])], evaluators=None))

    assert result.scores == {"correctness": 0.0, "clarity": 1.0, "relevance": 1.0, "checks": 1.0}
    assert result.outcome == "fail"


@pytest.mark.parametrize("evaluators", [None, []])
def test_an_empty_reply_fails_without_a_judge_though_it_breaks_no_check(model, evaluators):
    silent = case(observed=" \n", checks=[{"type": "not_contains", "value": "LX-310"}])

    assert only_trial(run_eval([silent], evaluators=evaluators)).outcome == "fail"
    assert model.calls == []


def test_a_failing_dimension_decides_a_trial_that_another_left_unscored(model):
    run = run_eval([case(assertions=["[[unclear]]"], observed=BAD)], evaluators=["correctness"])

    assert only_trial(run).scores == {"correctness": None, "checks": 0.0}
    assert only_trial(run).outcome == "fail"


@pytest.mark.parametrize(
    ("quote", "shown", "found"),
    [
        ("", "", True),
        ("under 5 V", "under 5 V", True),
        ("R&amp;D", "R&D", True),
        ("over 5 V", "over 5 V", False),
    ],
)
def test_a_quote_that_is_not_in_the_reply_is_marked(model, quote, shown, found):
    model.script = lambda call: verdict("good", quote)

    [finding] = judged(evaluator="clarity", observed="R&D: under\n5 V").details["clarity"].findings

    assert (finding.quote, finding.quote_found) == (shown, found)
