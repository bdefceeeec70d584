"""Moves a record's fields to where `--map` says that ours are."""

from collections.abc import Mapping
from typing import Any

from curator.ingest.building import FIELDS
from curator.ingest.dialogue.dialects import unpacked
from curator.ingest.dialogue.parts import Raw
from evaluator import jsontext


def remapped(fields: Raw, mapping: Mapping[str, str]) -> Raw:
    if not mapping:
        return fields
    paths = {name: path for name, path in mapping.items() if name in FIELDS}
    if "conversation_id" in mapping:
        paths.setdefault("id", mapping["conversation_id"])
    found = {name: value_at(fields, path) for name, path in paths.items()}
    if "comment" in mapping and (comment := value_at(fields, mapping["comment"])):
        found["feedback"] = {
            "rating": found.get("feedback", fields.get("feedback")),
            "comment": comment,
        }
        paths["comment"] = mapping["comment"]
    displaced = {
        f"source_{name}": fields[name]
        for name in paths.keys() & FIELDS
        if fields.get(name) not in (None, found[name])
    }
    return {key: it for key, it in fields.items() if key not in paths.values()} | displaced | found


def value_at(fields: Any, path: str) -> Any:
    """`a+b` joins two values, for an id that is in parts."""
    value = jsontext.dig(fields, path)
    if value is None and "+" in path:
        values = [jsontext.dig(fields, part) for part in path.split("+")]
        return None if None in values else "-".join(map(str, values))
    return value


def remapped_messages(raw: Any, mapping: Mapping[str, str]) -> Any:
    """A list of messages or exchanges, with the keys that `--map` names given ours."""
    raw = unpacked(raw)
    if not isinstance(raw, list):
        return raw
    if "question" in mapping or "answer" in mapping:
        sides = {
            "user": mapping.get("question", "question"),
            "assistant": mapping.get("answer", "answer"),
        }
        said = ((role, jsontext.dig(item, path)) for item in raw for role, path in sides.items())
        return [{"role": role, "content": text} for role, text in said if text is not None]
    paths = {name: mapping[name] for name in ("role", "content") if name in mapping}
    return [_renamed(item, paths) if paths and isinstance(item, dict) else item for item in raw]


def _renamed(item: Raw, paths: dict[str, str]) -> Raw:
    found = {
        name: it for name, path in paths.items() if (it := jsontext.dig(item, path)) is not None
    }
    moved = {paths[name].partition(".")[0] for name in found}
    return {key: it for key, it in item.items() if key not in moved} | found
