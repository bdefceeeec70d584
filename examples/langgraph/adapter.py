"""Streams the production graph, to report its calls, sources, tokens and time in each node."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import langsmith
from help_agent import build_graph
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.graph import MessagesState

MODEL = "gpt-5-mini"

langsmith.configure(enabled=False)  # Even where LANGSMITH_TRACING is set for production.
graph_for = cache(build_graph)


async def invoke(request: dict[str, Any]) -> dict[str, Any]:
    model = request["params"].get("model", MODEL)
    graph, state = graph_for(model), MessagesState(messages=list(history(request["messages"])))
    added: list[AnyMessage] = []
    stage_ms: dict[str, float] = defaultdict(float)
    started = time.perf_counter()
    async for update in graph.astream(state, stream_mode="updates"):
        for node, change in update.items():
            added += change["messages"]
            stage_ms[node] += 1000 * (time.perf_counter() - started)
        started = time.perf_counter()

    answers = [message for message in added if isinstance(message, AIMessage)]
    results = {message.tool_call_id: message for message in added if message.type == "tool"}
    usages = [answer.usage_metadata for answer in answers if answer.usage_metadata]
    return {
        "text": answers[-1].text,
        "tool_calls": [
            {"name": call["name"], "arguments": call["args"], "result": results[call_id].text}
            for answer in answers
            for call in answer.tool_calls
            if (call_id := call["id"])
        ],
        "sources": [source for result in results.values() for source in result.artifact or []],
        "stage_ms": stage_ms,
        "usage": {
            "model": model,
            "input_tokens": sum(usage["input_tokens"] for usage in usages),
            "output_tokens": sum(usage["output_tokens"] for usage in usages),
        },
    }


def history(messages: list[dict[str, Any]]) -> Iterator[AnyMessage]:
    for message in messages:
        role, text = message["role"], message["content"]
        if role == "user":
            yield HumanMessage(text)
        elif role == "tool":
            yield ToolMessage(text, tool_call_id=message["tool_call_id"])
        elif role in ("assistant", "human_agent"):
            calls = [
                {"id": call["id"], "name": call["name"], "args": call["arguments"]}
                for call in message.get("tool_calls", [])
            ]
            yield AIMessage(text, tool_calls=calls)
