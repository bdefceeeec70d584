"""Cuts a case from a conversation: the history up to one reply, and that reply as it was."""

from typing import Any

from curator.conversation import Conversation, ReplySpan, replies
from curator.triage.ranking import flagged_reply
from curator.triage.signals import Signal
from evaluator.faults import refusal
from evaluator.messages import Message, Tool, results_of_calls


def choose_reply(conversation: Conversation, signals: list[Signal], at: int | None) -> ReplySpan:
    """The reply that message `at` is part of or, with None, the flagged one."""
    spans = replies(conversation["messages"])
    if (flagged := flagged_reply(spans, signals)) is None:
        raise refusal("conversation", "has no reply to test", "Skip it: the agent answers nobody.")
    if at is None:
        return flagged
    for span in spans:
        if at in span.parts:
            return span
    advice = f"Counting from 0, replies begin at: {', '.join(str(span.at) for span in spans)}."
    raise refusal(f"message {at}", "is not part of a reply to the user", advice)


def cut(conversation: Conversation, span: ReplySpan) -> dict[str, Any]:
    """The fields of a case that come from production. They are not masked yet."""
    messages = conversation["messages"]
    before_reply = messages[: span.at]
    return {
        "input": [
            {key: value for key, value in messages[index].items() if key != "metadata"}
            for index in input_positions(messages[: span.question + 1])
        ],
        "system": "\n\n".join(m["content"] for m in before_reply if m["role"] == "system"),
        "tools": conversation["tools"] or _tools_called(messages),
        "context": starting_context(conversation),
        "observed": observed_reply([messages[part] for part in span.parts]),
        "origin": "production",
    }


def input_positions(messages: list[Message]) -> list[int]:
    """System messages are left out so that a new agent runs on its own prompt, and so are notes."""
    return [n for n, message in enumerate(messages) if message["role"] not in ("system", "note")]


def starting_context(conversation: Conversation) -> dict[str, str]:
    return {"now": conversation["created_at"]} if "created_at" in conversation else {}


def observed_reply(parts: list[Message]) -> dict[str, Any]:
    results = results_of_calls(parts)
    return {
        "text": "\n\n".join(
            m["content"] for m in parts if m["role"] == "assistant" and m["content"]
        ),
        "tool_calls": [
            {
                "name": call["name"],
                "arguments": call["arguments"],
                "result": parts[results[index, n]]["content"] if (index, n) in results else None,
            }
            for index, message in enumerate(parts)
            for n, call in enumerate(message.get("tool_calls", ()))
        ],
        "sources": [source for message in parts for source in message.get("sources", ())],
    }


def _tools_called(messages: list[Message]) -> list[Tool]:
    names = (call["name"] for message in messages for call in message.get("tool_calls", ()))
    return [{"name": name} for name in dict.fromkeys(names)]
