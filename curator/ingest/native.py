"""casewright's own shape."""

from collections.abc import Mapping

from curator.conversation import Conversation
from curator.ingest.building import build
from curator.ingest.dialogue.dialects import read_dialogue
from curator.ingest.dialogue.parts import Raw
from curator.ingest.mapping import remapped, remapped_messages


def read(record: Raw, mapping: Mapping[str, str] = {}) -> Conversation:
    """Raises ValueError with the problem and the next step."""
    fields = remapped(record, mapping)
    if "functions" in fields and not fields.get("tools"):
        fields = remapped(fields, {"tools": "functions"})
    if "id" not in fields and "conversation_id" in fields:
        fields = fields | {"id": fields["conversation_id"]}
    raw = fields.get("messages")
    if mapping or isinstance(raw, str):
        raw = remapped_messages(raw, mapping)
    return build(fields, read_dialogue(raw, mapping))
