"""Makes a conversation of its messages and the fields around them, for every format."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from curator.conversation import Conversation
from curator.ingest.columns import plain
from curator.ingest.dialogue.dialects import read_definitions
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.fields import read_feedback, read_flag, read_id, read_time
from evaluator.messages import Message, unknown_fields

FIELDS = frozenset(Conversation.__annotations__)

_THREAD_KEYS = (
    "thread_id",
    "conversation_id",
    "session_id",
    "threadId",
    "conversationId",
    "sessionId",
)
_WHEREABOUTS = re.compile(
    r"(?:client|user|remote|source|visitor|客户|用户|访客)?"
    r"(?:ip(?:addr(?:ess)?|地址|归属地)?|(?:geo)?location|geo|latitude|longitude|地理位置)"
    r"|remoteaddr|xforwardedfor|xrealip"
)


def build(fields: Raw, messages: list[Message], time: Any = None) -> Conversation:
    """`fields` are in our own shape. A source's `time` that cannot be read is kept as metadata."""
    conversation: Conversation = {
        "escalated": read_flag(fields.get("escalated"), "escalated"),
        "metadata": unknown_fields(fields, FIELDS),
        "tools": read_definitions(fields.get("tools")),
        "messages": messages,
        "feedback": read_feedback(fields.get("feedback"), len(messages)),
    }
    if "bug_report" in fields and read_flag(fields["bug_report"], "bug_report"):
        conversation["bug_report"] = True
    if time not in (None, ""):
        if known := time_or_none(time):
            conversation = {"created_at": known, **conversation}
        else:
            conversation["metadata"]["time"] = time
    elif fields.get("created_at") not in (None, ""):
        conversation = {"created_at": read_time(fields["created_at"]), **conversation}
    if source_id := read_id(fields.get("id")):
        conversation = {"id": source_id, **conversation}
    return conversation


def time_or_none(raw: Any) -> str | None:
    if raw not in (None, ""):
        with suppress(ValueError):
            return read_time(raw)
    return None


def sortable_time(raw: Any) -> str:
    """Text that sorts as the times do. A missing time comes first."""
    known = time_or_none(raw)
    return f"{datetime.fromisoformat(known).timestamp():020.6f}" if known else ""


def thread_id(fields: Raw) -> str | None:
    return read_id(first_of(fields, *_THREAD_KEYS))


def picked(fields: Raw, *keys: str) -> Raw:
    return {key: fields[key] for key in keys if fields.get(key) not in (None, "", [], {})}


def people(names: Iterable[Any]) -> list[str] | None:
    """For `metadata["people"]`, the names that masking hides."""
    stripped = (name.strip() for name in names if isinstance(name, str))
    return list(dict.fromkeys(filter(None, stripped))) or None


def without_whereabouts(fields: Raw) -> Raw:
    return {
        key: without_whereabouts(value) if key == "metadata" and isinstance(value, dict) else value
        for key, value in fields.items()
        if not _WHEREABOUTS.fullmatch(plain(key))
    }


def handed_over(messages: list[Message]) -> bool:
    """Whether a person replied after the assistant had."""
    roles = [message["role"] for message in messages]
    return "assistant" in roles and "human_agent" in roles[roles.index("assistant") :]
