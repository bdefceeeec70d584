import pytest

from tests.ingest.reading.helpers import (
    assistant,
    chat,
    conversations,
    faults,
    only,
    read,
    transcript,
    user,
)
from tests.ingest.reading.samples import LOOKUP, LOOKUPS, TOOL, completion, output_text, response


@pytest.mark.parametrize("name", LOOKUPS)
def test_each_source_is_detected_and_gives_the_same_transcript(name):
    (found,) = read(LOOKUPS[name])
    assert (found.format, transcript(found.conversation)) == (name, LOOKUP)
    _, calling, result, _ = found.conversation["messages"]
    assert result["tool_call_id"] == calling["tool_calls"][0]["id"]
    assert found.conversation["tools"] == ([] if name in ("open-webui", "dify") else [TOOL])


@pytest.mark.parametrize("name", LOOKUPS)
def test_naming_the_format_or_reversing_the_records_changes_nothing(name):
    assert only(read(LOOKUPS[name][::-1], format=name)) == only(read(LOOKUPS[name]))


def test_the_wrong_format_is_refused_with_the_right_one():
    assert faults(read(LOOKUPS["sharegpt"], format="dify")) == [
        "log:1: looks like sharegpt, and not dify. Leave out --format."
    ]


def test_interleaved_calls_fold_although_the_system_prompt_changes():
    def call(minute, *texts):
        *sent, reply = chat(*texts)["messages"]
        return completion([{"role": "system", "content": f"It is 9:{minute}"}, *sent], reply)

    log = [call(10, "a", "b"), call(11, "x", "y"), call(12, "a", "b", "a", "b")]
    assert [transcript(it) for it in conversations(read(log))] == [
        ["system: It is 9:12", "user: a", "assistant: b", "user: a", "assistant: b"],
        ["system: It is 9:11", "user: x", "assistant: y"],
    ]


def test_a_folded_call_keeps_its_feedback_on_its_own_reply():
    first = completion([user("a")], assistant("b"), feedback="down")
    second = completion(chat("a", "b", "c")["messages"], assistant("d"))
    assert only(read([first, second]))["feedback"] == [{"rating": "down", "message": 1}]


def test_calls_of_different_sessions_are_not_folded_together():
    short = completion([user("a")], assistant("b"), session_id="s1")
    long = completion(chat("a", "b", "c")["messages"], assistant("d"), session_id="s2")
    assert [it["id"] for it in conversations(read([short, long]))] == ["s1", "s2"]


def test_whole_rows_are_not_folded():
    assert len(conversations(read([chat("a", "b"), chat("a", "b", "c", "d")]))) == 2


def test_our_own_record_keeps_fields_that_a_call_would_also_have_as_metadata():
    conversation = only(read(chat("a", "b", system="eu-1", response="200", feedback="up")))
    assert conversation["metadata"] == {"system": "eu-1", "response": "200"}


def test_a_callers_address_and_headers_are_not_kept():
    call = completion(
        [user("a")], assistant("b"), client_ip="192.0.2.7", headers={"key": "k"}, app="shop"
    )
    assert only(read([call]))["metadata"] == {"app": "shop"}


def test_a_reply_without_its_request_is_refused():
    (fault,) = faults(read([completion([], assistant("b"))["response"]]))
    assert "without its request" in fault


def test_only_the_text_beside_tool_results_is_the_users():
    results = [
        {"type": "tool_result", "tool_use_id": "1", "content": "Out of stock", "is_error": True},
        {"type": "text", "text": "Hurry"},
    ]
    calls = [{"type": "tool_use", "id": "1", "name": "order", "input": {}}]
    conversation = only(
        read({"system": "Sell.", "messages": [user("a"), assistant(calls), user(results)]})
    )
    assert transcript(conversation) == [
        "system: Sell.",
        "user: a",
        "order({})",
        "tool: Out of stock",
        "user: Hurry",
    ]
    assert conversation["messages"][3]["is_error"]


def test_a_retried_response_is_a_branch_of_its_own():
    log = [
        response("r1", "a", [output_text("b")]),
        response("r2", "c", [output_text("first")], previous_response_id="r1"),
        response("r3", "c", [output_text("second")], previous_response_id="r1"),
    ]
    assert [transcript(it)[1::2] for it in conversations(read(log))] in (
        [["assistant: b", f"assistant: {one}"], ["assistant: b", f"assistant: {other}"]]
        for one, other in (("first", "second"), ("second", "first"))
    )


def test_a_long_chain_of_responses_is_followed_in_any_order():
    log = [
        response(
            f"r{n}", f"q{n}", [output_text("ok")], previous_response_id=f"r{n - 1}" if n else None
        )
        for n in reversed(range(40))
    ]
    assert transcript(only(read(log)))[::2] == [f"user: q{n}" for n in range(40)]


def test_pages_of_items_are_joined_and_put_oldest_first():
    pages = [
        {"object": "list", "has_more": True, "data": [output_text("d"), user("c")]},
        {"object": "list", "has_more": False, "data": [output_text("b"), user("a")]},
    ]
    assert only(read(pages))["messages"] == chat("a", "b", "c", "d")["messages"]


def test_a_persons_verdict_in_a_dataset_is_feedback():
    row = {
        "conversations": [{"from": "human", "value": "a"}, {"from": "gpt", "value": "b"}],
        "kto_tag": False,
    }
    assert only(read(row))["feedback"] == [{"rating": "down", "message": 1}]
