"""A log of Chat Completions calls: each request, with its response."""

from typing import Any

from curator.conversation import Conversation
from curator.ingest import native
from evaluator.jsontext import dig

RESENDS_HISTORY = True


def recognises(record: dict[str, Any]) -> bool:
    request, response = _parts(record)
    return "messages" in request and (request is not record or "choices" in response)


def read(record: dict[str, Any]) -> Conversation:
    request, response = _parts(record)
    messages, answer = request.get("messages"), dig(response, "choices.0.message")
    if isinstance(messages, list) and isinstance(answer, dict):
        messages = [*messages, {"role": "assistant", **answer}]
    fields = {"created_at": response.get("created")} | request | record | {"messages": messages}
    if str(fields.get("id")).startswith("chatcmpl"):
        del fields["id"]  # It names one call, and not the conversation.
    return native.read(
        {k: v for k, v in fields.items() if k not in ("request", "response", "choices")}
    )


def _parts(record: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    request, response = record.get("request"), record.get("response")
    return (
        request if isinstance(request, dict) else record,
        response if isinstance(response, dict) else record,
    )
