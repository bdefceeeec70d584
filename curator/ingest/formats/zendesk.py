"""Zendesk's tickets, with their comments or their conversation log."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from curator.ingest.building import build, handed_over, people, picked, sortable_time
from curator.ingest.dialogue.dialects import read_dialogue
from curator.ingest.dialogue.markup import body_text
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.dialogue.roles import told_role
from curator.ingest.fields import rating_of, read_id
from curator.ingest.found import Found
from curator.ingest.ratings import feedback_of
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig

_TICKET_IN_LINK = re.compile(r"/tickets/(\d+)")
_LINKS = ("next_page", "previous_page", "links.next", "links.prev")
_NOT_THE_TICKETS_NAME = re.compile(
    r"(?:(?<=comments)|(?<=log))[\W_]?(?:page|p)[\W_]?\d+|page[\W_]?\d+|tickets?|comments?|conversation|log|events|[\W_]"
)
_LOG_ROLES = {"user": "user", "bot": "assistant", "agent": "human_agent"}
_TRANSCRIPT_LINE = re.compile(
    r"^\(\d\d?:\d\d:\d\d(?: [AP]M)?\) (?:([^:\n]{1,80}): )?", re.MULTILINE
)
_BOT_NAME = re.compile(r"bot\b|\bAI agent\b", re.IGNORECASE)
_ANONYMOUS = ("Web User", "Visitor")


def recognises(fields: Raw) -> bool:
    first = next(iter(_entries(fields)), None)
    if isinstance(first, dict) and ("author_id" in first or {"author", "content"} <= first.keys()):
        return True
    return _ticket(fields) is not None


def _ticket(fields: Raw) -> Raw | None:
    ticket = fields.get("ticket", fields)
    is_ticket = isinstance(ticket, dict) and ticket.keys() & {"requester_id", "requester"}
    return ticket if is_ticket and ticket.keys() & {"description", "comments"} else None


def _entries(fields: Raw) -> list[Raw]:
    entries = first_of(fields, "comments", "events") or dig(fields, "ticket.comments")
    return entries if isinstance(entries, list) else []


def read(record: Record) -> list[Piece]:
    """A page of comments has no ticket id, so it goes by its links, its neighbour or its name."""
    fields, path = record.value, PurePath(record.file)
    own_name = _NOT_THE_TICKETS_NAME.sub("", path.name.lower().partition(".")[0])
    by_name, by_position = f"{path.parent}/{own_name}", f"{record.file}:{record.number}"
    next_record = f"{record.file}:{record.number + 1}"
    if ticket := _ticket(fields):
        names = (f"{path.parent}/{ticket.get('id')}", *([] if record.number else [by_name]))
        return [Piece(_join, str(ticket.get("id")), record, aliases=(next_record, *names))]
    key = _ticket_id(fields) or (by_position if record.number else by_name)
    has_more = dig(fields, "meta.has_more") or fields.get("next_page")
    return [Piece(_join, key, record, aliases=(next_record,) if has_more else ())]


def _ticket_id(page: Raw) -> str | None:
    linked = _TICKET_IN_LINK.search(" ".join(str(dig(page, path)) for path in _LINKS))
    return read_id(
        page.get("ticket_id") or dig(page, "comments.0.ticket_id") or (linked and linked[1])
    )


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    """A ticket and a page that found no partner get a second chance, by how they open."""
    held = list(records)
    ticket, entries = _contents(held)
    if ticket and entries:
        yield _found(held)
        return
    author = _requester(ticket, entries)
    opening = ticket.get("description") if ticket else _text(entries[0])
    key = f"{author} {' '.join(str(opening).split())[:30]}"
    yield Piece(_join_strays, key, held[0].holding(held))


def _join_strays(records: Iterator[Record]) -> Iterator[Found]:
    groups: list[list[Record]] = [record.value for record in records]
    is_pair = sorted(bool(_contents(group)[0]) for group in groups) == [False, True]
    return map(_found, [groups[0] + groups[1]] if is_pair else groups)


def _contents(held: list[Record]) -> tuple[Raw, list[Raw]]:
    ticket = next(filter(None, (_ticket(record.value) for record in reversed(held))), {})
    listed = [entry for record in held for entry in _entries(record.value)]
    logged = [entry for entry in listed if "content" in entry]  # The log repeats the comments.
    unique = {str(entry.get("id") or n): entry for n, entry in enumerate(logged or listed)}
    return ticket, sorted(unique.values(), key=lambda it: sortable_time(it.get("created_at")))


def _requester(ticket: Raw, entries: list[Raw]) -> object:
    public = (entry.get("author_id") for entry in entries if entry.get("public", True))
    return ticket.get("requester_id") or dig(ticket, "requester.id") or next(public, None)


def _found(held: list[Record]) -> Found:
    ticket, entries = _contents(held)
    requester, mapping = _requester(ticket, entries), held[0].mapping
    embedded = [ticket.get(key) for key in ("requester", "submitter", "assignee")]
    listed = [user for record in held for user in record.value.get("users") or ()]
    users = {user.get("id"): user for user in (*embedded, *listed) if isinstance(user, dict)}
    said: list[tuple[str, str | None, str]] = []
    for entry in entries or [{"author_id": requester, "body": ticket.get("description")}]:
        author = entry.get("author") or users.get(entry.get("author_id"), {})
        role, name = (
            _role(entry, author, requester, mapping),
            first_of(author, "name", "display_name"),
        )
        text = _text(entry)
        if role != "note" and _TRANSCRIPT_LINE.match(text):
            said += _transcript(text, users.get(requester, {}).get("name"), mapping)
        elif text:
            said.append((role, name, text))
    if not said:
        raise ValueError("is a ticket in which nothing was said. Leave it out")
    messages = read_dialogue([{"role": role, "content": text} for role, _, text in said])
    names = [dig(ticket, "via.source.from.name"), users.get(requester, {}).get("name")]
    names += [name for role, name, _ in said if role != "assistant"]
    about = picked(ticket, "subject", "status", "priority", "tags") | {
        "id": ticket.get("id") or _ticket_id(held[0].value),
        "escalated": handed_over(messages),
        "people": people(name for name in names if not str(name).startswith(_ANONYMOUS)),
    }
    conversation = build(about, messages, (ticket or entries[0]).get("created_at"))
    rating = ticket.get("satisfaction_rating") or {}
    score = rating_of(str(rating.get("score")).removesuffix("_with_comment"))
    if feedback := score and feedback_of(score, rating.get("comment")):
        conversation["feedback"].append(feedback)
    return held[0].found(conversation, whole=bool(ticket) or "id" not in conversation)


def _role(entry: Raw, author: Raw, requester: object, mapping: Mapping[str, str]) -> str:
    if entry.get("public", dig(entry, "metadata.public")) is False:
        return "note"
    author_id = entry.get("author_id", author.get("zen:support:user_id"))
    if role := told_role(author_id, mapping) or _LOG_ROLES.get(str(author.get("type"))):
        return role
    if author_id == requester or author.get("role") == "end-user":
        return "user"
    is_bot = str(author_id) == "-1" or "bot" in str(dig(entry, "via.channel"))
    return "assistant" if is_bot or _BOT_NAME.search(str(author.get("name"))) else "human_agent"


def _text(entry: Raw) -> str:
    content = entry.get("content") or {}
    if plain := entry.get("body") or entry.get("plain_body") or content.get("text"):
        return "\n".join(filter(None, [str(plain), body_text("", entry.get("attachments"))]))
    shown = f"[{content['type']}]" if content.get("type") in ("image", "file") else None
    return body_text(
        entry.get("html_body") or content.get("body") or shown, entry.get("attachments")
    )


def _transcript(
    text: str, customer: str | None, mapping: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    """A chat arrives as one comment, with a time and a name before each message."""
    cut = _TRANSCRIPT_LINE.split(text)
    lines = [(name, said.strip()) for name, said in zip(cut[1::2], cut[2::2], strict=True) if name]
    roles = {
        name: told_role(name, mapping) or ("assistant" if _BOT_NAME.search(name) else "")
        for name, _ in lines
    }
    humans = [name for name, role in roles.items() if not role]
    likely = (name for name in humans if name == customer or name.startswith(_ANONYMOUS))
    user = next(likely, humans[0] if humans and "user" not in roles.values() else None)
    for name, said in lines:
        yield roles[name] or ("user" if name == user else "human_agent"), name, said
