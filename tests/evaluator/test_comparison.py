import pytest

from evaluator import InputError, compare
from evaluator.comparison import compare_variants
from tests.support.evaluations import (
    NAMES_THE_PART,
    case,
    cases,
    marked,
    one_trial_each,
    run_eval,
    script_of,
)
from tests.support.model_server import Refuse


def compared(before, after):
    [comparison] = compare_variants({"default": before}, {"default": after})
    return comparison.to_json()


def test_fifteen_of_twenty_against_sixteen_lists_the_flip_and_claims_no_win():
    found = compared(one_trial_each("p" * 15 + "f" * 5), one_trial_each("p" * 16 + "f" * 4))

    assert (found["verdict"], found["delta"], found["paired_cases"]) == (
        "no_clear_change",
        0.05,
        20,
    )
    assert (found["regressed"], found["improved"]) == ([], ["c16"])
    assert found["interval"][0] < 0 < found["interval"][1]
    assert found["detectable"] == pytest.approx(0.4, abs=0.05)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "delta"),
    [
        ("pppppppp", "ffffffpp", "worse", -0.75),
        ("pppppppp", "xxxxxxpp", "worse", -0.75),
        ("ffffffpp", "pppppppp", "better", 0.75),
        ("pppppppp", "fffffppp", "no_clear_change", -0.625),
        ("ppp", "fff", "no_clear_change", -1),
        ("pf", "pf", "no_clear_change", 0),
        ("p?", "?p", "incomparable", None),
    ],
)
def test_the_verdict_comes_from_the_paired_cases(before, after, verdict, delta):
    found = compared(one_trial_each(before), one_trial_each(after))

    assert (found["verdict"], found["delta"]) == (verdict, delta)


def test_many_trials_of_few_cases_prove_no_more_than_one():
    before, after = ([marked(id, mark * 50) for id in "abc"] for mark in "pf")

    assert compared(before, after)["p_value"] == 0.25


def test_the_cases_of_one_group_flip_together():
    before, after = (one_trial_each(mark * 12, group="one conversation") for mark in "pf")

    found = compared(before, after)

    assert (found["verdict"], found["p_value"]) == ("no_clear_change", 1)


@pytest.mark.parametrize(
    ("edit", "is_paired"),
    [
        ({"input": "Another"}, False),
        ({"context": {"now": "later"}}, False),
        ({"assertions": ["New"]}, False),
        ({"checks": [NAMES_THE_PART] * 2}, False),
        ({"goal": "New", "traits": ["t"], "metadata": {"a": 1}, "split": "hidden"}, True),
    ],
)
def test_cases_pair_when_id_input_context_assertions_and_checks_are_the_same(edit, is_paired):
    before = [marked("same", "p"), marked("edited", "p"), marked("removed", "p")]

    found = compared(before, [marked("same", "p"), marked("edited", "f", **edit)])

    assert (found["paired_cases"], found["left_out"]) == ((2, 1) if is_paired else (1, 2))


def test_across_a_matrix_the_test_is_corrected_by_holms_method():
    baseline = {"default": one_trial_each("p" * 8)}
    six_lost, unchanged = one_trial_each("ffffffpp"), one_trial_each("p" * 8)

    [alone] = compare_variants(baseline, {"a": six_lost})
    together = compare_variants(baseline, {"a": six_lost, "b": unchanged})

    assert (alone.verdict, alone.p_value) == ("worse", 0.03125)
    assert (together[0].verdict, together[0].p_value) == ("no_clear_change", 0.0625)


def test_the_change_is_placed_by_dimension_trait_and_distractor(model):
    dataset = [case(f"c{n}", traits=["limits" if n <= 6 else "lookup"]) for n in range(1, 9)]
    dataset[0]["distractors"] = ["numeric_trap"]
    run_eval(dataset, out="a", evaluators=["clarity"], script={})
    run_eval(dataset, out="b", evaluators=["clarity"], script=script_of("ffffffpp"))

    [comparison] = compare("a", "b")

    assert {
        kind: [(row["name"], row["cases"], row["delta"]) for row in rows]
        for kind, rows in comparison.shifts.items()
    } == {
        "dimension": [("checks", 8, -0.75), ("clarity", 8, 0)],
        "trait": [("limits", 6, -1), ("lookup", 2, 0)],
        "distractor": [("numeric_trap", 1, -1)],
    }


@pytest.mark.parametrize(
    ("setup", "said"),
    [
        ({"cases": [case("other")]}, "share no decided case"),
        ({"judge": {"model": "claude-haiku-5-5"}}, "different judges"),
        ({"evaluators": [{"name": "clarity", "threshold": 1}]}, "different judges"),
        ({"options": {"checks_only": True}}, "different judges"),
        ({"script": None}, "recorded production replies"),
        ({"options": {"failed_in": "a"}}, "only the cases that failed"),
    ],
)
def test_runs_that_cannot_be_compared_fairly_are_incomparable_either_way(model, setup, said):
    usual = {"cases": cases(2), "evaluators": ["clarity"], "script": {"c1": "f"}}
    run_eval(out="a", **usual)
    run_eval(out="b", **usual | setup)

    for [comparison] in (compare("a", "b"), compare("b", "a")):
        assert (comparison.verdict, comparison.delta) == ("incomparable", None)
        assert said in comparison.reason


def test_a_run_that_has_not_finished_is_incomparable(model):
    run_eval([case()], out="a", evaluators=["clarity"], script={})
    model.script = lambda call: Refuse(401)
    run_eval([case()], out="b", evaluators=["clarity"], script={})

    assert "has not finished" in compare("a", "b")[0].reason


def test_judging_a_recorded_run_again_does_not_make_it_a_baseline():
    run_eval([case()], out="recorded")
    run_eval([case()], out="a", script={}, options={"rejudge": "recorded"})
    run_eval([case()], out="b", script={})

    assert compare("a", "b")[0].verdict == "incomparable"


@pytest.fixture
def matrices():
    script = {"broken": script_of("f" * 8)}
    run_eval(cases(8), out="a", script={}, matrix={"version": ["fine", "broken"]})
    run_eval(cases(8), out="b", script=script, matrix={"version": ["new", "fine", "broken"]})


def test_variants_are_compared_by_name_worst_first_and_a_new_one_is_named(matrices):
    assert [(each.variant, each.verdict) for each in compare("a", "b")] == [
        ("version=broken", "worse"),
        ("version=fine", "no_clear_change"),
        ("version=new", "incomparable"),
    ]


def test_one_variant_can_be_chosen(matrices):
    [comparison] = compare("a", "b", "version=fine")

    assert (comparison.variant, comparison.verdict) == ("version=fine", "no_clear_change")
    with pytest.raises(InputError, match="Did you mean 'version=fine'"):
        compare("a", "b", "version=fin")
