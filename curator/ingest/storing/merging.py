"""Two exports of one conversation, as one that has everything that either knows."""

from typing import Any

from curator.conversation import Conversation, Feedback
from curator.ingest.storing.feedback import carried, combined
from evaluator.messages import Message


def one_begins_the_other(steps: list[Any], other_steps: list[Any]) -> bool:
    return steps[: len(other_steps)] == other_steps[: len(steps)]


def merged(stored: Conversation, arriving: Conversation) -> Conversation:
    """`arriving` repeats the stored history, extends it, or is an earlier part of it."""
    messages = longer(stored["messages"], arriving["messages"])
    positions = range(len(messages))
    kept = carried(stored, positions, messages, arriving["feedback"])
    added = carried(arriving, positions, messages, stored["feedback"])
    return joined(stored, arriving, messages, combined(kept, added, messages))


def longer(stored: list[Message], arriving: list[Message]) -> list[Message]:
    """The longer of two matching histories, with any details that only the stored one has."""
    if len(arriving) <= len(stored):
        return stored
    return [old | new for old, new in zip(stored, arriving, strict=False)] + arriving[len(stored) :]


def joined(
    stored: Conversation, arriving: Conversation, messages: list[Message], feedback: list[Feedback]
) -> Conversation:
    """The stored conversation with these messages. The other's details come with new ones only."""
    result = stored.copy()
    if messages != stored["messages"]:
        result = arriving | stored
        result["metadata"] = _metadata(stored["metadata"], arriving["metadata"])
        tools = {tool["name"]: tool for tool in (*stored["tools"], *arriving["tools"])}
        result["tools"] = list(tools.values())
    result["messages"], result["feedback"] = messages, feedback
    result["escalated"] = stored["escalated"] or arriving["escalated"]
    if arriving.get("bug_report"):
        result["bug_report"] = True
    return result


def _metadata(stored: dict[str, Any], arriving: dict[str, Any]) -> dict[str, Any]:
    """Newer values win, but each turn brings judges' scores of its own."""
    old, new = stored.get("scores"), arriving.get("scores")
    if isinstance(old, list) and isinstance(new, list):
        return stored | arriving | {"scores": old + [score for score in new if score not in old]}
    return stored | arriving
