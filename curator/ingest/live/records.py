"""Conversations and feedback in the body of a request."""

import io
from collections.abc import Iterator
from typing import Any

from curator.conversation import Feedback
from curator.ingest.fields import read_feedback
from curator.ingest.importing import ImportResult, store_live
from curator.ingest.live.traces import SOURCE
from curator.ingest.reading import LateFeedback, ReadOptions, read_sources
from curator.people import Actor
from curator.workspace import Workspace
from evaluator import jsontext
from evaluator.faults import Fault, refusal

_IDS = ("conversation_id", "message_id")
_MOST_MESSAGES = 10**9


def receive_conversations(workspace: Workspace, actor: Actor, body: bytes) -> ImportResult:
    """The body is read as a file would be, in any format that an import detects."""
    return store_live(workspace, actor, read_sources([(SOURCE, io.BytesIO(body))], ReadOptions()))


def receive_feedback(workspace: Workspace, actor: Actor, body: bytes) -> ImportResult:
    """The body is one JSON object, or an array of them."""
    try:
        sent = jsontext.loads_shallow(body.decode("utf-8-sig"))
    except ValueError as error:
        advice = "Send one feedback object, or an array of them."
        raise refusal(SOURCE, f"is not valid JSON ({error})", advice) from None
    return store_live(workspace, actor, _late_feedback(sent if isinstance(sent, list) else [sent]))


def _late_feedback(records: list[Any]) -> Iterator[LateFeedback | Fault]:
    for index, record in enumerate(records):
        place = f"{SOURCE}[{index}]"
        try:
            feedback = _read(record)
        except ValueError as error:
            yield Fault(place, str(error))
        else:
            named = (None if record.get(key) in (None, "") else str(record[key]) for key in _IDS)
            conversation_id, message_id = named
            yield LateFeedback(place, conversation_id, message_id, feedback)


def _read(record: Any) -> Feedback:
    fields = {k: v for k, v in record.items() if k not in _IDS} if isinstance(record, dict) else {}
    for feedback in read_feedback(fields, _MOST_MESSAGES):
        if feedback.keys() & {"rating", "comment"}:
            return feedback
    raise ValueError("is not feedback. Give an object with a 'rating' or a 'comment'")
