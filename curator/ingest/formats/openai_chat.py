"""A log of Chat Completions calls: each request, with its response."""

from curator.ingest.dialogue.parts import Raw
from curator.ingest.joining.calls import read_call, sides
from curator.ingest.records import Piece, Record
from evaluator.jsontext import dig


def recognises(fields: Raw) -> bool:
    request, response = sides(fields)
    if "messages" not in request:
        return response.get("object") == "chat.completion"
    if request is not fields or "choices" in response:
        return True
    return bool(fields.get("response")) and dig(fields, "messages.-1.role") != "assistant"


def read(record: Record) -> list[Piece]:
    return [read_call(record)]
