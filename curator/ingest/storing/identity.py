"""How the store knows a conversation, or one of its messages, when it comes again."""

import hashlib
from typing import Any

from curator.conversation import Conversation, history
from evaluator import jsontext

_LENGTH = 16
# Long enough to tell apart the few conversations with one id, and too short to give a text away.
_STEP_HASH_LENGTH = 8


def family_of(identity: str | list[Any]) -> str:
    """Shared by conversations with one source id or, where there is none, one history."""
    return jsontext.digest(identity)[:_LENGTH]


def tombstone_family(conversation: Conversation) -> str:
    """With no id, what every longer and earlier part shares: all up to the user's first words."""
    messages = conversation["messages"]
    asked = next((index for index, it in enumerate(messages) if it["role"] == "user"), 0)
    return family_of(conversation.get("id") or history(messages[: asked + 1]))


def step_hashes(conversation: Conversation) -> list[str]:
    """Each hash covers the history up to one message."""
    hashes, so_far = [], ""
    for step in history(conversation["messages"]):
        so_far = jsontext.digest([so_far, step])
        hashes.append(so_far[:_STEP_HASH_LENGTH])
    return hashes


def message_key(message_id: object) -> str:
    return hashlib.sha256(str(message_id).encode()).hexdigest()[:_LENGTH]


def message_keys(conversation: Conversation) -> set[str]:
    return {
        message_key(message["metadata"]["id"])
        for message in conversation["messages"]
        if "metadata" in message and "id" in message["metadata"]
    }
