"""A log of Chat Completions calls: each request, with its response."""

from curator.ingest.dialogue.parts import Raw
from curator.ingest.joining.calls import read_call, sides
from curator.ingest.records import Piece, Record


def recognises(fields: Raw) -> bool:
    request, response = sides(fields)
    if "messages" not in request:
        return response.get("object") == "chat.completion"
    return request is not fields or "choices" in response or bool(fields.get("response"))


def read(record: Record) -> list[Piece]:
    return [read_call(record)]
