"""Rows that are each one message or one exchange, from a spreadsheet or from JSON."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from curator.conversation import Feedback
from curator.ingest import columns
from curator.ingest.building import build, people, sortable_time, without_whereabouts
from curator.ingest.dialogue.dialects import read_dialogue, unpacked
from curator.ingest.dialogue.parts import Raw
from curator.ingest.dialogue.roles import read_role
from curator.ingest.fields import rating_of, read_feedback, read_flag, read_id
from curator.ingest.found import Found
from curator.ingest.ratings import feedback_of, is_star_count, rating_of_stars
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig

_MESSAGE_KEYS = ("tool_calls", "tool_call_id", "sources")
_NOT_CONVERSATION_IDS = (*_MESSAGE_KEYS, "id", "name", "type", "metadata")
_NO_FEEDBACK = ("", "none", "null", "na", "nan", "neutral", "无", "未评价")
_NAME_COLUMN = re.compile(r"(?:customer|user|agent|sender|author|full)name|(?:客户|用户|客服)?姓名")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")


class _Row(NamedTuple):
    conversation_id: str | None
    said: list[Raw]
    feedback: list[Feedback]
    time: Any
    turn: Any
    escalated: bool
    others: Raw


def recognises(fields: Raw) -> bool:
    found = columns.recognise(fields, {})
    if columns.has_exchanges(found):
        return not any(
            isinstance(fields[found[side]], dict | list) for side in ("question", "answer")
        )
    return columns.has_messages(found) or ("role" in fields and "tool_calls" in fields)


def read(record: Record) -> Iterator[Outcome]:
    fields = record.value
    found = columns.recognise(fields, record.mapping)
    values = {field: dig(fields, name) for field, name in found.items()}
    others = {
        key: it for key, it in fields.items() if key not in found.values() and it not in (None, "")
    }
    is_exchange = "role" not in found
    said = _exchange(values) if is_exchange else [_message(values, others, record)]
    if is_exchange and "conversation_id" not in found:
        values["conversation_id"] = dig(fields, record.mapping.get("id", "id"))
    row = _Row(
        conversation_id=_conversation_id(values.get("conversation_id")),
        said=said,
        feedback=_feedback(values, found),
        time=values.get("created_at"),
        turn=values.get("turn"),
        escalated=read_flag(values.get("escalated"), "escalated"),
        others=without_whereabouts(others),
    )
    sheet = record.place.rpartition(":")[0]
    if row.conversation_id:
        yield Piece(_join, f"{sheet}:{row.conversation_id}", record.holding(row))
    elif is_exchange:
        yield from _join(iter([record.holding(row)]))
    elif "conversation_id" in found:
        raise ValueError(f"has nothing in '{found['conversation_id']}'. Fill it in on every row")
    elif candidates := [key for key in others if key not in _NOT_CONVERSATION_IDS]:
        raise ValueError(
            "names no conversation. "
            f"Say where its id is, as in --map conversation_id={candidates[0]}"
        )
    else:
        yield Piece(_join, sheet, record.holding(row))


def _conversation_id(raw: Any) -> str | None:
    text = (read_id(raw) or "").strip()
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError(
            f"has the id {text}, which a spreadsheet has rounded. "
            "Format the column as text, and fill it in again"
        )
    return text or None


def _exchange(values: Raw) -> list[Raw]:
    sides = {"user": values.get("question"), "assistant": values.get("answer")}
    if None in sides.values() and "answer" not in values:
        raise ValueError("has no answer. Say where it is with --map answer=PATH")
    if sides["user"] in (None, "") and (
        sides["assistant"] in (None, "") or not values.get("conversation_id")
    ):
        raise ValueError("has no question. Fill it in, or remove the row")
    if sides["assistant"] is None:
        raise ValueError("has no answer, not even an empty one. Mend the row, or remove it")
    return [
        {"role": role, "content": text} for role, text in sides.items() if text not in (None, "")
    ]


def _message(values: Raw, others: Raw, record: Record) -> Raw:
    details = {key: unpacked(others.pop(key)) for key in _MESSAGE_KEYS if key in others}
    if values.get("content") is None and "tool_calls" not in details:
        raise ValueError("has no content. Mend the row, or remove it")
    message = details | {
        "role": read_role(values["role"], record.mapping),
        "content": values.get("content"),
    }
    read_dialogue([message])  # So that a bad row costs only itself.
    return message


def _feedback(values: Raw, found: dict[str, str]) -> list[Feedback]:
    """A cell that is not a rating is what the user wrote."""
    given, comment = values.get("feedback"), values.get("comment")
    if isinstance(given, dict | list):
        return read_feedback(given, None)
    if is_star_count(given):
        raise ValueError(
            f"has the rating {given}, so a 1 may be one star or a thumb up. "
            f"For stars, use --map stars={found['feedback']}"
        )
    rating = rating_of(given)
    if not rating and columns.plain(str(given)) not in _NO_FEEDBACK:
        comment = comment or given
    feedback = feedback_of(rating or rating_of_stars(values.get("stars")), comment)
    return [feedback] if feedback else []


def _join(records: Iterator[Record]) -> Iterator[Found]:
    held = list(records)
    rows = _in_order([record.value for record in held])
    shared = {
        key: it
        for key, it in rows[0].others.items()
        if all(row.others.get(key, it) == it for row in rows)
    }
    said: list[Raw] = []
    feedback: list[Feedback] = []
    for row in rows:
        own = {key: it for key, it in row.others.items() if key not in shared}
        if message_id := read_id(own.pop("message_id", None) or row.others.get("message_id")):
            own["id"] = message_id
        said += [*row.said[:-1], row.said[-1] | {"metadata": own}]
        feedback += [entry | {"message": len(said) - 1} for entry in row.feedback]
    messages = read_dialogue(said)
    names = (
        it
        for row in rows
        for key, it in row.others.items()
        if _NAME_COLUMN.fullmatch(columns.plain(key))
    )
    about = {"id": rows[0].conversation_id, "escalated": any(row.escalated for row in rows)}
    conversation = build(
        about | {"people": people(names), "metadata": shared}, messages, rows[0].time
    )
    is_on_every_row = len(feedback) == len(rows) > 1 and all(
        row.feedback == rows[0].feedback for row in rows
    )
    if is_on_every_row and len(said) == len(rows):  # A rating of the whole conversation.
        conversation["feedback"] = rows[0].feedback
    else:
        conversation["feedback"] = [
            it | {"message": min(it["message"], len(messages) - 1)} for it in feedback
        ]
    yield held[0].found(conversation)


def _in_order(rows: list[_Row]) -> list[_Row]:
    """By turn or by time, where every row has one. Ties keep the direction of the file."""
    if len(rows) == 1:
        return rows
    turns = [str(row.turn).strip() for row in rows]
    keys = (
        [it.zfill(20) for it in turns]
        if all(map(str.isdecimal, turns))
        else [sortable_time(row.time) for row in rows]
    )
    if not all(keys):
        return rows
    ordered = list(zip(keys, rows, strict=True))
    if (
        keys[0] > keys[-1]
        and keys == sorted(keys, reverse=True)
        and rows[0].said[0]["role"] != "user"
    ):
        ordered.reverse()
    return [row for _, row in sorted(ordered, key=lambda entry: entry[0])]
