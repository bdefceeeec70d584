"""Finds the messages in what a model or an app was given, and in what it gave back."""

from typing import Any

from curator.ingest.dialogue import parts
from curator.ingest.dialogue.dialects import is_message, read_definitions, read_dialogue, unpacked
from curator.ingest.dialogue.parts import Raw, first_of
from evaluator import jsontext
from evaluator.messages import Message, Tool

_HISTORY_KEYS = ("chat_history", "history")
_SYSTEM_KEYS = (
    "system",
    "instructions",
    "system_instruction",
    "systemInstruction",
    "system_prompt",
)
_INPUT_KEYS = (
    *("messages", "contents", "question", "query", "user_input", "user_message", "input"),
    *("message", "new_message", "prompt", "prompts", "text", "inputs", "kwargs", "args"),
)
_OUTPUT_KEYS = (
    *("messages", "answer", "final_output", "output", "message", "response", "reply", "result"),
    *("completion", "generation", "content", "text", "outputs"),
)
_ALTERNATIVES = ("choices", "candidates", "generations")
_SAID = ("role", "content", "parts", "tool_calls", "function_call", "refusal")


def asked(payload: Any) -> list[Message]:
    """The messages of a request, its system prompt first. Empty if none can be found."""
    return _read(_asked(unpacked(payload)))


def answered(payload: Any) -> list[Message]:
    return _read(_answered(unpacked(payload)))


def offered_tools(payload: Any) -> list[Tool]:
    payload = unpacked(payload)
    if isinstance(payload, list):
        raw = [item["content"] for item in payload if _is_definition(item)]
    elif isinstance(payload, dict):
        raw = first_of(payload, "tools", "functions") or jsontext.dig(payload, "config.tools")
    else:
        return []
    try:
        return read_definitions(raw)
    except ValueError:  # A hosted tool that is only a setting is no reason to lose the messages.
        return []


def _read(items: list[Any]) -> list[Message]:
    said = [it for it in items if not isinstance(it, dict) or not _says_nothing(it)]
    return read_dialogue(said) if said else []


def _says_nothing(item: Raw) -> bool:
    if item.get("type") == "reasoning" or _is_definition(item):
        return True
    content = first_of(item, "content", "parts")
    only_thinks = parts.are_parts(content) and not parts.split("assistant", content)
    return only_thinks and not item.get("tool_calls")


def _is_definition(item: Any) -> bool:
    """Langfuse lists a model's tools among its messages."""
    if not isinstance(item, dict) or item.get("role") != "tool" or "tool_call_id" in item:
        return False
    content = item.get("content")
    return isinstance(content, dict) and bool(content.keys() & {"function", "input_schema"})


def _asked(payload: Any) -> list[Any]:
    if not isinstance(payload, dict) or is_message(payload):
        return _items(payload, "user")
    found = next(filter(None, (_asked(_inner(payload, key)) for key in _INPUT_KEYS)), [])
    if not found:
        return []
    system = first_of(payload, *_SYSTEM_KEYS) or jsontext.dig(payload, "config.system_instruction")
    if isinstance(system, dict):
        system = first_of(system, "parts", "content")
    history = first_of(payload, *_HISTORY_KEYS)
    earlier = history if isinstance(history, list) and all(map(is_message, history)) else []
    prompt = [{"role": "system", "content": parts.text_of(system)}] if system else []
    return [*prompt, *earlier, *found]


def _answered(payload: Any) -> list[Any]:
    if not isinstance(payload, dict):
        return _items(payload, "assistant")
    if payload.get("role"):  # Its other fields describe the call.
        return [{key: payload[key] for key in (*_SAID, "additional_kwargs") if key in payload}]
    if is_message(payload):
        return [payload]
    if isinstance(first := first_of(payload, *_ALTERNATIVES), list):
        while isinstance(first, list) and first:
            first = first[0]
        return _answered(first)
    if calls := first_of(payload, "tool_calls", "toolCalls"):
        named = [
            call if "function" in call else {**call, "type": "tool_call"}
            for call in unpacked(calls)
        ]
        text = parts.text_of(first_of(payload, "content", "text"))
        if "function" in named[0]:
            return [{"role": "assistant", "content": text, "tool_calls": named}]
        return [{"role": "assistant", "content": [{"text": text}, *named]}]
    return next(filter(None, (_answered(_inner(payload, key)) for key in _OUTPUT_KEYS)), [])


def _inner(payload: Raw, key: str) -> Any:
    value = payload.get(key)
    return unpacked(value) if key == "messages" else value


def _items(payload: Any, role: str) -> list[Any]:
    if isinstance(payload, dict):
        return [payload]
    if isinstance(payload, str):
        return [{"role": role, "content": payload}] if payload.strip() else []
    if not isinstance(payload, list) or not payload:
        return []
    if any(map(is_message, payload)):
        return [item for item in payload if is_message(item)]
    if parts.are_parts(payload):
        return [{"role": role, "content": payload}]
    if len(payload) > 1 and not isinstance(payload[0], list):
        return []
    return _asked(payload[0]) if role == "user" else _answered(payload[0])
