"""A log of Responses API calls, or that API's lists of a conversation's items."""

from collections.abc import Iterator
from typing import Any

from curator.ingest.building import build, sortable_time
from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import is_message, pair_results
from curator.ingest.dialogue.parts import Raw
from curator.ingest.fields import read_id
from curator.ingest.joining.calls import call_conversation, sides
from curator.ingest.joining.folding import to_fold
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig
from evaluator.messages import Message

_HOUSEKEEPING = ("conversation", "conversation.deleted", "response.deleted")


def recognises(fields: Raw) -> bool:
    request, response = sides(fields)
    if response.get("object") in ("response", *_HOUSEKEEPING) or _is_item_list(response):
        return True
    is_embedding = response.get("object") == "list"
    return (
        "input" in request
        and not is_embedding
        and (
            is_message(dig(request, "input.0"))
            or ("model" in request and (request is not fields or "output" not in fields))
        )
    )


def _is_item_list(fields: Raw) -> bool:
    return fields.get("object") == "list" and is_message(dig(fields, "data.0"))


def read(record: Record) -> Iterator[Piece]:
    request, response = sides(record.value)
    if _is_item_list(response):
        next_page = (f"{record.file}:{record.number + 1}",) if response.get("has_more") else ()
        page = record.holding(response["data"])
        yield Piece(_join_pages, f"{record.file}:{record.number}", page, aliases=next_page)
    elif response.get("object") not in _HOUSEKEEPING or request.get("items"):
        own_id, previous = _links(record)
        key = _conversation(record) or previous or own_id
        order = sortable_time(response.get("created_at"))
        yield Piece(_join_calls, key, record, order, aliases=(own_id,))


def _conversation(record: Record) -> str | None:
    request, response = sides(record.value)
    if response.get("object") == "conversation":
        return read_id(response.get("id"))
    named = request.get("conversation") or response.get("conversation")
    return read_id(named.get("id") if isinstance(named, dict) else named)


def _links(record: Record) -> tuple[str, str | None]:
    request, response = sides(record.value)
    previous = request.get("previous_response_id") or response.get("previous_response_id")
    return read_id(response.get("id")) or record.place, read_id(previous)


def _join_calls(records: Iterator[Record]) -> Iterator[Outcome]:
    """A request holds only what is new since the response that it names."""
    calls = {_links(record)[0]: record for record in records}
    if thread := next(filter(None, map(_conversation, calls.values())), None):
        yield _read_chain(list(calls.values()), thread)
        return
    continued = {_links(record)[1] for record in calls.values()}
    for last in [own_id for own_id in calls if own_id not in continued]:
        chain: dict[str, Record] = {}
        link: str | None = last
        while link in calls and link not in chain:
            chain[link] = calls[link]
            link = _links(calls[link])[1]
        yield _read_chain(list(reversed(chain.values())), link)


def _read_chain(calls: list[Record], thread: str | None) -> Outcome:
    messages: list[Message] = []
    for record in calls:
        request, response = sides(record.value)
        sent = {"input": request.get("input") or request.get("items")}
        if not messages:
            sent["instructions"] = request.get("instructions") or response.get("instructions")
        messages += payloads.asked(sent)
        if reply := payloads.answered(response.get("output")):
            reply[-1]["metadata"] = {"id": _links(record)[0]}
        messages += reply
    first = calls[0]
    if not thread and not any(message["role"] == "user" for message in messages):
        raise ValueError("holds a response without its request. Log the request's input beside it")
    if not messages:
        raise ValueError("has no messages. Log each request's input and each response's output")
    conversation = call_conversation(first, messages)
    conversation["tools"] = (
        payloads.offered_tools(sides(calls[-1].value)[0]) or conversation["tools"]
    )
    if thread:
        return first.found(conversation | {"id": thread}, whole=False)
    if first_id := read_id(sides(first.value)[1].get("id")):
        conversation.setdefault("id", first_id)
    return to_fold(first, conversation)


def _join_pages(records: Iterator[Record]) -> Iterator[Outcome]:
    pages = list(records)
    items = [item for page in pages for item in page.value]
    messages = payloads.asked(items if _is_oldest_first(items) else items[::-1])
    if not messages:
        raise ValueError("has no messages. List every page of the conversation's items")
    pair_results(messages)
    yield pages[0].found(build({}, messages))


def _is_oldest_first(items: list[Any]) -> bool:
    """Items have no times, and the API lists the newest first unless it is told otherwise."""
    kinds = [item.get("role") or item.get("type") for item in items]
    if "function_call" in kinds and "function_call_output" in kinds:
        return kinds.index("function_call") < kinds.index("function_call_output")
    return kinds[0] in ("system", "developer") or (kinds[0] == "user" and kinds[-1] == "assistant")
