"""Dify's messages and feedback, from its API and its exports. One row is a whole exchange."""

import re
from collections.abc import Iterator

from curator.conversation import Conversation, Feedback
from curator.ingest.building import build, people, picked, sortable_time, without_whereabouts
from curator.ingest.dialogue.attachments import placeholder
from curator.ingest.dialogue.dialects import read_dialogue, unpacked
from curator.ingest.dialogue.parts import Raw, first_of, text_of
from curator.ingest.fields import rating_of, read_id
from curator.ingest.found import LateFeedback
from curator.ingest.ratings import add_feedback, feedback_of
from curator.ingest.records import Outcome, Piece, Record
from evaluator.messages import Message

_MESSAGE_MARKS = frozenset(
    {"inputs", "retriever_resources", "agent_thoughts", "message_id", "message_files"}
)
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)


def recognises(fields: Raw) -> bool:
    if "conversation_id" not in fields:
        return False
    return (
        _is_message(fields)
        or "feedback_rating_raw" in fields
        or {"message_id", "from_source"} <= fields.keys()
    )


def _is_message(fields: Raw) -> bool:
    is_exchange = "query" in fields and "answer" in fields
    return is_exchange and bool(
        fields.keys() & _MESSAGE_MARKS or isinstance(fields.get("feedback"), dict)
    )


def read(record: Record) -> list[Piece]:
    key = read_id(record.value["conversation_id"]) or record.place
    return [Piece(_join, key, record, sortable_time(record.value.get("created_at")))]


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    held = list(records)
    rows = {_message_id(it): it.value for it in held if _is_message(it.value)}
    votes = [(it, _message_id(it), vote) for it in held for vote in _votes(it.value)]
    if not rows:  # The export of feedback has the rated turns, with the replies cut short.
        rated = (it for it in held if it.value.get("user_query"))
        rows = {_message_id(it): _as_row(it.value) for it in rated}
    conversation_id = read_id(held[0].value["conversation_id"])
    conversation, index_of = _conversation(conversation_id, rows) if rows else (None, {})
    for record, message_id, vote in votes:
        if not (feedback := _feedback(vote)):
            continue
        if first_of(vote, "from_source", "feedback_source") not in (None, "user"):
            if conversation:
                _add_staff_rating(conversation, feedback, vote)
        elif conversation and message_id in index_of:
            add_feedback(conversation["feedback"], feedback | {"message": index_of[message_id]})
        else:
            yield LateFeedback(record.place, conversation_id, message_id, feedback)
    if conversation:
        yield held[0].found(conversation, whole=False)


def _message_id(record: Record) -> str:
    return str(first_of(record.value, "message_id", "id") or record.place)


def _as_row(rated: Raw) -> Raw:
    return {
        "query": rated["user_query"],
        "answer": rated.get("ai_response"),
        "created_at": rated.get("message_date"),
    }


def _votes(fields: Raw) -> list[Raw]:
    if not _is_message(fields):
        return [fields]
    votes = unpacked(first_of(fields, "feedbacks", "feedback")) or []
    return [
        it if isinstance(it, dict) else {"rating": it}
        for it in (votes if isinstance(votes, list) else [votes])
    ]


def _feedback(vote: Raw) -> Feedback | None:
    rating = rating_of(first_of(vote, "feedback_rating_raw", "rating"))
    return feedback_of(rating, first_of(vote, "content", "feedback_comment"))


def _add_staff_rating(conversation: Conversation, feedback: Feedback, vote: Raw) -> None:
    metadata = conversation["metadata"]
    if feedback not in metadata.setdefault("staff_ratings", []):
        metadata["staff_ratings"].append(feedback)
    if names := people([*metadata.get("people", ()), vote.get("from_account_name")]):
        metadata["people"] = names


def _conversation(
    conversation_id: str | None, rows: dict[str, Raw]
) -> tuple[Conversation, dict[str, int]]:
    messages: list[Message] = []
    index_of = {}
    for message_id, row in rows.items():
        messages += _exchange(row, message_id)
        index_of[message_id] = len(messages) - 1
    first = next(iter(rows.values()))
    inputs = unpacked(first.get("inputs"))
    about = {"id": conversation_id, "inputs": without_whereabouts(inputs) if inputs else None}
    return build(about, messages, first.get("created_at")), index_of


def _exchange(row: Raw, message_id: str) -> list[Message]:
    files = (
        it for it in unpacked(row.get("message_files")) or () if it.get("belongs_to") != "assistant"
    )
    question = "\n".join([text_of(row["query"]), *(placeholder(it.get("type")) for it in files)])
    thoughts = sorted(
        unpacked(row.get("agent_thoughts")) or (), key=lambda it: it.get("position") or 0
    )
    sources = [
        picked(
            {
                "id": it.get("segment_id"),
                "title": it.get("document_name"),
                "text": it.get("content"),
            },
            *("id", "title", "text"),
        )
        for it in unpacked(row.get("retriever_resources")) or ()
    ]
    answer = {
        "role": "assistant",
        "content": _THINKING.sub("", text_of(row["answer"])),
        "sources": sources,
        "metadata": {"id": message_id} | picked(row, "error"),
    }
    used = [message for thought in thoughts for message in _tool_use(thought, message_id)]
    return read_dialogue([{"role": "user", "content": question}, *used, answer])


def _tool_use(thought: Raw, message_id: str) -> Iterator[Raw]:
    names = [name for name in str(thought.get("tool") or "").split(";") if name]

    def of_tool(key: str, name: str) -> object:
        by_name = unpacked(thought.get(key))
        return by_name.get(name, by_name) if isinstance(by_name, dict) else by_name

    for number, name in enumerate(names):
        call_id = f"{message_id}-{thought.get('position')}-{number}"
        call = {"id": call_id, "name": name, "arguments": of_tool("tool_input", name)}
        yield {"role": "assistant", "content": "", "tool_calls": [call]}
        yield {"role": "tool", "content": text_of(of_tool("observation", name))}
