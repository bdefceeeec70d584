"""Runs the production agent on a sandbox, a new one for each call."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from agents import Runner, TResponseInputItem, set_tracing_disabled
from booking_agent import build_agent
from sandbox import Sandbox

MODEL = "gpt-5-mini"

set_tracing_disabled(True)  # Otherwise the SDK uploads a trace of every case to OpenAI.
agent_for = cache(build_agent)


async def invoke(request: dict[str, Any]) -> dict[str, Any]:
    model, messages = request["params"].get("model", MODEL), request["messages"]
    sandbox = Sandbox(messages, request["context"])
    result = await Runner.run(agent_for(model), list(input_items(messages)), context=sandbox)
    usage = result.context_wrapper.usage
    return {
        "text": result.final_output,
        "tool_calls": tool_calls([item.to_input_item() for item in result.new_items]),
        "usage": {
            "model": model,
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
        },
    }


def input_items(messages: list[dict[str, Any]]) -> Iterator[TResponseInputItem]:
    for message in messages:
        role, text = message["role"], message["content"]
        if role == "user":
            yield {"role": "user", "content": text}
        elif role == "tool":
            call_id = message["tool_call_id"]
            yield {"type": "function_call_output", "call_id": call_id, "output": text}
        elif role in ("assistant", "human_agent") and text:
            yield {"role": "assistant", "content": text}
        for call in message.get("tool_calls", []):
            yield {
                "type": "function_call",
                "call_id": call["id"],
                "name": call["name"],
                "arguments": json.dumps(call["arguments"]),
            }


def tool_calls(items: list[Any]) -> list[dict[str, Any]]:
    calls, unanswered = [], {}
    for item in items:
        if item["type"] == "function_call":
            calls.append({"name": item["name"], "arguments": item["arguments"]})
            unanswered[item["call_id"]] = calls[-1]
        elif item["type"] == "function_call_output":
            unanswered.pop(item["call_id"])["result"] = item["output"]
    return calls
