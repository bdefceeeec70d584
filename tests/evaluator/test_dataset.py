import hashlib
import json
from pathlib import Path

import pytest

from evaluator import InputError, load_dataset
from evaluator.dataset import parse_dataset
from tests.support.evaluations import case, faults_of


def read(*cases, **header):
    return parse_dataset(json.dumps({"cases": cases, **header}), "d.json")


def faults(text):
    with pytest.raises(InputError) as refused:
        parse_dataset(text if isinstance(text, str) else json.dumps(text), "d.json")
    return [str(fault) for fault in refused.value.faults]


def test_a_hand_written_case_gets_the_defaults():
    dataset = read({"id": "a", "input": "Hi", "assertions": ["Greets"]})

    [only] = dataset.cases
    assert only.input == [{"role": "user", "content": "Hi"}]
    assert (only.split, only.origin, only.cluster) == ("visible", "manual", "a")
    assert [(judge.name, judge.threshold) for judge in dataset.evaluators] == [
        ("correctness", 0.7),
        ("clarity", 0.7),
        ("relevance", 0.7),
        ("tool_use", 0.7),
    ]


def test_the_digest_is_the_sha_256_of_the_canonical_json():
    canonical = (
        '{"cases":[{"assertions":["问好"],"id":"a","input":[{"content":"Hi","role":"user"}]}],'
        '"evaluators":["clarity"]}'
    )

    dataset = read({"id": "a", "input": "Hi", "assertions": ["问好"]}, evaluators=["clarity"])

    assert dataset.digest == f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"


def test_defaults_that_are_spelt_out_and_the_name_and_version_leave_the_digest_alone():
    spelt_out = case(group="c1", split="visible", origin="manual", traits=[], goal="", context={})
    judges = ["correctness", {"name": "clarity", "threshold": 0.7}, "relevance", "tool_use"]

    assert read(spelt_out, evaluators=judges, name="n", version=3).digest == read(case()).digest


@pytest.mark.parametrize(
    "change",
    [{"goal": "g"}, {"split": "hidden"}, {"group": "g"}, {"observed": "x"}, {"metadata": {"a": 1}}],
)
def test_any_change_to_a_case_changes_the_digest(change):
    assert read(case(**change)).digest != read(case()).digest


def test_a_file_edited_after_it_was_published_is_refused():
    published = read(case()).to_bytes().decode()

    [fault] = faults(published.replace("Which", "What"))

    assert fault.startswith("d.json: digest: does not match the cases")


def test_chinese_and_emoji_are_written_unescaped():
    assert "稳压器 🙂" in read(case(goal="稳压器 🙂")).to_bytes().decode()


def test_half_an_emoji_and_a_nul_are_replaced():
    assert read(case(goal="a\ud83db\x00")).cases[0].goal == "a\ufffdb\ufffd"


def test_a_file_with_a_byte_order_mark_is_read():
    Path("d.json").write_text(json.dumps({"cases": [case("a")]}), encoding="utf-8-sig")

    assert load_dataset("d.json").cases[0].id == "a"


def test_tool_calls_and_tools_in_openais_shape_are_read():
    call = {"id": "t1", "function": {"name": "search", "arguments": '{"q": "24 V"}'}}
    history = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "LX-320"},
    ]

    [only] = read(case(input=history, tools=[{"function": {"name": "search"}}, "order"])).cases

    assert only.input[0]["tool_calls"] == [
        {"id": "t1", "name": "search", "arguments": {"q": "24 V"}}
    ]
    assert only.input[1]["tool_call_id"] == "t1"
    assert only.tools == [{"name": "search"}, {"name": "order"}]


def test_every_fault_is_listed_in_one_pass_with_its_place():
    found = faults(
        {
            "evaluators": ["clarty"],
            "cases": [
                case("a", asertions=["x"]),
                case("b", checks=[{"type": "contain", "value": "x"}]),
                case("c", checks=[{"type": "regex_match", "pattern": "("}]),
                case("d", input=[{"role": "assistant", "content": "Hi"}]),
                case("a", split="secret"),
                {"input": "Hi"},
            ],
        }
    )

    assert [fault.split(": ")[1] for fault in found] == [
        "evaluators[0]",
        "cases[0] (id 'a').asertions",
        "cases[1] (id 'b').checks[0]",
        "cases[2] (id 'c').checks[0].pattern",
        "cases[3] (id 'd').input",
        "cases[4] (id 'a').split",
        "cases[5].id",
        "cases",
    ]
    assert "Did you mean 'clarity'?" in found[0]
    assert "Did you mean 'assertions'?" in found[1]
    assert "Did you mean 'contains'?" in found[2]
    assert "the id 'a' is used twice" in found[7]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"cases": [\n  {"id": }]}', "d.json:2:10: is not valid JSON"),
        ("[]", "is not a dataset"),
        ('{"cases": []}', "should not be empty"),
        ({"format": "casewright/2", "cases": [case()]}, "format: should be 'casewright/1'"),
        ({"cases": [case(assertions=[" "])]}, "is blank"),
        ({"cases": [case(checks=[{"type": "regex_match", "pattern": f"a{{{10**20}}}"}])]}, "regul"),
        ({"cases": [case()], "evaluators": [{"name": "clarity", "rubric": "r"}]}, "is built in"),
        ({"cases": [case()], "evaluators": ["clarity", "clarity"]}, "used twice"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(text, said):
    [fault] = faults(text)

    assert said in fault


@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_nesting_is_refused_naming_the_limit(depth):
    text = json.dumps({"cases": [case(context={"a": "NESTED"})]})

    [fault] = faults(text.replace('"NESTED"', "[" * depth + "]" * depth))

    assert "limit of 100 levels" in fault


def test_a_case_with_nothing_to_score_is_refused():
    [fault] = faults_of([case("a"), case("b", checks=[])])

    assert fault.startswith("dataset.json: case 'b': has nothing to score")
