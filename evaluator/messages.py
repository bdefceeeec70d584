"""Messages and tools, and how the spellings that logs and people use are read into them.

These are plain dicts: imports handle millions of them, and agents receive them as they are.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from evaluator import jsontext

Role = Literal["system", "user", "assistant", "tool", "human_agent", "note"]


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: Any


class Message(TypedDict):
    role: Role
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]
    is_error: NotRequired[bool]
    sources: NotRequired[list[dict[str, Any]]]
    metadata: NotRequired[dict[str, Any]]


class Tool(TypedDict):
    name: str
    description: NotRequired[str]
    parameters: NotRequired[dict[str, Any]]


_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
    "human_agent": "human_agent",
    "note": "note",
}
_KNOWN_KEYS = frozenset({*Message.__annotations__, "function_call", "refusal"})
_ATTACHMENTS = {"image_url": "image", "input_audio": "audio", "image": "image", "file": "file"}


def read_messages(raw: Any) -> list[Message]:
    """Messages in our shape or OpenAI's. Raises ValueError naming the one that cannot be read."""
    if not isinstance(raw, list) or not raw:
        raise ValueError("the messages should be a list with at least one message")
    messages = []
    unanswered: list[ToolCall] = []
    for index, item in enumerate(raw):
        try:
            message = _read_message(item, index)
        except ValueError as error:
            raise ValueError(f"message {index} {error}") from None
        if "tool_calls" in message:
            unanswered = list(message["tool_calls"])
        elif message["role"] == "tool":
            _pair(message, item.get("name"), unanswered)
            if message.get("tool_call_id") != item.get("tool_call_id"):
                # Read again, so that its keys are in the order of a result that came with its id.
                message = _read_message(message, index)
        messages.append(message)
    return messages


def _pair(result: Message, tool_name: Any, unanswered: list[ToolCall]) -> None:
    """Give a result that names no call the id of the call that it answers."""
    if "tool_call_id" not in result and unanswered:
        named = (call for call in unanswered if call["name"] == tool_name)
        result["tool_call_id"] = next(named, unanswered[0])["id"]
    unanswered[:] = [call for call in unanswered if call["id"] != result.get("tool_call_id")]


def _read_message(raw: Any, index: int) -> Message:
    if not isinstance(raw, dict) or "role" not in raw:
        raise ValueError("has no role. Give each message a 'role' and a 'content'")
    spelt = str(raw["role"])
    role = _ROLES.get(spelt) or _ROLES.get(spelt.strip().lower())
    if role is None:
        known = ", ".join(dict.fromkeys(_ROLES.values()))
        raise ValueError(f"has the unknown role {raw['role']!r:.40}. Use one of: {known}")
    content = raw.get("content")
    message: Message = {
        "role": role,
        "content": content if type(content) is str else _text(content),
    }
    if len(raw) != 2 or "content" not in raw:
        _read_details(raw, message, index)
    return message


def _read_details(raw: dict[str, Any], message: Message, index: int) -> None:
    if calls := raw.get("tool_calls") or raw.get("function_call"):
        message["tool_calls"] = [
            {
                "id": str(call.get("id") or f"call_{index}_{position}"),
                "name": name,
                "arguments": args,
            }
            for position, call in enumerate(calls if isinstance(calls, list) else [calls])
            for name, args in [read_call(call)]
        ]
    if raw.get("tool_call_id") not in (None, ""):
        message["tool_call_id"] = str(raw["tool_call_id"])
    if raw.get("is_error") is True:
        message["is_error"] = True
    if sources := raw.get("sources"):
        message["sources"] = read_sources(sources)
    if raw.get("refusal") and not message["content"]:
        message["content"] = _text(raw["refusal"])
    if others := unknown_fields(raw, _KNOWN_KEYS):
        has_said_nothing = not raw.keys() & {"content", "tool_calls", "function_call", "refusal"}
        if has_said_nothing:
            raise ValueError(f"has no 'content', only {', '.join(others)}. Put its text there")
        message["metadata"] = others


def unknown_fields(raw: dict[str, Any], known: frozenset[str]) -> dict[str, Any]:
    """A record's metadata, together with the fields that have no place of their own."""
    metadata = raw.get("metadata") or {}
    others = {key: value for key, value in raw.items() if key not in known and value is not None}
    return others | (metadata if isinstance(metadata, dict) else {"metadata": metadata})


def _text(content: Any) -> str:
    if content is None:
        return ""
    if isinstance(content, list) and all(map(_is_part, content)):
        return "\n".join(map(_part_text, content))
    return jsontext.as_text(content)


def _is_part(part: Any) -> bool:
    if not isinstance(part, dict):
        return False
    kind = str(part.get("type"))
    if kind in ("tool_use", "tool_result"):
        raise ValueError(
            f"has a '{kind}' block, which is not read. Use 'tool_calls' and role 'tool'"
        )
    return kind in _ATTACHMENTS or kind == "refusal" or (kind.endswith("text") and "text" in part)


def _part_text(part: dict[str, Any]) -> str:
    if kind := _ATTACHMENTS.get(part["type"]):
        return f"[{kind}]"
    return jsontext.as_text(part.get("text") or part.get("refusal") or "")


def read_call(raw: Any) -> tuple[str, Any]:
    """A tool call's name and arguments. Arguments that are not JSON stay as text."""
    call = raw.get("function", raw) if isinstance(raw, dict) else None
    if not isinstance(call, dict) or not call.get("name"):
        raise ValueError("has a tool call with no name. Give each call a 'name'")
    arguments = call.get("arguments", call.get("args"))
    if jsontext.is_null(arguments) or arguments == "":
        return str(call["name"]), {}
    if isinstance(arguments, str):
        try:
            parsed = jsontext.loads_shallow(arguments)
        except ValueError:
            parsed = None
        arguments = parsed if isinstance(parsed, dict) else arguments
    return str(call["name"]), arguments


def read_sources(raw: Any) -> list[dict[str, Any]]:
    sources = raw if isinstance(raw, list) else [raw]
    return [source if isinstance(source, dict) else {"text": source} for source in sources]


def read_tools(raw: Any) -> list[Tool]:
    """Tool definitions: bare names, our shape or OpenAI's."""
    if not isinstance(raw, list):
        raise ValueError("the tools should be a list. Give each tool's name or definition")
    return [_read_tool({"name": item} if isinstance(item, str) else item) for item in raw]


def _read_tool(raw: Any) -> Tool:
    fields = raw.get("function", raw) if isinstance(raw, dict) else None
    if not isinstance(fields, dict) or not (name := fields.get("name") or fields.get("type")):
        raise ValueError("a tool has no name. Give each tool a 'name'")
    tool: Tool = {"name": str(name)}
    if description := fields.get("description"):
        tool["description"] = str(description)
    if isinstance(parameters := fields.get("parameters") or fields.get("input_schema"), dict):
        tool["parameters"] = parameters
    return tool


def results_of_calls(messages: list[Message]) -> dict[tuple[int, int], int]:
    """For each answered call, as (message, position), the message that holds its result.

    Logs reuse call ids, so a result belongs to the latest unanswered call with its id.
    """
    results = {}
    unanswered: dict[str, list[tuple[int, int]]] = {}
    for index, message in enumerate(messages):
        for position, call in reversed(list(enumerate(message.get("tool_calls", ())))):
            unanswered.setdefault(call["id"], []).append((index, position))
        if waiting := unanswered.get(message.get("tool_call_id", "")):
            results[waiting.pop()] = index
    return results
