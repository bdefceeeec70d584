"""Feedback that comes apart from its conversation, as JSON or a table."""

from collections.abc import Iterator

from curator.ingest import columns
from curator.ingest.dialogue.parts import Raw
from curator.ingest.fields import read_feedback, read_id
from curator.ingest.found import LateFeedback
from curator.ingest.ratings import rating_of_stars
from curator.ingest.records import Record

_OWN_KEYS = ("message", "messageid")


def recognises(fields: Raw) -> bool:
    found = columns.recognise(fields, {})
    is_about_one = "conversation_id" in found or "message_id" in fields
    has_speech = found.keys() & {"role", "question", "answer"}
    is_flat = not any(isinstance(it, list) for key, it in fields.items() if key != "feedback")
    return (
        is_about_one
        and is_flat
        and bool(found.keys() & {"feedback", "stars", "comment"})
        and not has_speech
    )


def read(record: Record) -> Iterator[LateFeedback]:
    fields = record.value
    found = {
        field: fields.get(name) for field, name in columns.recognise(fields, record.mapping).items()
    }
    own = {columns.plain(key): it for key, it in fields.items() if columns.plain(key) in _OWN_KEYS}
    conversation_id, message_id = (
        read_id(found.get("conversation_id")),
        read_id(own.get("messageid")),
    )
    if not conversation_id and not message_id:
        raise ValueError("is feedback that names no conversation. Give its 'conversation_id'")
    given = found.get("feedback")
    if not isinstance(given, dict | list):
        given = {
            "rating": rating_of_stars(found.get("stars")) or given,
            "comment": found.get("comment"),
            "message": own.get("message"),
        }
    for feedback in read_feedback(given, None):
        if not feedback.keys() & {"rating", "comment"}:
            raise ValueError("is feedback with no rating and no comment. Give one, or leave it out")
        yield LateFeedback(record.place, conversation_id, message_id, feedback)
