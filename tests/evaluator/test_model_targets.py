"""The `anthropic`, `openai` and `recorded` targets, and the matrix."""

import json

import pytest

from tests.support.evaluations import (
    BAD,
    CLAUDE,
    GOOD,
    HAIKU_CALL,
    SONNET_CALL,
    case,
    faults_of,
    only_trial,
    only_variant,
    outcomes,
    run_eval,
)
from tests.support.model_server import Refuse, Say

SEARCH = {"name": "search", "arguments": {"q": "24 V"}, "result": "LX-320: 4-36 V"}
WITH_A_SEARCH = case(tools=["search"], observed={"text": BAD, "tool_calls": [SEARCH]})


@pytest.fixture(params=["anthropic", "openai"])
def target(request, model):
    return CLAUDE if request.param == "anthropic" else openai(model)


def openai(model):
    return {"type": "openai", "model": "in-house", "base_url": f"{model.url}/v1"}


def in_turn(model, *answers):
    model.script = lambda call: answers[len(model.calls) - 1]


def test_a_call_that_production_made_gets_its_recorded_result(model, target):
    in_turn(model, Say("Looking.", [("search", {"q": "24 V"})]), Say(GOOD))

    result = only_trial(run_eval([WITH_A_SEARCH], target=target))

    assert "search" in json.dumps(model.calls[0].body["tools"])
    assert SEARCH["result"] not in json.dumps(model.calls[0].body)
    assert SEARCH["result"] in model.calls[1].text
    assert result.reply.text == f"Looking.\n\n{GOOD}"
    assert [call.model_dump() for call in result.reply.tool_calls] == [SEARCH]
    assert result.usage["agent"].calls == 2


def test_any_other_call_ends_the_reply_and_is_judged_as_made(model, target):
    in_turn(model, Say(calls=[("search", {"q": "12 V"})]))
    checks = [{"type": "tool_called", "name": "search", "arguments": {"q": "12 V"}}]

    result = only_trial(run_eval([WITH_A_SEARCH | {"checks": checks}], target=target))

    assert (result.outcome, len(model.calls)) == ("pass", 1)
    assert result.reply.tool_calls[0].result is None


def test_a_model_that_calls_a_tool_for_ever_is_stopped(model):
    model.script = lambda call: Say(calls=[("search", {"q": "24 V"})])

    assert outcomes(run_eval([WITH_A_SEARCH], target=CLAUDE)) == {"c1": "fail"}
    assert len(model.calls) == 25


def test_a_repeated_call_gets_its_recorded_results_in_order(model):
    polls = [{"name": "jobs.poll", "result": state} for state in ("pending", "done")]
    in_turn(model, *[Say(calls=[("jobs_poll", {})])] * 3, Say(GOOD))

    reply = only_trial(run_eval([case(observed={"tool_calls": polls})], target=CLAUDE)).reply

    assert [call.result for call in reply.tool_calls] == ["pending", "done", "done"]
    assert {call.name for call in reply.tool_calls} == {"jobs.poll"}


def test_thinking_is_handed_back_intact_with_a_tool_result(model):
    in_turn(model, Say(calls=[("search", {"q": "24 V"})]), Say(GOOD))

    run_eval([WITH_A_SEARCH], target=CLAUDE)

    _, said, answered = model.calls[1].body["messages"]
    assert said["content"][0] == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
    assert answered["content"][0]["tool_use_id"] == said["content"][1]["id"]


def test_the_cases_prompt_and_tools_are_used_unless_the_config_gives_its_own(model, target):
    logged = case(system="Old prompt", tools=["old_tool"], assertions=["secret"], goal="secret")

    run_eval([logged], target=target)
    run_eval([logged], out="new", target=target | {"system": "New prompt", "tools": ["new_tool"]})

    old, new = model.calls
    assert (old.system, new.system) == ("Old prompt", "New prompt")
    assert ["old_tool" in json.dumps(call.body) for call in (old, new)] == [True, False]
    assert "new_tool" in json.dumps(new.body["tools"])
    assert "secret" not in json.dumps(old.body)


