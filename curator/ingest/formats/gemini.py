"""A log of Gemini's generateContent calls."""

from curator.ingest.dialogue.parts import Raw
from curator.ingest.joining.calls import read_call, sides
from curator.ingest.records import Piece, Record
from evaluator.jsontext import dig


def recognises(fields: Raw) -> bool:
    return dig(sides(fields)[0], "contents.0.parts") is not None


def read(record: Record) -> list[Piece]:
    for content in sides(record.value)[0]["contents"]:
        content.setdefault("role", "user")
    return [read_call(record)]
