"""Reads the steps of one trace as a turn: what the user said, and what the agent said and did.

The outermost span knows what the user really sent and saw. The model calls know the system
prompt, the history and the tool calls, but some of them are a sub-agent's or a router's.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import pair_results, unpacked
from curator.ingest.dialogue.parts import Raw, first_of, text_of
from curator.ingest.joining.folding import steps
from evaluator.messages import Message, Tool, ToolCall, read_call, results_of_calls

Kind = Literal["model", "tool", "retriever", "other"]
_ENOUGH_TO_RECOGNISE = 30


@dataclass
class Span:
    id: str
    parent: str | None
    start: str
    kind: Kind
    name: str = ""
    input: Any = None
    output: Any = None
    tools: list[Tool] = field(default_factory=list)
    call_id: str | None = None
    error: str | None = None


@dataclass
class _Line:
    """Model calls that each continue the one before."""

    messages: list[Message]
    calls: list[Span]


def read_turn(spans: list[Span]) -> tuple[list[Message], list[Tool]]:
    above = _ancestors(spans)
    spans = sorted(spans, key=lambda span: (span.start, len(above[span.id])))
    own = [span for span in spans if not any(it.kind == "tool" for it in above[span.id])]
    if not any(span.kind == "model" for span in own) and len(own) == 1:
        own = [span for span in spans if span is not own[0]] or own
    lines = _lines(own, above)
    sent, seen = _at_the_surface(own, above, lines)
    line = _main_line(lines, _last(sent, "user"), _last(seen, "assistant"))
    messages = _transcript(line.messages, sent, seen)
    tool_spans = [span for span in own if span.kind == "tool"]
    if messages and not any(_calls(it) for it in (messages, *(each.messages for each in lines))):
        _add_unlogged_calls(messages, tool_spans)
    _add_results(messages, tool_spans)
    sources = [it for span in spans if span.kind == "retriever" for it in _documents(span.output)]
    if sources and messages and messages[-1]["role"] == "assistant":
        messages[-1]["sources"] = sources
    return messages, list({it["name"]: it for span in line.calls for it in span.tools}.values())


def _ancestors(spans: list[Span]) -> dict[str, list[Span]]:
    by_id = {span.id: span for span in spans}
    above = {}
    for span in spans:
        chain: dict[str, Span] = {}
        parent = by_id.get(span.parent or "")
        while parent and parent.id not in chain and parent is not span:
            chain[parent.id] = parent
            parent = by_id.get(parent.parent or "")
        above[span.id] = list(chain.values())
    return above


def _said(span: Span) -> tuple[list[Message], list[Message]]:
    """Apps put anything in a span, so what is not messages is passed over."""
    sent: list[Message] = []
    seen: list[Message] = []
    with suppress(ValueError):
        sent = payloads.asked(span.input)
    with suppress(ValueError):
        seen = payloads.answered(span.output)
    if not seen and span.kind == "model" and span.output:  # It is structured output.
        seen = [{"role": "assistant", "content": text_of(unpacked(span.output))}]
    return sent, seen


def _lines(spans: list[Span], above: dict[str, list[Span]]) -> list[_Line]:
    calls = [(span, *_said(span)) for span in spans if span.kind == "model"]
    wrappers = {it.id for span, sent, _ in calls if sent for it in above[span.id]}
    lines: list[_Line] = []
    for span, sent, seen in calls:
        if span.id in wrappers or not (sent or seen):
            continue
        path = steps(sent)
        continued = (it for it in reversed(lines) if path.startswith(steps(it.messages)))
        if lines and not _last(sent, "user"):  # Only what was new was logged.
            line = lines[-1]
            line.messages += [it for it in sent if it["role"] == "tool"] + seen
        elif line_found := next(continued, None):
            line = line_found
            line.messages = sent + seen
        else:
            lines.append(line := _Line(sent + seen, []))
        line.calls.append(span)
    return lines


def _at_the_surface(
    spans: list[Span], above: dict[str, list[Span]], lines: list[_Line]
) -> tuple[list[Message], list[Message]]:
    """What the outermost span that was sent any words was sent, and what it gave back."""
    calls = [span for line in lines for span in line.calls]
    around = {it.id for call in calls for it in above[call.id]}
    for span in sorted(spans, key=lambda it: len(above[it.id])):
        if span.id in around or (not calls and span.kind in ("other", "model")):
            sent, seen = _said(span)
            if _last(sent, "user"):
                if not seen and not calls and span.output:
                    seen = [{"role": "assistant", "content": text_of(unpacked(span.output))}]
                return sent, seen
    return [], []


def _main_line(lines: list[_Line], question: str, answer: str) -> _Line:
    if not lines:
        return _Line([], [])
    first = lines[0]
    opening = question or _last(first.messages, "user")

    def claim(line: _Line) -> tuple[bool, bool, bool, str]:
        prompt = _last(line.messages, "user")
        return (
            bool(answer) and answer == _last(line.messages, "assistant") and question in prompt,
            line is first and bool(_calls(_reply(line.messages))),
            question in prompt if question else prompt in opening,
            line.calls[-1].start,
        )

    return max(reversed(lines), key=claim)


def _transcript(modelled: list[Message], sent: list[Message], seen: list[Message]) -> list[Message]:
    system = [message for message in (*modelled, *sent) if message["role"] == "system"][:1]
    said = _as_the_user_knew_it(modelled, sent, seen)
    return said if not said or said[0]["role"] == "system" else system + said


def _as_the_user_knew_it(
    modelled: list[Message], sent: list[Message], seen: list[Message]
) -> list[Message]:
    if _last(seen, "user"):  # A graph returns its whole state.
        return seen
    reply = _reply(modelled)
    before = modelled[: len(modelled) - len(reply)]
    question = _last(sent, "user")
    if question and question != _last(before, "user") and _has_said(before, question):
        return modelled  # The trace spans several turns.
    if len([it for it in sent if it["role"] != "system"]) > 1 or (sent and not before):
        before = sent
    elif question:
        asking: Message = {"role": "user", "content": question}
        earlier = before[:-1] if before[-1]["role"] == "user" else before
        before = [*_without_instructions(earlier), asking]
    return before + _with_answer(reply, seen)


def _without_instructions(earlier: list[Message]) -> list[Message]:
    """Words put in the user's mouth just ahead of the question are the app's."""
    if any(message["role"] == "assistant" for message in earlier):
        return earlier
    return [{"role": "system", "content": message["content"]} for message in earlier]


def _with_answer(reply: list[Message], seen: list[Message]) -> list[Message]:
    if not reply or (_calls(seen) and not _calls(reply)):
        return seen
    answer, last = _last(seen, "assistant"), reply[-1]
    is_final = last["role"] == "assistant" and "tool_calls" not in last
    opening = last["content"].strip()[:_ENOUGH_TO_RECOGNISE]
    if not answer or _calls(seen[-1:]) or (is_final and opening and opening in answer):
        return reply
    return [*(reply[:-1] if is_final else reply), {"role": "assistant", "content": answer}]


def _add_unlogged_calls(messages: list[Message], tool_spans: list[Span]) -> None:
    at = len(messages) - len(_reply(messages))
    messages[at:at] = [
        {"role": "assistant", "content": "", "tool_calls": [_call_of(span)]} for span in tool_spans
    ]


def _add_results(messages: list[Message], tool_spans: list[Span]) -> None:
    """Tool spans say which calls failed, and hold the results that no model was shown."""
    pair_results(messages)
    results = results_of_calls(messages)
    unused = [(span, _call_of(span)) for span in tool_spans]
    missing: dict[int, list[Message]] = {}
    for index in range(len(messages) - len(_reply(messages)), len(messages)):
        for position, call in enumerate(messages[index].get("tool_calls", ())):
            named = [it for it in unused if it[1]["name"] == call["name"]]
            if not named:
                continue
            unused.remove(match := max(named, key=lambda it: _likeness(it[1], call)))
            span = match[0]
            if (index, position) in results:
                result = messages[results[index, position]]
            elif span.output is not None or span.error:
                result = {"role": "tool", "content": _result_of(span), "tool_call_id": call["id"]}
                missing.setdefault(index, []).append(result)
            else:
                continue
            if span.error:
                result["is_error"] = True
    for index in sorted(missing, reverse=True):
        messages[index + 1 : index + 1] = missing[index]


def _likeness(one: ToolCall, other: ToolCall) -> tuple[bool, bool]:
    return one["id"] == other["id"], one["arguments"] == other["arguments"]


def _call_of(span: Span) -> ToolCall:
    given = unpacked(span.input)
    if isinstance(given, dict) and given.keys() == {"input"}:
        given = given["input"]
    name, arguments = read_call({"name": span.name or "tool", "arguments": given})
    return {"id": span.call_id or span.id, "name": name, "arguments": arguments}


def _result_of(span: Span) -> str:
    result = unpacked(span.output)
    if isinstance(result, dict) and result.keys() == {"output"}:
        result = result["output"]
    if isinstance(result, dict) and "tool_call_id" in result:
        result = result.get("content")
    return text_of(result) or span.error or ""


def _documents(output: Any) -> Iterator[Raw]:
    found = unpacked(output)
    if isinstance(found, dict):
        found = first_of(found, "documents", "output", "results", "nodes") or found
    for document in found if isinstance(found, list) else [found] if found else []:
        if not isinstance(document, dict):
            yield {"text": text_of(document)}
            continue
        fields = first_of(document, "kwargs", "node") or document
        about = unpacked(fields.get("metadata"))
        fields = (about if isinstance(about, dict) else {}) | fields
        text = first_of(fields, "page_content", "pageContent", "content", "text")
        source = {
            "id": first_of(fields, "id"),
            "title": first_of(fields, "title", "source", "file_name", "url"),
            "text": text_of(document if text is None else text),
        }
        yield {key: str(it) for key, it in source.items() if it is not None}


def _last(messages: list[Message], role: str) -> str:
    return next((it["content"].strip() for it in reversed(messages) if it["role"] == role), "")


def _has_said(messages: list[Message], text: str) -> bool:
    return any(it["role"] == "user" and it["content"].strip() == text for it in messages)


def _reply(messages: list[Message]) -> list[Message]:
    asked = [n for n, message in enumerate(messages) if message["role"] in ("user", "system")]
    return messages[asked[-1] + 1 :] if asked else messages


def _calls(messages: list[Message]) -> list[ToolCall]:
    return [call for message in messages for call in message.get("tool_calls", ())]