def test_an_untidy_history_is_sent_with_every_call_answered_under_its_own_id(model):
    calls = [{"id": "same", "name": "search", "arguments": {}}]
    history = [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "same", "content": "found"},
        {"role": "note", "content": "Staff only"},
        {"role": "user", "content": " "},
    ]

    run_eval([case(input=history)], target=CLAUDE)

    messages = model.calls[0].body["messages"]
    results = [messages[n]["content"][0] for n in (2, 4)]
    assert [result["content"] for result in results] == ["(no result was logged)", "found"]
    assert [r["tool_use_id"] for r in results] == [messages[n]["content"][0]["id"] for n in (1, 3)]
    assert results[0]["tool_use_id"] != results[1]["tool_use_id"]
    assert messages[5:] == [{"role": "user", "content": "(empty message)"}]


def test_an_outage_that_outlasts_the_retries_is_undecided(model, target):
    model.script = lambda call: Refuse(529)

    run = run_eval([case()], target=target)

    assert (outcomes(run), len(model.calls)) == ({"c1": "provider_error"}, 7)
    assert (run.manifest.status, only_variant(run)["pass_rate"]) == ("inconclusive", None)


def test_a_request_that_the_provider_rejects_is_the_agents_error(model, target):
    model.script = lambda call: Refuse(400, "prompt is too long")

    result = only_trial(run_eval([case()], target=target))

    assert (result.outcome, len(model.calls)) == ("agent_error", 1)
    assert "prompt is too long" in result.error


def test_a_matrix_runs_each_cell_with_its_settings_and_prices_it_apart(model):
    model.script = lambda call: (
        None if call.judge else Say(BAD if "haiku" in call.body["model"] else GOOD)
    )
    matrix = {"model": ["claude-haiku-5-5", "claude-sonnet-5-6"], "effort": ["low", "high"]}

    run = run_eval([case()], evaluators=["clarity"], target=CLAUDE, matrix=matrix)

    sent = [call.body for call in model.calls if not call.judge]
    assert {(body["model"], body["output_config"]["effort"]) for body in sent} == {
        (name, effort) for name in matrix["model"] for effort in matrix["effort"]
    }
    variants = run.manifest.variants
    used = [variant["aggregates"]["usage"] for variant in variants]
    assert [variant["pass_rate"] for variant in variants] == [0, 0, 1, 1]
    assert [u["agent"]["cost"] for u in used] == pytest.approx([HAIKU_CALL] * 2 + [SONNET_CALL] * 2)
    assert [u["judges"]["cost"] for u in used] == pytest.approx([SONNET_CALL] * 4)
    assert [rule.passed for rule in run.manifest.gate] == [False, False, True, True]
    assert "<h2>Matrix</h2>" in (run.folder / "report.html").read_text()


def test_a_matrix_can_list_cells_across_providers_and_thinking_budgets(model):
    other = {"provider": "openai", "model": "in-house", "base_url": f"{model.url}/v1"}

    run_eval([case()], target=CLAUDE, matrix=[{"thinking_budget": 2000}, other], concurrency=1)

    first, second = model.calls
    assert first.body["thinking"] == {"type": "enabled", "budget_tokens": 2000}
    assert first.body["max_tokens"] > 2000
    assert (second.path, second.body["model"]) == ("/v1/chat/completions", "in-house")


def test_openais_own_service_needs_a_key():
    [fault] = faults_of([case()], target={"type": "openai", "model": "gpt-4o"})

    assert fault.startswith("OPENAI_API_KEY: is not set")


def test_recorded_replays_the_production_reply():
    run = run_eval([case("good"), case("bad", observed={"text": BAD})])

    assert outcomes(run) == {"good": "pass", "bad": "fail"}


def test_recorded_refuses_a_case_with_nothing_to_replay():
    [fault] = faults_of([case("a"), case("b", observed=None)])

    assert "case 'b': has no 'observed' reply" in fault
