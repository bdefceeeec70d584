"""What a span's attributes mean under the GenAI, OpenLLMetry and OpenInference conventions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import unpacked
from curator.ingest.dialogue.parts import Raw, first_of, text_of
from curator.ingest.joining.spans import Kind, Span
from curator.ingest.ratings import Score
from evaluator.jsontext import dig

Events = list[tuple[Any, Raw]]

THREAD_KEYS = (
    *("gen_ai.conversation.id", "session.id", "langfuse.session.id"),
    *(f"traceloop.association.properties.{it}_id" for it in ("session", "thread", "conversation")),
)
DESCRIBING_KEYS = ("user.id", "gen_ai.agent.name", "gen_ai.request.model", "llm.model_name")
OF_THE_TRACE = (*THREAD_KEYS, *DESCRIBING_KEYS)

_MODEL_PREFIXES = ("gen_ai", "llm", "openinference", "traceloop", "ai.", "gcp.vertex")
_OTHER_PREFIXES = (
    "input",
    "output",
    "tool",
    "retrieval",
    "annotations",
    "session",
    "user",
    "langfuse",
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["llm", "chat", "text_completion", "generate_content"], "model"),
    **dict.fromkeys(["tool", "execute_tool"], "tool"),
    **dict.fromkeys(["retriever", "retrieval"], "retriever"),
}
_KIND_KEYS = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "llm.request.type",
)
_INPUTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args"),
    *("ai.prompt.messages", "ai.prompt", "input.value", "traceloop.entity.input"),
    "gcp.vertex.agent.llm_request",
)
_OUTPUTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result"),
    *("gen_ai.retrieval.documents", "ai.response.text", "output.value", "traceloop.entity.output"),
    "gcp.vertex.agent.llm_response",
)


def relevant(attributes: Raw) -> Raw:
    """The attributes that are read, with any nesting spelt out in their keys."""
    flat: Raw = {}
    for key, value in attributes.items():
        if isinstance(value, dict) and not key.endswith(("arguments", "result", "value")):
            flat |= relevant({f"{key}.{inner}": it for inner, it in value.items()})
        elif key.startswith(_MODEL_PREFIXES + _OTHER_PREFIXES) and value is not None:
            flat[key] = value
    return flat


def is_about_a_model(attributes: Raw) -> bool:
    return any(key.startswith(_MODEL_PREFIXES) for key in attributes)


def described(span: Span, attributes: Raw, events: Events) -> Span:
    for _, of_event in events:
        attributes = {k: v for k, v in of_event.items() if k.startswith("gen_ai.")} | attributes
    sent = _messages(attributes, "gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages")
    seen = _messages(
        attributes, "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages"
    )
    sent, seen = sent or list(_sent_in(events)), seen or list(_seen_in(events))
    system = text_of(unpacked(attributes.get("gen_ai.system_instructions")))
    if system and sent and dig(sent, "0.role") != "system":
        sent = {"system": system, "messages": sent}
    documents = [it.get("document", it) for it in _indexed(attributes, "retrieval.documents")]
    tool_name = first_of(attributes, "gen_ai.tool.name", "tool.name", "ai.toolCall.name")
    call_id = first_of(attributes, "gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id")
    is_call = sent or attributes.keys() & {"gcp.vertex.agent.llm_request", "ai.prompt.messages"}
    named = first_of(attributes, *_KIND_KEYS)
    inferred: Kind = "tool" if tool_name else "model" if is_call else "other"
    given = sent or first_of(attributes, *_INPUTS)
    return replace(
        span,
        kind=_KINDS.get(str(named).lower(), "other") if named else inferred,
        name=str(tool_name or attributes.get("traceloop.entity.name") or span.name),
        input=given,
        output=seen or documents or first_of(attributes, *_OUTPUTS),
        tools=payloads.offered_tools({"tools": _definitions(attributes)})
        or payloads.offered_tools(given),
        call_id=call_id and str(call_id),
    )


def scores(attributes: Raw, events: Events) -> Iterator[Score]:
    """No convention has a place for an end user's feedback, so these are all evaluations."""
    for name, event in events:
        if name == "gen_ai.evaluation.result":
            result = {key.removeprefix("gen_ai.evaluation."): it for key, it in event.items()}
            value = first_of(result, "score.value", "score.label")
            yield Score(str(result.get("name")), value, result.get("explanation"), "", False)
    for entry in _indexed(attributes, "annotations"):
        note = entry.get("annotation", entry)
        value = first_of(note, "score", "label")
        yield Score(str(note.get("name")), value, note.get("explanation"), "", False)


