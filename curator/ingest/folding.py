"""A call log resends the history every time, so each call is folded into one that extends it."""

from collections.abc import Iterator

from curator.conversation import Conversation, history
from evaluator import jsontext

_MOST_HELD = 5000  # Conversations that may still be extended. It keeps memory flat.


class Folder:
    def __init__(self) -> None:
        self._held: dict[str, Conversation] = {}

    def add(self, conversation: Conversation) -> Iterator[Conversation]:
        """Hold the conversation, and give up any that can no longer be waited for."""
        key = conversation.get("id", "")
        for step in history(conversation["messages"]):
            key = jsontext.digest([key, step])
            if earlier := self._held.pop(key, None):
                new = [
                    entry for entry in conversation["feedback"] if entry not in earlier["feedback"]
                ]
                conversation["feedback"] = earlier["feedback"] + new
                conversation["escalated"] |= earlier["escalated"]
        self._held[key] = conversation
        if len(self._held) > _MOST_HELD:
            yield self._held.pop(next(iter(self._held)))

    def remaining(self) -> Iterator[Conversation]:
        return iter(self._held.values())
