"""A logged call to a model: the request and its response, under whatever keys the app chose."""

from typing import Any

from curator.conversation import Conversation
from curator.ingest.building import build, thread_id, without_whereabouts
from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import pair_results, unpacked
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.joining.folding import to_fold
from curator.ingest.mapping import remapped
from curator.ingest.records import Piece, Record
from evaluator.messages import Message

_REQUEST_KEYS = ("request", "request_body", "body")
_RESPONSE_KEYS = ("response", "response_body", "completion")
WRAPPER_KEYS = frozenset({*_REQUEST_KEYS, *_RESPONSE_KEYS})
_READ_KEYS = WRAPPER_KEYS | {
    *("messages", "contents", "input", "system", "instructions", "tools", "functions"),
    *("choices", "candidates", "output", "headers"),
}


def sides(fields: Raw) -> tuple[Raw, Raw]:
    """The request and the response. Either may be the record itself."""
    if WRAPPER_KEYS.isdisjoint(fields):
        return fields, fields
    return _side(fields, _REQUEST_KEYS), _side(fields, _RESPONSE_KEYS)


def _side(fields: Raw, keys: tuple[str, ...]) -> Raw:
    side = unpacked(first_of(fields, *keys))
    if not isinstance(side, dict):
        return fields
    body = unpacked(side.get("body"))
    return body if isinstance(body, dict) else side


def read_call(record: Record) -> Piece:
    request, response = sides(record.value)
    if not (messages := payloads.asked(request)):
        raise ValueError("holds a reply without its request. Log the request's messages beside it")
    reply: Any = response
    if response is record.value:
        alternatives = {key: response[key] for key in ("choices", "candidates") if key in response}
        reply = alternatives or first_of(response, *_RESPONSE_KEYS)
    said = payloads.answered(reply)
    is_listed = said and said[-1]["content"] and said[-1] == messages[-1]
    conversation = call_conversation(record, messages if is_listed else messages + said)
    return to_fold(record, conversation, thread_id(conversation["metadata"]) or "")


def call_conversation(record: Record, messages: list[Message]) -> Conversation:
    fields = remapped(record.value, record.mapping)
    request, response = sides(fields)
    pair_results(messages)
    metadata = request.get("metadata") if request is not fields else None
    settings = {"model": request.get("model"), "user": request.get("user")}
    others = {key: it for key, it in fields.items() if key not in _READ_KEYS}
    kept = without_whereabouts(settings | (metadata if isinstance(metadata, dict) else {}) | others)
    if str(kept.get("id")).startswith(("chatcmpl", "msg_")):
        del kept["id"]  # It names one call, and not the conversation.
    time = first_of(fields, "created_at", "timestamp") or first_of(
        response, "created", "created_at"
    )
    tools = payloads.offered_tools(request) or payloads.offered_tools(response)
    conversation = build(kept | {"tools": tools}, messages, time)
    if "id" not in record.mapping and (thread := thread_id(conversation["metadata"])):
        conversation["id"] = thread
    return conversation
