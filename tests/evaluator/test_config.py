from pathlib import Path

import pytest

from evaluator import InputError, evaluate
from evaluator.config import Config, read_yaml
from tests.support.evaluations import (
    CLAUDE,
    PYTHON,
    SPEC,
    agent_calls,
    case,
    faults_of,
    write_eval,
)

DOCUMENTED = """
format: casewright/1
dataset: dataset.json
target:
  type: python
  call: adapter.py:invoke
  timeout_s: 120
  spec:
    production_module: shop.agent
    production_factory: build_agent
    divergences:
      - what: Orders come from a fixture
        reason: Runs must not touch real orders
        affects: Answers about live stock
judge: {model: claude-sonnet-5-6}
trials: 3
concurrency: 64
matrix: {model: [claude-haiku-5-5, claude-sonnet-5-6], effort: [low, high]}
aggregators: [{type: per_class, field: intent}, {type: confusion_pairs, field: intent}]
gate: {pass_rate: 0.9}
"""


def config(**settings):
    return Config.model_validate({"dataset": "d", "target": {"type": "recorded"}, **settings})


def test_a_matrix_has_a_variant_for_every_combination():
    Path("eval.yaml").write_text(DOCUMENTED)

    variants = Config.model_validate(read_yaml(Path("eval.yaml"))).variants

    assert [variant.name for variant in variants] == [
        "model=claude-haiku-5-5,effort=low",
        "model=claude-haiku-5-5,effort=high",
        "model=claude-sonnet-5-6,effort=low",
        "model=claude-sonnet-5-6,effort=high",
    ]
    assert variants[1].params == {"model": "claude-haiku-5-5", "effort": "high"}


def test_the_defaults_are_one_trial_sixteen_calls_and_a_perfect_pass_rate():
    plain = config()

    assert (plain.trials, plain.concurrency, plain.gate.pass_rate) == (1, 16, 1.0)
    assert [variant.name for variant in plain.variants] == ["default"]


def test_only_the_gates_given_keys_apply():
    assert config(gate={"floors": {"clarity": 0.5}}).gate.pass_rate is None
    assert config(gate={"baseline": "b"}).gate.pass_rate is None
    assert config(gate={"baseline": "b"}).gate.max_drop == 0.05


def test_the_faults_of_the_config_its_target_and_the_dataset_come_together(model):
    found = faults_of(
        [case(traitz=[])],
        evaluators=None,
        script={},
        target=PYTHON | {"call": "adaptor.py:invoke"},
        trails=3,
        concurrency=0,
        gate={"passrate": 0.9},
    )

    assert sorted(fault.split(": ")[1] for fault in found) == [
        "cases[0] (id 'c1').traitz",
        "concurrency",
        "gate.passrate",
        "target.call",
        "trails",
    ]
    assert "eval.yaml: trails: unknown key. Did you mean 'trials'?" in found
    assert "eval.yaml: gate.passrate: unknown key. Did you mean 'pass_rate'?" in found
    assert (agent_calls(), model.calls, Path("run").exists()) == ([], [], False)


