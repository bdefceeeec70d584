import csv
import io
import json

import pytest

from curator.ingest.reading import LateFeedback
from tests.ingest.reading.helpers import (
    assistant,
    chat,
    conversations,
    faults,
    only,
    read,
    read_files,
    transcript,
    user,
)
from tests.ingest.reading.samples import (
    ANSWER,
    CALLING,
    HISTORY,
    LOOKUP,
    QUESTION,
    RESULT,
    model_span,
    observation,
    otlp,
    run,
    span,
)

IN_THREAD = {"extra": {"metadata": {"thread_id": "th"}}, "session_id": "the-project"}


def turn(number, *texts):
    *sent, reply = chat(*texts)["messages"]
    return run(f"run{number}", "llm", {"messages": sent}, reply, number, **IN_THREAD)


@pytest.mark.parametrize(
    "later_turns",
    [
        [("yes", "d"), ("yes", "f")],
        [("a", "b", "yes", "d"), ("a", "b", "yes", "d", "yes", "f")],
        [("a", "b", "yes", "d"), ("yes", "d", "yes", "f")],
        [("a", "b", "yes", "d", "yes", "f")],
    ],
    ids=["no history", "all of it", "a window", "a trace is missing"],
)
def test_a_threads_traces_join_whatever_history_each_resends(later_turns):
    runs = [turn(n, *texts) for n, texts in enumerate([("a", "b"), *later_turns])]
    (found,) = read(runs[::-1])
    assert transcript(found.conversation) == transcript(chat("a", "b", "yes", "d", "yes", "f"))
    assert (found.conversation["id"], found.whole) == ("th", False)


def test_a_patch_completes_its_post_and_erases_nothing():
    post = run("a", "chain", {"input": "a"}, {})
    patch = {
        "id": "a",
        "trace_id": "a",
        "dotted_order": "1",
        "inputs": None,
        "outputs": {"output": "b"},
    }
    assert transcript(only(read({"post": [post], "patch": [patch]}))) == ["user: a", "assistant: b"]


def test_only_the_end_users_vote_is_feedback_and_it_rates_its_own_trace():
    def score(key, source, run_id="child"):
        return {"run_id": run_id, "key": key, "score": 0, "feedback_source": {"type": source}}

    runs = [turn(0, "a", "b"), run("child", "parser", {}, {}, trace="run0"), turn(1, "c", "d")]
    votes = [
        score("user_feedback", "api"),
        score("user_feedback", "app"),
        score("correctness", "api"),
        score("thumbs", "api", "gone"),
    ]
    found, late = read_files({"votes": votes, "runs": runs})
    assert found.conversation["feedback"] == [{"rating": "down", "message": 1}]
    assert [it["source"] for it in found.conversation["metadata"]["scores"]] == ["app", "api"]
    assert found.conversation["messages"][3]["metadata"] == {"id": "run1"}
    assert late == LateFeedback("votes:4", None, "gone", {"rating": "down"})


def test_langchains_serialised_messages_are_read():
    def serialised(kind, **fields):
        return {
            "lc": 1,
            "type": "constructor",
            "id": ["langchain", f"{kind}Message"],
            "kwargs": fields,
        }

    call = {"id": "t1", "name": "search", "args": {"q": "24 V"}}
    sent = [
        serialised("Human", content=QUESTION),
        serialised("AI", content="", tool_calls=[call]),
        serialised("Tool", content=RESULT, tool_call_id="t1"),
    ]
    generations = [[{"text": ANSWER, "message": serialised("AI", content=ANSWER)}]]
    assert (
        transcript(
            only(read([run("a", "llm", {"messages": [sent]}, {"generations": generations})]))
        )
        == LOOKUP
    )


def test_the_question_is_what_the_user_sent_and_retrieved_documents_are_sources():
    document = {"page_content": RESULT, "metadata": {"source": "lx.pdf"}}
    runs = [
        run("a", "chain", {"question": QUESTION}, {"answer": ANSWER}),
        run("b", "llm", {"messages": [user(f"Rewrite: {QUESTION}")]}, assistant("24 V"), 1, "a"),
        run("c", "retriever", {"query": "24 V"}, {"documents": [document]}, 2, "a"),
        run(
            "d", "llm", {"messages": [user(f"Use {RESULT}\n{QUESTION}")]}, assistant(ANSWER), 3, "a"
        ),
        run(
            "e",
            "llm",
            {"messages": [user(f"Give a title: {QUESTION}")]},
            assistant("Volts"),
            4,
            "a",
        ),
    ]
    conversation = only(read(runs))
    assert transcript(conversation) == [LOOKUP[0], LOOKUP[-1]]
    assert conversation["messages"][1]["sources"] == [{"title": "lx.pdf", "text": RESULT}]


def test_an_instruction_sent_as_the_user_is_the_systems():
    runs = [
        run("a", "chain", {"input": "a"}, None),
        run("b", "llm", {"messages": [user("Be brief"), user("a")]}, assistant("b"), 1, "a"),
    ]
    assert transcript(only(read(runs))) == ["system: Be brief", "user: a", "assistant: b"]


def test_a_run_without_its_text_is_recognised_and_refused():
    (fault,) = faults(read({"rule_id": "r", "runs": [run("a", "tool", None, None)]}))
    assert "trace a has no messages" in fault


