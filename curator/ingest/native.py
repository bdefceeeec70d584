"""casewright's own shape. A row of an OpenAI chat or fine-tuning log is read as it too."""

from typing import Any

from curator.conversation import Conversation
from curator.ingest.fields import read_feedback, read_flag, read_time
from evaluator.messages import read_messages, read_tools, unknown_fields

FIELDS = frozenset(Conversation.__annotations__)
RESENDS_HISTORY = False


def recognises(record: dict[str, Any]) -> bool:
    return "messages" in record


def read(record: dict[str, Any]) -> Conversation:
    tools_key = "functions" if "functions" in record and not record.get("tools") else "tools"
    messages = read_messages(record.get("messages"))
    conversation: Conversation = {
        "escalated": read_flag(record.get("escalated"), "escalated"),
        "metadata": unknown_fields(record, FIELDS | {tools_key}),
        "tools": read_tools(record.get(tools_key) or []),
        "messages": messages,
        "feedback": read_feedback(record.get("feedback"), len(messages)),
    }
    if read_flag(record.get("bug_report"), "bug_report"):
        conversation["bug_report"] = True
    if record.get("created_at") not in (None, ""):
        conversation = {"created_at": read_time(record["created_at"]), **conversation}
    if record.get("id") not in (None, ""):
        conversation = {"id": str(record["id"]), **conversation}
    return conversation