def test_the_faults_of_everything_that_a_config_names_come_together():
    found = faults_of(
        [case()],
        target=PYTHON,
        scorers=["scorers.py:brevity"],
        reporters=["reporters.py:write"],
        aggregators=[{"type": "per_class", "field": "intent"}],
        gate={"baseline": "nowhere"},
    )

    said = ["adapter.py does not", "holds no run", "reporters.py is not", "'intent'", "scorers.py"]
    assert len(found) == len(said)
    assert all(words in fault for words, fault in zip(said, found, strict=True))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"target": {"type": "python", "call": "a.py:f"}}, "target.spec: is missing"),
        ({"target": {"type": "http", "url": "http://127.0.0.1"}}, "target.spec: is missing"),
        (
            {"target": PYTHON | {"spec": {"production_module": "m", "production_factory": "f"}}},
            "target.spec.divergences: is missing",
        ),
        (
            {"target": PYTHON | {"spec": SPEC | {"divergences": [{"what": "A fixture"}]}}},
            "target.spec.divergences[0].reason: is missing",
        ),
        ({"target": {"type": "pyhton"}}, "Did you mean 'python'?"),
        ({"target": PYTHON | {"call": "adapter.py"}}, "names no function"),
        ({"target": {"type": "http", "url": "shop/chat", "spec": SPEC}}, "not a web address"),
        ({"target": CLAUDE, "matrix": {"modle": ["a"]}}, "Did you mean 'model'?"),
        ({"matrix": {"a": []}}, "a parameter has no values"),
        ({"matrix": {"a": [1, 1]}}, "the same cell twice"),
        ({"matrix": {key: list(range(10)) for key in "abcdefghij"}}, "over 200 cells"),
        ({"gate": {"pass_rate": 90}}, "gate.pass_rate: should be less than or equal to 1"),
        ({"gate": {"max_drop": 0.1}}, "nothing to drop from"),
        ({"gate": {"floors": {"check": 0.5}}}, "Did you mean 'checks'?"),
        ({"judge": {"provider": "openai"}}, "names no model"),
        ({"judge": {"provider": "openai", "model": "m", "batch": True}}, "needs the anthropic"),
        ({"dataset": "missing.json"}, "missing.json: cannot be read"),
        ({"dataset": "a\x00b"}, "cannot be read"),
    ],
)
def test_a_bad_setting_is_refused_with_its_place_and_a_next_step(settings, said):
    [fault] = faults_of([case()], **settings)

    assert said in fault


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("dataset: d\n\ttrials: 3", "eval.yaml:2: is not valid YAML"),
        ("trials: 1\ntrials: 2", "eval.yaml:2: is not valid YAML"),
        ("a: &a [*a, *a]", "is not valid YAML"),
        ("a: !!bool maybe", "is not valid YAML"),
        ("a: !!python/name:os.getcwd", "is not valid YAML"),
        ("", "is not a config"),
    ],
)
def test_a_file_that_is_not_a_config_is_refused(text, said):
    Path("eval.yaml").write_text(text)

    with pytest.raises(InputError, match=said):
        evaluate("eval.yaml", "run")


def test_paths_are_read_from_the_configs_folder(tmp_path, monkeypatch):
    write_eval([case()], script={})
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")

    assert evaluate("../eval.yaml", "run").manifest.status == "passed"
    assert (tmp_path / "calls.log").read_text() == "c1\n"


def test_a_full_run_without_a_key_names_the_variable_and_calls_nothing():
    [fault] = faults_of([case()], evaluators=None, script={})

    assert fault.startswith("ANTHROPIC_API_KEY: is not set")
    assert "--checks-only" in fault
    assert agent_calls() == []


def test_a_key_is_needed_for_a_judge_that_only_the_reply_can_bring_in():
    [fault] = faults_of([case(observed={"tool_calls": [{"name": "a"}]})], evaluators=["tool_use"])

    assert fault.startswith("ANTHROPIC_API_KEY: is not set")


def test_a_key_that_cannot_go_in_a_header_is_refused(model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "“sk-pasted-with-quotes”")

    [fault] = faults_of([case()], target=CLAUDE)

    assert fault.startswith("ANTHROPIC_API_KEY: holds a character")


def test_no_break_spaces_from_a_web_page_read_as_spaces():
    Path("eval.yaml").write_text(
        "target:\n\xa0\xa0type:\xa0recorded\nname: a\xa0b", encoding="utf-8"
    )

    assert read_yaml(Path("eval.yaml")) == {"target": {"type": "recorded"}, "name": "a\xa0b"}


def test_an_empty_type_is_reported_as_missing():
    assert faults_of([case()], target={"type": None}) == [
        "eval.yaml: target: has no type. Add the key 'type'."
    ]