def test_langfuses_scores_in_another_file_join_by_source_and_name():
    def score(name, source, **fields):
        return {
            "id": name + source,
            "name": name,
            "source": source,
            "value": 0,
            "traceId": "tr1",
        } | fields

    observations = [
        observation(f"o{n}", "GENERATION", [user(f"q{n}")], "ok", n, f"tr{n}", sessionId="s")
        for n in (2, 1)
    ]
    scores = [
        score("user-feedback", "API", comment="No"),
        score("user-feedback", "EVAL"),
        score("solved", "API", value=1),
    ]
    files = {"observations": {"data": observations}, "scores": {"data": scores}}
    down = {"rating": "down", "comment": "No", "message": 1}
    assert only(read_files(files))["feedback"] == [down]
    assert only(read_files(files, feedback="solved"))["feedback"] == [
        down,
        {"rating": "up", "message": 1},
    ]


def test_langfuses_export_to_blob_storage_is_read():
    ids = {"trace_id": "tr1", "session_id": "s"}
    row = {
        "id": "o1",
        "type": "SPAN",
        "start_time": "2026-11-02 09:14:00.963000",
        "input": "a",
        "output": "b",
    }
    score = {
        "name": "thumbs",
        "source": "API",
        "value": 1,
        "data_type": "BOOLEAN",
        "string_value": "True",
    }
    conversation = only(read([ids | row, ids | score]))
    assert (conversation["id"], transcript(conversation)) == ("s", ["user: a", "assistant: b"])
    assert conversation["feedback"] == [{"rating": "up", "message": 1}]


def test_langfuses_table_of_traces_is_read():
    table = io.StringIO()
    csv.writer(table).writerows([
        ["id", "timestamp", "sessionId", "tags", "input", "output", "user-feedback", "toxicity"],
        ["t2", "2026-11-02T09:15:00Z", "s", '["web"]', '"c"', '"d"', "[0]", "[1]"],
        ["t1", "2026-11-02T09:14:00Z", "s", "[]", json.dumps(chat("a")), "b", "", ""],
    ])  # fmt: skip
    conversation = only(read(table.getvalue()))
    assert transcript(conversation) == transcript(chat("a", "b", "c", "d"))
    assert conversation["feedback"] == [{"rating": "down", "message": 3}]


@pytest.mark.parametrize(
    ("sent", "seen"),
    [
        ("gen_ai.prompt.{}", "gen_ai.completion.0"),
        ("llm.input_messages.{}.message", "llm.output_messages.0.message"),
    ],
)
def test_twelve_indexed_messages_come_in_numeric_order(sent, seen):
    whole = chat(*map(str, range(12)))
    prefixes = [*(sent.format(n) for n in range(11)), seen]
    attributes = {
        f"{prefix}.{key}": it
        for prefix, message in zip(prefixes, whole["messages"], strict=True)
        for key, it in message.items()
    }
    assert transcript(only(read(otlp(span(1, dict(sorted(attributes.items()))))))) == transcript(
        whole
    )


def test_a_prompt_to_a_sub_agent_is_not_a_users_turn():
    spans = [
        model_span(1, HISTORY[:1], CALLING),
        model_span(2, [user("24 V")], assistant(RESULT)),
        model_span(3, HISTORY, assistant(ANSWER)),
        model_span(4, [user("Summarise the chat")], assistant("Volts")),
    ]
    assert transcript(only(read(otlp(*spans)))) == LOOKUP


def test_a_failed_tool_span_marks_its_result():
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search"}
    failed = span(2, tool, status={"code": 2, "message": "Timed out"})
    result = only(read(otlp(model_span(1, HISTORY[:1], CALLING), failed)))["messages"][2]
    assert result == {
        "role": "tool",
        "content": "Timed out",
        "tool_call_id": "t1",
        "is_error": True,
    }


def test_a_result_finds_its_call_when_the_replay_renames_it():
    renamed = [*HISTORY[:2], HISTORY[2] | {"tool_call_id": "call_9"}]
    assert (
        only(read(otlp(model_span(1, renamed, assistant(ANSWER)))))["messages"][2]["tool_call_id"]
        == "t1"
    )


def test_messages_in_span_events_are_read_and_evaluations_are_not_feedback():
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": "a"}},
        {"name": "gen_ai.choice", "attributes": {"message": '[{"text": "b"}]'}},
        {
            "name": "gen_ai.evaluation.result",
            "attributes": {"gen_ai.evaluation.name": "thumbs", "gen_ai.evaluation.score.value": 0},
        },
    ]
    flat = {
        "context": {"trace_id": "0x" + "a" * 32, "span_id": "0x1"},
        "attributes": {"gen_ai.system": "x"},
        "events": events,
    }
    conversation = only(read(flat))
    assert (conversation["id"], transcript(conversation)) == ("a" * 32, ["user: a", "assistant: b"])
    assert conversation["feedback"] == []
    assert conversation["metadata"]["scores"] == [{"name": "thumbs", "value": 0}]


def test_other_services_traces_are_passed_over():
    spans = [span(1, {"http.method": "GET"}, trace=2), model_span(2, [user("a")], assistant("b"))]
    assert len(conversations(read(otlp(*spans)))) == 1


def test_spans_without_text_say_how_to_capture_it():
    (fault,) = faults(read(otlp(span(1, {"gen_ai.operation.name": "chat"}))))
    assert "CAPTURE_MESSAGE_CONTENT" in fault
