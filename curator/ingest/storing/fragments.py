"""Puts a fragment of a thread in its place among the stored turns.

A fragment may be a retry, the next turns, a page of earlier ones, or may resend the history.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from curator.conversation import Conversation, history
from curator.ingest.storing.feedback import carried, combined
from curator.ingest.storing.merging import joined, longer, one_begins_the_other
from evaluator.messages import Message

# In the metadata of a fragment's first message. It orders fragments, and tells a retry from a
# user who really said the same thing again and got the same answer.
STARTED_AT = "turn_started_at"


@dataclass
class _Turn:
    """A message of the user's and all that follows it, from `start` in its conversation."""

    start: int
    messages: list[Message]
    time: datetime | None

    @property
    def steps(self) -> list[Any]:
        return history(self.messages)


# The turns of the result, each as the stored conversation and the fragment have it.
_Pairs = list[tuple[_Turn | None, _Turn | None]]


def with_fragment(stored: Conversation, fragment: Conversation) -> Conversation:
    old, new = _turns(stored), _turns(fragment)
    pairs = _overlapped(old, new) or _by_time(old, new, fragment.get("created_at"))
    messages = _prompt(stored) or _prompt(fragment)
    old_places = list(range(len(stored["messages"])))
    new_places = [0] * len(fragment["messages"])
    for old_turn, new_turn in pairs:
        fullest = _fullest(old_turn, new_turn)
        for turn, places in ((old_turn, old_places), (new_turn, new_places)):
            if turn:
                end = turn.start + len(turn.messages)
                places[turn.start : end] = [len(messages) + n for n in _places(turn, fullest)]
        messages += fullest
    kept = carried(stored, old_places, messages)
    added = carried(fragment, new_places, messages)
    result = joined(stored, fragment, messages, combined(kept, added, messages))
    if pairs and pairs[0][0] is None and "created_at" in fragment:
        result["created_at"] = fragment["created_at"]
    return result


def overlaps(stored: Conversation, fragment: Conversation) -> bool:
    return bool(_overlapped(_turns(stored), _turns(fragment)))


def _prompt(conversation: Conversation) -> list[Message]:
    """The system messages at the start, which every fragment may repeat."""
    messages = conversation["messages"]
    spoken = (index for index, message in enumerate(messages) if message["role"] != "system")
    return messages[: next(spoken, len(messages))]


def _turns(conversation: Conversation) -> list[_Turn]:
    turns: list[_Turn] = []
    first = len(_prompt(conversation))
    for index, message in enumerate(conversation["messages"][first:], first):
        stamp = message.get("metadata", {}).get(STARTED_AT)
        if not turns:
            turns.append(_Turn(index, [], _time(stamp or conversation.get("created_at"))))
        elif message["role"] == "user":
            turns.append(_Turn(index, [], _time(stamp)))
        turns[-1].messages.append(message)
    return turns


def _time(stamp: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(stamp)).astimezone()
    except (ValueError, OverflowError):
        return None


def _overlapped(old: list[_Turn], new: list[_Turn]) -> _Pairs:
    """The turns in order, if the two have some in common."""
    if not old or not new:
        return []
    # The time of a longer fragment may be that of its last turn, if it resends the others.
    is_alone = len(new) == 1
    same = {
        (i, j)
        for i, stored in enumerate(old)
        for j, arriving in enumerate(new)
        if _is_same(stored, arriving) and not (is_alone and _is_later(arriving, stored))
    }
    if among_old := _found_in_order(len(new), len(old), {(j, i) for i, j in same}):
        return [(turn, new[among_old[i]] if i in among_old else None) for i, turn in enumerate(old)]
    may_lead = (0, 0) in same or not _is_later(new[0], old[0])
    if may_lead and (among_new := _found_in_order(len(old), len(new), same)):
        return [(old[among_new[j]] if j in among_new else None, it) for j, it in enumerate(new)]
    for shared in range(min(len(old), len(new)), 0, -1):
        if all((len(old) - shared + n, n) in same for n in range(shared)):
            before, after = [None] * (len(old) - shared), [None] * (len(new) - shared)
            return list(zip([*old, *after], [*before, *new], strict=True))
        if may_lead and all((n, len(new) - shared + n) in same for n in range(shared)):
            before, after = [None] * (len(new) - shared), [None] * (len(old) - shared)
            return list(zip([*before, *old], [*new, *after], strict=True))
    return []


def _found_in_order(sought: int, among: int, same: set[tuple[int, int]]) -> dict[int, int]:
    """Each sought turn's number by the place where it is, or nothing if one is missing."""
    found: dict[int, int] = {}
    for place in range(among):
        if (len(found), place) in same:
            found[place] = len(found)
    return found if len(found) == sought else {}


def _by_time(old: list[_Turn], new: list[_Turn], started_at: str | None) -> _Pairs:
    if not new:
        return [(turn, None) for turn in old]
    place = next((n for n, turn in enumerate(old) if _is_later(turn, new[0])), len(old))
    if started_at:
        _stamp(new[0], started_at)
    if place == 0 and old and old[0].time:  # It was the conversation's time, which now changes.
        _stamp(old[0], old[0].time.isoformat())
    pairs: _Pairs = [(turn, None) for turn in old]
    pairs[place:place] = [(None, turn) for turn in new]
    return pairs


def _stamp(turn: _Turn, started_at: str) -> None:
    turn.messages[0] = first = turn.messages[0].copy()
    first["metadata"] = first.get("metadata", {}) | {STARTED_AT: started_at}


def _is_later(turn: _Turn, other: _Turn) -> bool:
    return bool(turn.time and other.time and turn.time > other.time)


def _is_same(stored: _Turn, arriving: _Turn) -> bool:
    old, new = stored.messages, arriving.messages
    if new[0]["role"] != "user":  # It goes on from a turn, and is stored as a part of that one.
        return _offset(arriving, old) is not None
    if old[0]["content"] != new[0]["content"]:
        return False
    for ends in ((old[0], new[0]), (old[-1], new[-1])):
        ids = {str(it["metadata"]["id"]) for it in ends if "id" in it.get("metadata", ())}
        if len(ids) > 1 and ends[0]["content"] == ends[1]["content"]:
            return False
    # A resent history often leaves out the calls that led to an answer.
    ends_alike = history(old[-1:]) == history(new[-1:])
    return ends_alike or one_begins_the_other(stored.steps, arriving.steps)


def _fullest(stored: _Turn | None, arriving: _Turn | None) -> list[Message]:
    old, new = (turn.messages if turn else [] for turn in (stored, arriving))
    if len(new) <= len(old):
        return old
    return longer(old, new) if one_begins_the_other(history(old), history(new)) else new


def _offset(turn: _Turn, messages: list[Message]) -> int | None:
    sought, steps = turn.steps, history(messages)
    return next((n for n in range(len(steps)) if steps[n : n + len(sought)] == sought), None)


def _places(turn: _Turn, fullest: list[Message]) -> list[int]:
    """Where each of the turn's messages is in the fullest form of that turn."""
    if (offset := _offset(turn, fullest)) is not None:
        return list(range(offset, offset + len(turn.messages)))
    return [0] + [len(fullest) - 1] * (len(turn.messages) - 1)
