"""Says what was seen in a record of no known format, and how it might be read."""

import shlex
from collections.abc import Iterator
from typing import Any

from curator.ingest.dialogue.parts import Raw, first_of

_NOT_LOGS = {
    "user_scenario": "is a benchmark's task definition, which holds no conversation. "
    "Import the results of running the benchmark instead",
    "cases": "is a dataset, and not a log. Use `casewright dataset import`",
}
_ROLE_KEYS = ("role", "from", "speaker", "sender", "author", "who")
_CONTENT_KEYS = ("content", "parts", "value", "text", "message", "body", "utterance")
_DEEPEST_SEARCH = 3


def describe(value: Any) -> str:
    if not isinstance(value, dict):
        return f"is {value!r:.40}, not a conversation. Give an object with 'messages'"
    if verdict := next((it for key, it in _NOT_LOGS.items() if key in value), None):
        return verdict
    return f"is not in a known format. {advice(value)}"


def advice(fields: Raw) -> str:
    seen = f"Its keys are: {', '.join(list(fields)[:12]) or 'none':.200}."
    lists = list(_lists_of_objects(fields, "", _DEEPEST_SEARCH))
    for path, first in lists:
        if role := next((key for key in _ROLE_KEYS if key in first), None):
            content = next((key for key in _CONTENT_KEYS if first_of(first, key)), "content")
            paths = {"messages": path, "role": role, "content": content}
            maps = (f"--map {name}={shlex.quote(it)}" for name, it in paths.items() if it != name)
            return f"{seen} The messages seem to be under '{path}': use {' '.join(maps)}"
    where = f"--map messages={shlex.quote(lists[0][0]) if lists else 'PATH'}"
    return (
        f"{seen} Say where the messages are with {where}, or --map question=PATH --map answer=PATH"
    )


def _lists_of_objects(fields: Raw, prefix: str, depth: int) -> Iterator[tuple[str, Raw]]:
    for key, value in fields.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value[0]
        elif isinstance(value, dict) and depth > 1:
            yield from _lists_of_objects(value, f"{prefix}{key}.", depth - 1)