def _messages(attributes: Raw, whole: str, *prefixes: str) -> Any:
    if listed := unpacked(attributes.get(whole)):
        return listed
    for prefix in prefixes:
        if isinstance(text := attributes.get(prefix), str):
            return text
        if entries := _indexed(attributes, prefix):
            role = "user" if "input" in whole else "assistant"
            return [_message(entry.get("message", entry), role) for entry in entries]
    return None


def _message(fields: Raw, default_role: str) -> Raw:
    contents = [it.get("message_content", it) for it in fields.get("contents") or ()]
    content = fields.get("content")
    if isinstance(content, str) and content.startswith('[{"'):
        content = unpacked(content) if '"type"' in content else content
    return {
        "role": fields.get("role") or default_role,
        "content": content or [{"type": "text"} | part for part in contents] or "",
        "tool_calls": [it.get("tool_call", it) for it in unpacked(fields.get("tool_calls")) or ()],
        "function_call": fields.get("function_call"),
        "tool_call_id": fields.get("tool_call_id"),
    }


def _sent_in(events: Events) -> Iterator[Raw]:
    for name, fields in events:
        if str(name).startswith("gen_ai.") and str(name).endswith(".message"):
            body = unpacked(fields.get("gen_ai.event.content")) or fields
            yield _message({"tool_call_id": body.get("id")} | body, name.split(".")[1])


def _seen_in(events: Events) -> Iterator[Raw]:
    for name, fields in events:
        if name == "gen_ai.choice":
            body = unpacked(fields.get("gen_ai.event.content")) or fields
            said = unpacked(body.get("message", body))
            yield _message(said if isinstance(said, dict) else {"content": said}, "assistant")


def _definitions(attributes: Raw) -> Any:
    return (
        first_of(attributes, "gen_ai.tool.definitions", "ai.prompt.tools")
        or [dig(entry, "tool.json_schema") for entry in _indexed(attributes, "llm.tools")]
        or [
            entry | {"parameters": unpacked(entry.get("parameters"))}
            for entry in _indexed(attributes, "llm.request.functions")
        ]
    )


def _indexed(attributes: Raw, prefix: str) -> list[Raw]:
    """The list that keys such as `prefix.10.message.role` spell out, in numeric order."""
    if isinstance(listed := unpacked(attributes.get(prefix)), list):
        return [_nested(entry) for entry in listed if isinstance(entry, dict)]
    start = f"{prefix}."
    below = {key[len(start) :]: it for key, it in attributes.items() if key.startswith(start)}
    entries = _nested({key: it for key, it in below.items() if key[:1].isdecimal()})
    return entries if isinstance(entries, list) else []


def _nested(flat: Raw) -> Any:
    branches: dict[str, Raw] = {}
    tree: Raw = {}
    for key, value in flat.items():
        head, dot, rest = key.partition(".")
        if dot:
            branches.setdefault(head, {})[rest] = value
        elif isinstance(value, list):
            tree[key] = [_nested(it) if isinstance(it, dict) else it for it in value]
        else:
            tree[key] = value
    tree |= {head: _nested(branch) for head, branch in branches.items()}
    return (
        [tree[key] for key in sorted(tree, key=int)]
        if tree and all(map(str.isdecimal, tree))
        else tree
    )
