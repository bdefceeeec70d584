"""Reads messages as any vendor or framework spells them."""

from collections.abc import Mapping
from typing import Any

from curator.ingest.dialogue import parts
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.dialogue.roles import EITHER_AGENT, ROLES, known_role, read_role
from evaluator import jsontext
from evaluator.messages import Message, Tool, ToolCall, read_messages, read_tools

_OUR_ROLES = frozenset(ROLES)
_CONTENT_KEYS = ("content", "parts", "text", "value")
_LANGCHAIN_KEYS = ("content", "tool_calls", "function_call", "tool_call_id", "name")
_UNSAID_ITEMS = ("reasoning", "item_reference", "compaction", "mcp_list_tools", "remove")


def read_dialogue(raw: Any, mapping: Mapping[str, str] = {}) -> list[Message]:
    """Raises ValueError naming the message that cannot be read."""
    if not isinstance(raw, list) or (not mapping and _is_ours(raw)):
        return read_messages(raw)
    respelt: list[Raw] = []
    for index, item in enumerate(raw):
        try:
            respelt += _respell(item, mapping)
        except ValueError as error:
            raise ValueError(f"message {index} {error}") from None
    has_assistant = any(message["role"] == "assistant" for message in respelt)
    for message in respelt:
        if message["role"] == EITHER_AGENT:
            message["role"] = "human_agent" if has_assistant else "assistant"
    return read_messages(respelt)


def _is_ours(raw: list[Any]) -> bool:
    try:
        for item in raw:
            content = item["content"]
            is_plain = type(content) is str or (content is None and "tool_calls" in item)
            if item["role"] not in _OUR_ROLES or not is_plain:
                return False
            if "additional_kwargs" in item:
                return False
    except (KeyError, TypeError):
        return False
    return True


def is_message(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) == 2 and isinstance(value[0], str) and bool(known_role(value[0], {}))
    if not isinstance(value, dict):
        return False
    kind = str(value.get("type"))
    if value.get("role") or "from" in value or _langchain_class(value) or _is_tool_item(value):
        return True
    return kind == "reasoning" or bool(known_role(kind, {}) and value.keys() & {"content", "data"})


def _respell(item: Any, mapping: Mapping[str, str]) -> list[Raw]:
    if isinstance(item, list) and is_message(item):
        item = {"role": item[0], "content": item[1]}
    if not isinstance(item, dict):
        raise ValueError("has no role. Give each message a 'role' and a 'content'")
    if "role" not in item:
        if item.get("type") in _UNSAID_ITEMS:
            return []
        if _is_tool_item(item):
            return _tool_item(item)
    if _langchain_class(item) or "additional_kwargs" in item or is_message(item.get("data")):
        item = _from_langchain(item)
    role_key = next((key for key in ("role", "from", "type") if key in item), None)
    if role_key is None:
        keys = ", ".join(item) or "none"
        raise ValueError(f"has no role. Its keys are: {keys:.100}. Name one in --map role=KEY")
    role = read_role(item[role_key], mapping)
    content_key = next((key for key in _CONTENT_KEYS if key in item), None)
    message = {key: it for key, it in item.items() if key not in (role_key, content_key)}
    message["role"] = role
    if message.get("type") == "message":
        del message["type"]
    if content_key is None:
        return [message]
    if not parts.are_parts(content := item[content_key]):
        return [message | {"content": None if content == [] else content}]
    pieces = parts.split(role, content)
    if spoken := [it for it in pieces if it["role"] == role and "tool_call_id" not in it]:
        if message.get("tool_calls"):  # LangChain lists each call in both places.
            for piece in spoken:
                piece.pop("tool_calls", None)
        spoken[-1].update(message | spoken[-1])
    elif message.get("tool_calls"):
        pieces.append(message)
    return pieces


def _langchain_class(item: Raw) -> str | None:
    path = item.get("id")
    if "kwargs" in item and isinstance(path, list) and path and "Message" in str(path[-1]):
        return str(path[-1]).partition("Message")[0]
    return None


def _from_langchain(item: Raw) -> Raw:
    fields = first_of(item, "kwargs", "data") or item
    known = {key: it for key, it in fields.items() if it} | {"content": fields.get("content")}
    known = (fields.get("additional_kwargs") or {}) | known
    message = {key: known[key] for key in _LANGCHAIN_KEYS if key in known}
    if invalid := fields.get("invalid_tool_calls"):
        message["tool_calls"] = [*(fields.get("tool_calls") or []), *invalid]
    role = fields.get("role") or _langchain_class(item) or str(fields.get("type"))
    is_error = fields.get("status") == "error"
    return message | {"role": role.removesuffix("MessageChunk"), "is_error": is_error}


def _is_tool_item(item: Raw) -> bool:
    kind = str(item.get("type"))
    return kind != "tool_call" and kind.endswith(("_call", "_call_output"))


def _tool_item(item: Raw) -> list[Raw]:
    """A call or a result of the Responses API. A hosted tool's item holds both."""
    call_id = first_of(item, "call_id", "id")
    output = first_of(item, "output", "results", "outputs", "error")
    result = {"role": "tool", "content": parts.text_of(output), "tool_call_id": call_id}
    result["is_error"] = bool(item.get("error"))
    if item["type"].endswith("_output"):
        return [result]
    call = {
        "id": call_id,
        "name": item.get("name") or item["type"].removesuffix("_call"),
        "arguments": first_of(item, "arguments", "input", "action", "queries", "code"),
    }
    asking = {"role": "assistant", "content": "", "tool_calls": [call]}
    return [asking] if output is None else [asking, result]


def pair_results(messages: list[Message]) -> None:
    """Give each result whose id matches no call the id of one that is waiting."""
    claimed = {message.get("tool_call_id") for message in messages}
    waiting: list[ToolCall] = []
    for message in messages:
        if message["role"] == "user":
            waiting = []
        waiting += message.get("tool_calls", ())
        if message["role"] == "tool":
            named = (call for call in waiting if call["id"] == message.get("tool_call_id"))
            unclaimed = (call for call in waiting if call["id"] not in claimed)
            if call := next(named, None) or next(unclaimed, None):
                message["tool_call_id"] = call["id"]
                waiting.remove(call)


def read_definitions(raw: Any) -> list[Tool]:
    """Tool definitions, also as JSON text or as Gemini groups them."""
    if not raw:
        return []
    raw = unpacked(raw)
    tools: list[Any] = []
    for tool in map(unpacked, raw if isinstance(raw, list) else [raw]):
        is_group = isinstance(tool, dict) and not tool.keys() & {"name", "type", "function"}
        grouped = is_group and first_of(tool, "function_declarations", "functionDeclarations")
        tools += grouped or [tool]
    return read_tools(tools)


def unpacked(value: Any) -> Any:
    """What JSON text holds, however many times it was encoded. Anything else is left alone."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = jsontext.loads_shallow(value)
        except ValueError:
            break
    return value
