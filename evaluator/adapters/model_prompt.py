"""A case as a prompt that any provider accepts, however untidy the log that it was cut from."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.config import ModelTarget
from evaluator.dataset import Case
from evaluator.jsontext import as_text
from evaluator.messages import Message, Tool, ToolCall, results_of_calls
from evaluator.models.prompt import Prompt, Turn


def wire_name(tool_name: str) -> str:
    """A name that providers accept. Logs also hold names such as `orders.lookup`."""
    safe = re.sub(r"[^\w-]", "_", tool_name)
    return re.sub(r"[^\x00-\x7f]", lambda letter: f"u{ord(letter[0]):x}", safe)[:64]


def offered_tools(case: Case, target: ModelTarget) -> list[Tool]:
    if target.tools is not None:
        return target.tools
    calls = [(c["name"], c["arguments"]) for m in case.input for c in m.get("tool_calls", ())]
    calls += [(c.name, c.arguments) for c in (case.observed.tool_calls if case.observed else ())]
    tools: dict[str, Tool] = {name: {"name": name} for name, _ in calls}
    tools |= {tool["name"]: tool for tool in case.tools}
    return [_with_parameters(tool, calls) for tool in tools.values()]


def _with_parameters(tool: Tool, calls: list[tuple[str, Any]]) -> Tool:
    """Where the log has only calls, the names of their arguments stand in for a schema."""
    if "parameters" in tool:
        return tool
    used = (arguments for name, arguments in calls if name == tool["name"])
    names = [key for arguments in used if isinstance(arguments, dict) for key in arguments]
    return {**tool, "parameters": {"type": "object", "properties": {key: {} for key in names}}}


def prompt_for(case: Case, target: ModelTarget) -> Prompt:
    system = [case.system, *(m["content"] for m in case.input if m["role"] == "system")]
    if target.system is not None:
        system = [target.system]
    if case.context:
        system.append(f"Context of this conversation: {as_text(case.context)}")
    tools: list[Tool] = [
        {**tool, "name": wire_name(tool["name"])} for tool in offered_tools(case, target)
    ]
    return Prompt("\n\n".join(filter(None, system)), list(_turns(case.input)), tools)


def _turns(messages: list[Message]) -> Iterator[Turn]:
    results = results_of_calls(messages)
    answers = set(results.values())
    for index, message in enumerate(messages):
        role, text = message["role"], message["content"]
        if role == "user":
            yield Turn(True, text if text.strip() else "(empty message)")
        elif role == "tool" and index not in answers:
            yield Turn(True, f"Tool result: {text}")
        elif role in ("assistant", "human_agent"):
            calls = []
            for position, call in enumerate(message.get("tool_calls", ())):
                answer = results.get((index, position))
                result = "(no result was logged)" if answer is None else messages[answer]["content"]
                calls.append((_renumbered(call, f"call_{index}_{position}"), result))
            if calls or text.strip():
                yield Turn(False, text, calls)


def _renumbered(call: ToolCall, unique_id: str) -> ToolCall:
    arguments = call["arguments"]
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    return {"id": unique_id, "name": wire_name(call["name"]), "arguments": arguments}
