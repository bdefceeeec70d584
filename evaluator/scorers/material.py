"""A case and a reply, as a judge reads them. Nothing quoted can open or close a tag."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

from evaluator.dataset import Case
from evaluator.jsontext import as_text
from evaluator.messages import Message, Tool
from evaluator.reply import MadeCall, Reply


def quoted(tag: str, value: Any, **attributes: object) -> str:
    labels = "".join(f' {name}="{html.escape(str(text))}"' for name, text in attributes.items())
    return f"<{tag}{labels}>{html.escape(as_text(value), quote=False)}</{tag}>"


def section(tag: str, parts: Iterable[str]) -> str:
    return "\n".join([f"<{tag}>", *parts, f"</{tag}>"])


def material(case: Case, reply: Reply, tools: Sequence[Tool]) -> str:
    background = {"agent_instructions": case.system, "tools": tools, "context": case.context}
    parts = [quoted(tag, value) for tag, value in background.items() if value]
    parts.append(section("conversation", map(_message, case.input)))
    if case.goal:
        parts.append(quoted("goal", case.goal))
    parts.append(section("reply", _reply(reply)))
    return "\n\n".join(parts)


def _message(message: Message) -> str:
    calls = message.get("tool_calls", ())
    parts = [quoted(message["role"], message["content"])] if message["content"] or not calls else []
    parts += [quoted("tool_call", call["arguments"], name=call["name"]) for call in calls]
    parts += [quoted("source", source) for source in message.get("sources", ())]
    return "\n".join(parts)


def _reply(reply: Reply) -> list[str]:
    parts = [_call(call) for call in reply.tool_calls]
    parts += [quoted("source", source) for source in reply.sources]
    if reply.fields:
        parts.append(quoted("fields", reply.fields))
    return [*parts, quoted("text", reply.text)]


def _call(call: MadeCall) -> str:
    result = "<no_result/>" if call.result is None else quoted("tool", call.result)
    return quoted("tool_call", call.arguments, name=call.name) + result


def find_quote(quote: str, reply: Reply) -> tuple[str, bool]:
    """The judge's quote as the reply spells it, and whether it is in the reply at all."""
    if not quote.strip():
        return "", True
    parts = [reply.text, reply.fields, *reply.sources]
    parts += [
        part for call in reply.tool_calls for part in (call.name, call.arguments, call.result)
    ]
    searched = " ".join(" ".join(map(as_text, parts)).split())
    for spelling in (quote, html.unescape(quote)):
        if " ".join(spelling.split()) in searched:
            return spelling, True
    return quote, False
