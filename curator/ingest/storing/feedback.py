"""Feedback counts once, however many exports repeat it, and stays on the reply that it rates."""

from collections.abc import Sequence

from curator.conversation import Conversation, Feedback, rated_message
from evaluator.messages import Message


def carried(
    source: Conversation,
    positions: Sequence[int],
    messages: list[Message],
    repeated: Sequence[Feedback] = (),
) -> list[Feedback]:
    """The source's feedback, once its messages are at these positions among `messages`.

    An entry that names no message is about the last reply. If that is no longer the last, the
    entry is pinned to it, unless a longer export has `repeated` it as a rating of the whole.
    """
    of_the_whole = [entry for entry in repeated if "message" not in entry]
    entries = []
    for entry in source["feedback"]:
        target = positions[rated_message(entry, source["messages"])]
        can_float = "message" not in entry and (
            target == rated_message(entry, messages)
            or any(_agree(entry, other) for other in of_the_whole)
        )
        entries.append(entry if can_float else entry | Feedback(message=target))
    return entries


def combined(
    stored: list[Feedback], arriving: list[Feedback], messages: list[Message]
) -> list[Feedback]:
    """One export may have a vote's rating and another its comment. They become one entry."""
    entries = list(stored)
    for new in arriving:
        if new in entries:
            continue
        for index, old in enumerate(entries):
            is_on_same_reply = rated_message(old, messages) == rated_message(new, messages)
            if is_on_same_reply and _agree(old, new) and old not in arriving:
                if "comment" in new and "comment" not in old:
                    entries[index] = old | new
                break
        else:
            entries.append(new)
    return entries


def _agree(one: Feedback, other: Feedback) -> bool:
    comments = {entry.get("comment") for entry in (one, other)}
    ids = {str(it["metadata"]["id"]) for it in (one, other) if "id" in it.get("metadata", ())}
    return one.get("rating") == other.get("rating") and len(comments - {None}) < 2 and len(ids) < 2
