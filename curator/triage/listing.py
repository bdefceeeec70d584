"""A conversation's row in the store: its body, and all that the inbox derives from it."""

from datetime import datetime
from typing import Any

from curator.conversation import Conversation
from curator.triage.ranking import bit_of, score, strongest_first
from curator.triage.signals import find_signals
from evaluator import jsontext

_OPENING_LENGTH = 200


def listing(conversation: Conversation) -> dict[str, Any]:
    messages, signals = conversation["messages"], find_signals(conversation)
    said = [m["content"] for m in messages if m["role"] not in ("system", "tool")]
    said += [feedback.get("comment", "") for feedback in conversation["feedback"]]
    opening = next((m["content"] for m in messages if m["role"] == "user"), messages[0]["content"])
    created_at = conversation.get("created_at")
    return {
        "source_id": conversation.get("id"),
        "created_at": datetime.fromisoformat(created_at) if created_at else None,
        "score": score(signals, len(messages)),
        "signal_bits": sum({bit_of(signal.name) for signal in signals}),
        "signals": jsontext.dumps(strongest_first(signals)).decode(),
        "message_count": len(messages),
        "opening": opening[:_OPENING_LENGTH],
        "searchable": "\n".join(said).casefold(),
        "body": jsontext.dumps(conversation).decode(),
    }
