"""Intercom's conversations, from its API and its webhooks."""

import re
from collections.abc import Iterator

from curator.ingest.building import build, handed_over, people, picked
from curator.ingest.dialogue.dialects import pair_results, read_dialogue
from curator.ingest.dialogue.markup import body_text
from curator.ingest.dialogue.parts import Raw, text_of
from curator.ingest.dialogue.roles import told_role
from curator.ingest.found import Found
from curator.ingest.ratings import feedback_of, rating_of_stars
from curator.ingest.records import Record
from evaluator.jsontext import dig

_CUSTOMERS = ("user", "lead", "contact", "visitor")
_HAND_OVERS = ("routed_to_team", "escalated", "procedure_handoff")
_BOT_ADDRESS = re.compile(r"operator\+.*@intercom\.")


def recognises(fields: Raw) -> bool:
    conversation = _unwrapped(fields)
    return conversation.get("type") == "conversation" and "source" in conversation


def _unwrapped(fields: Raw) -> Raw:
    item = dig(fields, "data.item") if fields.get("type") == "notification_event" else None
    return item if isinstance(item, dict) else fields


def read(record: Record) -> Iterator[Found]:
    fields = _unwrapped(record.value)
    listed = fields.get("conversation_parts")
    if listed is None:
        raise ValueError(
            "comes from a list of conversations, which leaves out the replies. "
            f"Fetch it with GET /conversations/{fields.get('id')}"
        )
    later = listed["conversation_parts"] if isinstance(listed, dict) else listed
    parts = [fields["source"] or {}, *later]
    roles = [_role(part, record) for part in parts]
    said = [it for part, role in zip(parts, roles, strict=True) for it in _messages(part, role)]
    if not said:
        raise ValueError("is a conversation in which nothing was said. Leave it out")
    messages = read_dialogue(said)
    pair_results(messages)
    agent = fields.get("ai_agent") or {}
    cited = dig(agent, "content_sources.content_sources") or ()
    replies = [message for message in messages if message["role"] == "assistant"]
    if cited and replies:
        replies[-1]["sources"] = [picked(source, "title", "url") for source in cited]
    names = (
        dig(part, "author.name")
        for part, role in zip(parts, roles, strict=True)
        if role != "assistant"
    )
    about = picked(fields, "id", "title", "state") | picked(agent, "resolution_state")
    about |= {
        "escalated": agent.get("resolution_state") in _HAND_OVERS or handed_over(messages),
        "tags": [tag.get("name") for tag in dig(fields, "tags.tags") or ()] or None,
        "people": people(names),
    }
    conversation = build(about, messages, fields.get("created_at"))
    overall = fields.get("conversation_rating") or {}
    votes = [
        (overall.get("rating"), overall.get("remark")),
        (agent.get("rating"), agent.get("rating_remark")),
    ]
    for stars, remark in dict.fromkeys(votes):
        if feedback := feedback_of(rating_of_stars(stars), remark):
            conversation["feedback"].append(feedback)
    # A webhook brings only the newest part.
    yield record.found(conversation, whole=fields is record.value)


def _role(part: Raw, record: Record) -> str:
    author = part.get("author") or {}
    if told := told_role(author.get("id"), record.mapping):
        return told
    if author.get("type") in _CUSTOMERS:
        return "user"
    is_bot = (
        author.get("type") == "bot" or author.get("from_ai_agent") or author.get("is_ai_answer")
    )
    return "assistant" if is_bot or _BOT_ADDRESS.match(str(author.get("email"))) else "human_agent"


def _messages(part: Raw, role: str) -> Iterator[Raw]:
    kind, action = str(part.get("part_type")), dig(part, "event_details.action")
    if kind == "custom_action_started" and action:
        yield {"role": "assistant", "content": "", "tool_calls": [{"name": action.get("name")}]}
    elif kind == "custom_action_finished" and action:
        result = text_of(action.get("result"))
        yield {"role": "tool", "content": result, "is_error": result == "failed"}
    elif text := body_text(part.get("body"), part.get("attachments")):
        subject = body_text(part.get("subject"))
        said = f"{subject}\n\n{text}" if subject else text
        yield {"role": "note" if kind.startswith("note") else role, "content": said}
