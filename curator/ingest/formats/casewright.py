"""A whole conversation to a record: our own shape, a fine-tuning row, or JSON with a `--map`."""

from curator.ingest import native
from curator.ingest.dialogue.parts import Raw
from curator.ingest.found import Found
from curator.ingest.records import Record


def recognises(fields: Raw) -> bool:
    return "messages" in fields


def read(record: Record) -> list[Found]:
    return [record.found(native.read(record.value, record.mapping))]
