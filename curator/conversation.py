"""A conversation, and the replies in it."""

from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from evaluator.messages import Message, Tool


class Feedback(TypedDict, total=False):
    rating: Literal["up", "down"]
    comment: str
    message: int
    metadata: dict[str, Any]


class Conversation(TypedDict):
    """`id` is the source's. The inbox has an id of its own."""

    id: NotRequired[str]
    created_at: NotRequired[str]
    escalated: bool
    bug_report: NotRequired[bool]
    metadata: dict[str, Any]
    tools: list[Tool]
    messages: list[Message]
    feedback: list[Feedback]


class ReplySpan(NamedTuple):
    """The user's message at `question`, and the agent's messages that answer it."""

    question: int
    parts: list[int]

    @property
    def at(self) -> int:
        return self.parts[0]


def replies(messages: list[Message]) -> list[ReplySpan]:
    """The replies that can be tested. A greeting that answers nobody is not one."""
    spans: list[ReplySpan] = []
    for index, message in enumerate(messages):
        if message["role"] == "user":
            spans.append(ReplySpan(index, []))
        elif spans and message["role"] in ("assistant", "tool"):
            spans[-1].parts.append(index)
    return [s for s in spans if any(messages[part]["role"] == "assistant" for part in s.parts)]


def rated_message(feedback: Feedback, messages: list[Message]) -> int:
    """Feedback that names no message is taken to be about the agent's last one."""
    if "message" in feedback:
        return feedback["message"]
    by_agent = (i for i in reversed(range(len(messages))) if messages[i]["role"] == "assistant")
    return next(by_agent, len(messages) - 1)


def history(messages: list[Message]) -> list[Any]:
    """What was said and done, without the ids and details that differ between exports."""
    return [
        [m["role"], m["content"], *([c["name"], c["arguments"]] for c in m.get("tool_calls", ()))]
        for m in messages
    ]
