"""ShareGPT datasets, with the tool calls and preferences that LLaMA-Factory adds."""

from collections.abc import Iterator

from curator.conversation import rated_message
from curator.ingest.building import build
from curator.ingest.dialogue.dialects import is_message, read_dialogue, unpacked
from curator.ingest.dialogue.parts import Raw
from curator.ingest.fields import rating_of
from curator.ingest.found import Found
from curator.ingest.mapping import remapped
from curator.ingest.records import Record
from evaluator.jsontext import dig

_READ_KEYS = ("conversations", "system", "chosen", "kto_tag")


def recognises(fields: Raw) -> bool:
    return is_message(dig(fields, "conversations.0"))


def read(record: Record) -> Iterator[Found]:
    fields = remapped(record.value, record.mapping)
    system = [{"from": "system", "value": fields["system"]}] if fields.get("system") else []
    chosen = [fields["chosen"]] if is_message(fields.get("chosen")) else []
    turns = [*system, *fields["conversations"], *chosen]
    messages = read_dialogue([_with_calls(turn) for turn in turns], record.mapping)
    conversation = build({k: v for k, v in fields.items() if k not in _READ_KEYS}, messages)
    if rating := rating_of(fields.get("kto_tag")):
        conversation["feedback"].append({"rating": rating, "message": rated_message({}, messages)})
    yield record.found(conversation)


def _with_calls(turn: Raw) -> Raw:
    if not isinstance(turn, dict) or turn.get("from", turn.get("role")) != "function_call":
        return turn
    said = turn.get("value", turn.get("content"))
    if isinstance(calls := unpacked(said), str):
        return {"role": "assistant", "content": said}
    return {"role": "assistant", "content": "", "tool_calls": calls}
