"""A bug report as a conversation: the reporter is the user, and others' comments are notes."""

from collections.abc import Iterable
from typing import Any

from curator.conversation import Conversation
from curator.ingest.building import build
from curator.ingest.dialogue.parts import Raw, text_of
from evaluator.messages import Message


def bug_report(
    about: Raw, title: Any, body: Any, time: Any, comments: Iterable[tuple[bool, Any]]
) -> Conversation:
    """Each comment comes with whether the reporter wrote it."""
    if not (opening := "\n\n".join(filter(None, [text_of(title), text_of(body)]))):
        raise ValueError("is a bug report with no title and no text. Leave it out")
    messages: list[Message] = [{"role": "user", "content": opening}]
    for by_reporter, text in comments:
        if text:
            messages.append({"role": "user" if by_reporter else "note", "content": text_of(text)})
    return build(about | {"bug_report": True}, messages, time)
