from pathlib import Path

from tests.support.evaluations import BAD, GOOD, case, cases, run_eval, script_of
from tests.support.in_process import command


def two_runs(before, after, dataset=None):
    dataset = dataset or cases(len(before), traits=["limits"])
    run_eval(dataset, out="a", script=script_of(before))
    run_eval(dataset, out="b", script=script_of(after))


def test_worse_exits_1_and_says_where_the_loss_is():
    two_runs("pppppppp", "ffffffpp")

    shown = command("compare", "a", "b", expect=1).out

    assert shown.startswith("worse\n")
    assert "The largest loss is in limits, from 100% to 25%." in shown
    assert "Regressed: c1, c2, c3, c4, c5, c6" in shown
    assert command("compare", "b", "a").out.startswith("better\n")


def test_the_json_has_the_documented_fields():
    two_runs("ppff", "pfpp")

    found = command("compare", "a", "b", "--json").json

    expected = {
        "verdict": "no_clear_change",
        "delta": 0.25,
        "paired_cases": 4,
        "regressed": ["c2"],
        "improved": ["c3", "c4"],
    }
    assert {key: found[key] for key in expected} == expected
    assert found["interval"][0] < 0 < 0.25 < found["interval"][1]


def test_incomparable_exits_2_and_still_prints_its_result():
    run_eval([case()], out="a")
    run_eval([case()], out="b", script={})

    ran = command("compare", "a", "b", "--json", "--html", "changes.html", expect=2)

    assert (ran.json["verdict"], ran.json["delta"], ran.json["paired_cases"]) == (
        "incomparable", None, 0,
    )  # fmt: skip
    assert "The baseline is a fresh run of the current agent." in ran.err
    assert command("compare", "a", "b", expect=2).out.startswith("incomparable\n")


def test_a_folder_with_no_run_exits_2():
    assert "nowhere: holds no run" in command("compare", "nowhere", "b", expect=2).err


def test_the_worst_variant_decides_unless_one_is_named():
    run_eval(cases(8), out="a", script={})
    script = {"broken": script_of("f" * 8)}
    run_eval(cases(8), out="b", script=script, matrix={"version": ["fine", "broken"]})

    every = command("compare", "a", "b", "--json", expect=1).json
    one = command("compare", "a", "b", "--json", "--variant", "version=fine").json

    assert [each["verdict"] for each in every["variants"]] == ["worse", "no_clear_change"]
    assert (every["variant"], one["variant"]) == ("version=broken", "version=fine")


def test_the_page_shows_both_replies_of_a_flipped_case_but_not_of_a_hidden_one():
    two_runs("pp", "ff", [case("c1"), case("c2", split="hidden", input="secret-question")])

    command("compare", "a", "b", "--html", "changes.html")
    command("compare", "a", "b", "--html", "all.html", "--show-hidden")

    page = Path("changes.html").read_text()
    assert (page.count(GOOD), page.count(BAD), "secret-question" in page) == (1, 1, False)
    assert "secret-question" in Path("all.html").read_text()
