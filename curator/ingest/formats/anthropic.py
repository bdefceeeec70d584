"""A log of Messages API calls, or of whole conversations with the system prompt beside them."""

from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.parts import Raw
from curator.ingest.joining.calls import call_conversation, read_call, sides
from curator.ingest.records import Outcome, Record


def recognises(fields: Raw) -> bool:
    request, response = sides(fields)
    is_reply = response.get("type") == "message" and "stop_reason" in response
    is_ours = request is fields and not fields.keys().isdisjoint({"feedback", "escalated"})
    return is_reply or ("messages" in request and bool(request.get("system")) and not is_ours)


def read(record: Record) -> list[Outcome]:
    request, response = sides(record.value)
    if request is response and "max_tokens" not in request:
        if not (messages := payloads.asked(request)):
            raise ValueError("has no messages. Log the request's messages beside the reply")
        return [record.found(call_conversation(record, messages))]
    return [read_call(record)]
