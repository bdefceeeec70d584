"""Open WebUI's exports of chats and of feedback. A chat is a tree, with one active branch."""

import html
import re
from collections.abc import Iterator

from curator.conversation import Conversation, Feedback
from curator.ingest.building import build, people, picked
from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.attachments import placeholder
from curator.ingest.dialogue.dialects import read_dialogue, unpacked
from curator.ingest.dialogue.parts import Raw, first_of, text_of
from curator.ingest.fields import rating_of, read_id
from curator.ingest.found import LateFeedback
from curator.ingest.ratings import add_feedback, feedback_of
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig
from evaluator.messages import Message

_DETAILS = re.compile(
    r'<details\s+type="(tool_calls|reasoning)"((?:\s+[\w-]+="[^"]*")*+)\s*>'
    r"\s*+(?:<summary>[^\n]{0,500}?</summary>)?(.*?)(?:</details>|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')


def recognises(fields: Raw) -> bool:
    if "history" not in fields and "chat" not in fields:
        return _is_feedback(fields)
    chat = _chat(fields)
    is_tree = isinstance(dig(chat, "history.messages"), dict)
    return is_tree or (chat is not fields and "messages" in chat)


def _is_feedback(fields: Raw) -> bool:
    return "meta" in fields and "data" in fields and dig(fields, "meta.message_id") is not None


def _chat(fields: Raw) -> Raw:
    chat = fields.get("chat")
    return chat if isinstance(chat, dict) else fields


def read(record: Record) -> list[Piece]:
    fields = record.value
    chat_id = dig(fields, "meta.chat_id") if _is_feedback(fields) else _chat_id(fields)
    return [Piece(_join, read_id(chat_id) or f"{record.file}:{record.number}", record)]


def _chat_id(fields: Raw) -> str | None:
    return read_id(fields.get("id") or _chat(fields).get("id"))


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    held = list(records)
    votes = [record for record in held if _is_feedback(record.value)]
    chats = [record for record in held if not _is_feedback(record.value)] or [
        vote.holding(snapshot | {"id": dig(vote.value, "meta.chat_id")})
        for vote in votes
        if (snapshot := dig(vote.value, "snapshot.chat")) and recognises(snapshot)
    ]
    if not chats:
        for vote in votes:
            if feedback := _feedback(vote.value["data"]):
                chat_id, message_id = (
                    read_id(vote.value["meta"].get(key)) for key in ("chat_id", "message_id")
                )
                yield LateFeedback(vote.place, chat_id, message_id, feedback)
        return
    fullest = max(reversed(chats), key=lambda record: len(_nodes(_chat(record.value))))
    yield fullest.found(_conversation(fullest.value, [vote.value for vote in votes]))


def _conversation(fields: Raw, votes: list[Raw]) -> Conversation:
    chat = _chat(fields)
    nodes = _nodes(chat)
    system = dig(chat, "params.system") or chat.get("system")
    messages: list[Message] = [{"role": "system", "content": text_of(system)}] if system else []
    index_of = {}
    for node_id in _ancestry(nodes, dig(chat, "history.currentId")):
        messages += _messages(nodes[node_id], node_id)
        index_of[node_id] = len(messages) - 1
    if not index_of:
        raise ValueError("is a chat with no messages. Leave it out")
    names = (dig(it, "user.name") or it.get("user_name") for it in (fields, *votes))
    about = picked(chat, "title", "models") | picked(fields, "title", "user_id")
    about |= {
        "id": _chat_id(fields),
        "tags": dig(fields, "meta.tags") or None,
        "people": people(names),
    }
    conversation = build(about, messages, fields.get("created_at") or chat.get("timestamp"))
    ratings = [(node_id, node.get("annotation")) for node_id, node in nodes.items()]
    ratings += [(str(vote["meta"]["message_id"]), vote["data"]) for vote in votes]
    for node_id, rating in ratings:
        if feedback := _feedback(rating):
            add_feedback(conversation["feedback"], _placed(feedback, node_id, nodes, index_of))
    return conversation


def _nodes(chat: Raw) -> dict[str, Raw]:
    if tree := dig(chat, "history.messages"):
        return dict(tree)
    listed = chat.get("messages") or []
    ids = [str(node.get("id") or index) for index, node in enumerate(listed)]
    parents = zip(ids, [None, *ids], listed, strict=False)
    return {node_id: {"parentId": parent} | node for node_id, parent, node in parents}


def _ancestry(nodes: dict[str, Raw], leaf: str | None) -> list[str]:
    path: dict[str, None] = {}
    node_id = leaf if leaf in nodes else next(reversed(nodes), None)
    while node_id in nodes and node_id not in path:
        path[node_id] = None
        node_id = nodes[node_id].get("parentId")
    return list(reversed(path))


def _placed(
    feedback: Feedback, node_id: str, nodes: dict[str, Raw], index_of: dict[str, int]
) -> Feedback:
    """Feedback on a reply that was replaced goes to the one in its place, with the rated text."""
    if node_id in index_of:
        return feedback | {"message": index_of[node_id]}
    if node_id not in nodes:
        return feedback
    active = list(index_of)
    depth = min(len(_ancestry(nodes, node_id)), len(active))
    rated = {"rated_reply": _messages(nodes[node_id], node_id)[-1]["content"]}
    return feedback | {"message": index_of[active[depth - 1]], "metadata": rated}


def _feedback(rating: Raw | None) -> Feedback | None:
    if not rating:
        return None
    return feedback_of(rating_of(rating.get("rating")), first_of(rating, "comment", "reason"))


def _messages(node: Raw, node_id: str) -> list[Message]:
    text = text_of(node.get("content"))
    if node.get("role") != "assistant":
        attached = [
            placeholder(it.get("content_type") or it.get("type")) for it in node.get("files") or ()
        ]
        return read_dialogue([{"role": node.get("role"), "content": "\n".join([text, *attached])}])
    items = node.get("output")
    messages = payloads.answered(items) if isinstance(items, list) else []
    messages = messages or read_dialogue(list(_split(text or text_of(dig(node, "error.content")))))
    messages[-1]["metadata"] = {"id": node_id} | picked(node, "model")
    if sources := [
        it for entry in first_of(node, "sources", "citations") or () for it in _sources(entry)
    ]:
        messages[-1]["sources"] = sources
    return messages


def _split(text: str) -> Iterator[Raw]:
    """A reply's text holds its tool calls and its reasoning, as HTML."""
    said, at, has_called = "", 0, False
    for block in _DETAILS.finditer(text):
        said, at = said + text[at : block.start()], block.end()
        fields = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(block[2])}
        if block[1] == "tool_calls" and fields.get("name"):
            call = picked(fields, "id", "name") | {"arguments": unpacked(fields.get("arguments"))}
            yield {"role": "assistant", "content": said.strip(), "tool_calls": [call]}
            if result := fields.get("result") or html.unescape(block[3]).strip():
                yield {"role": "tool", "content": text_of(unpacked(result))}
            said, has_called = "", True
    rest = (said + text[at:]).strip() if at else text
    if rest or not has_called:
        yield {"role": "assistant", "content": rest}


def _sources(entry: Raw) -> list[Raw]:
    title = dig(entry, "source.name") or entry.get("title")
    texts = entry.get("document") or [None]
    return [
        picked({"title": title, "text": text}, "title", "text") for text in texts if title or text
    ]
