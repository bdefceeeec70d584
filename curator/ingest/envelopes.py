"""Names the format of a JSON value, or of the records that it only wraps."""

from collections.abc import Iterator
from typing import Any

from curator.ingest.dialogue.dialects import is_message
from curator.ingest.dialogue.parts import Raw
from curator.ingest.formats import FORMATS, detect
from curator.ingest.options import ReadOptions
from evaluator import jsontext

_KEYS = (
    *("data", "items", "results", "records", "rows", "conversations", "chats", "simulations"),
    *("runs", "post", "patch", "traces", "spans", "resourceSpans", "batches", "tickets", "issues"),
    *("feedback_data", "feedbacks"),
)
_READS_PLAIN_ROWS = ("openai-chat", "anthropic")


class Envelopes:
    def __init__(self, options: ReadOptions) -> None:
        self._format, self._mapping = options.format, options.mapping
        self._is_mapped = options.maps_messages
        self._told = options.mapping.get("records")
        self.keys = (self._told,) if self._told else _KEYS

    def open(self, place: str, value: Any) -> Iterator[tuple[str, Any, str | None]]:
        """Each record, with its place and its format if it has one."""
        if isinstance(value, list) and "conversation_id" not in self._mapping:
            value = {"messages": value}
        if isinstance(value, list):
            lists = {"": value}
        elif not isinstance(value, dict):
            lists = {}
        elif self._told and isinstance(inner := jsontext.dig(value, self._told), list):
            lists = {self._told: inner}
        elif name := self._format_of(value):
            yield place, value, name
            return
        else:
            lists = self._lists_in(value)
        if not lists:
            yield place, value, None
        for key, items in lists.items():
            for index, item in enumerate(items):
                yield from self.open(f"{place} ({key}[{index}])", item)

    def _format_of(self, fields: Raw) -> str | None:
        if self._is_mapped:
            if jsontext.dig(fields, self._mapping.get("messages", "messages")) is not None:
                return "casewright"
            paths = (self._mapping.get(name) for name in ("role", "content", "question", "answer"))
            is_row = any(jsontext.dig(fields, path) is not None for path in paths if path)
            return "spreadsheet" if is_row and "messages" not in self._mapping else None
        if not self._format:
            return detect(fields)
        if FORMATS[self._format].recognises(fields):
            return self._format
        return "casewright" if self._format in _READS_PLAIN_ROWS and "messages" in fields else None

    def _lists_in(self, fields: Raw) -> dict[str, list[Any]]:
        lists = {}
        for key, inner in fields.items():
            if isinstance(inner, list) and self._holds_records(key, inner):
                lists[key] = inner
            elif key == "data" and isinstance(inner, dict):
                lists |= {f"data.{name}": it for name, it in self._lists_in(inner).items()}
        return lists

    def _holds_records(self, key: str, items: list[Any]) -> bool:
        if not items or not isinstance(items[0], dict):
            return key in self.keys and not items
        name = self._format_of(items[0])
        if key not in self.keys:  # Rows there would be the turns of this one record.
            return name not in (None, "spreadsheet", "feedback")
        return not is_message(items[0]) or "conversation_id" in items[0] | dict(self._mapping)
