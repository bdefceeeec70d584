import socket

import pytest

from tests.support.model_server import Say


def searches_and_quotes(call):
    if call.judge:
        return None
    if call.body["messages"][-1]["role"] == "tool":
        return Say(call.text.splitlines()[0])
    return Say(calls=[("search_help", {"query": call.text})])


@pytest.fixture
def langsmith(monkeypatch):
    """Where traces would go, with tracing switched on as it may be for production."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        monkeypatch.setenv("LANGSMITH_ENDPOINT", f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield listener


def test_each_model_of_the_matrix_runs_the_graph_untraced(openai, langsmith, run_example):
    openai.script = searches_and_quotes

    run = run_example("langgraph")

    with pytest.raises(BlockingIOError):
        langsmith.accept()
    asked = [call for call in openai.calls if not call.judge]
    assert {call.body["model"] for call in asked} == {"gpt-5-mini", "gpt-5-nano"}
    follow_up = next(call for call in asked if call.text == "And how long is the warranty?")
    roles = [message["role"] for message in follow_up.body["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]

    first = run.results[0]
    [search] = first.reply.tool_calls
    assert first.reply.text == "Returns are free within 30 days of delivery."
    assert "14 days" in search.result
    assert [source["id"] for source in first.reply.sources] == ["returns", "returns-2023"]
    assert first.reply.stage_ms.keys() == {"answer", "tools"}
    assert first.usage["agent"].input_tokens == 2000
    assert first.usage["agent"].cost > 0
