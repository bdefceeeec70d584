"""A small export from each source, all about one shop that sells power supplies."""

import html
import json

from tests.ingest.reading.helpers import assistant, user

QUESTION, RESULT, ANSWER = "Which one takes 24 V?", "LX-320: 4-36 V", "The LX-320."
ARGUMENTS = {"q": "24 V"}
LOOKUP = [f"user: {QUESTION}", 'search({"q": "24 V"})', f"tool: {RESULT}", f"assistant: {ANSWER}"]

TOOL = {"name": "search", "description": "Finds parts", "parameters": {"type": "object"}}
OPENAI_TOOLS = [{"type": "function", "function": TOOL}]
CALL = {"id": "t1", "function": {"name": "search", "arguments": json.dumps(ARGUMENTS)}}
CALLING = {"role": "assistant", "content": None, "tool_calls": [CALL]}
HISTORY = [user(QUESTION), CALLING, {"role": "tool", "tool_call_id": "t1", "content": RESULT}]


def completion(messages, reply, **wrapper):
    response = {"object": "chat.completion", "choices": [{"message": reply}]}
    return wrapper | {
        "request": {"messages": messages, "tools": OPENAI_TOOLS},
        "response": response,
    }


def response(own_id, items, output, **request):
    return {
        "request": {"model": "m", "input": items, "tools": [{"type": "function", **TOOL}]}
        | request,
        "response": {"object": "response", "id": own_id, "output": output},
    }


def output_text(text):
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }


def run(run_id, kind, inputs, outputs, second=0, trace=None, **fields):
    return fields | {
        "id": run_id, "trace_id": trace or run_id, "parent_run_id": trace, "run_type": kind,
        "inputs": inputs, "outputs": outputs, "start_time": f"2026-11-02T09:14:{second:02}",
    }  # fmt: skip


def observation(own_id, kind, given, output, second=0, trace="tr1", **fields):
    return fields | {
        "id": own_id, "traceId": trace, "type": kind, "startTime": f"2026-11-02T09:14:{second:02}Z",
        "input": json.dumps(json.dumps(given)), "output": json.dumps(output),
    }  # fmt: skip


def span(number, attributes, parent=None, trace=1, **fields):
    return fields | {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "startTimeUnixNano": str((1793610840 + number) * 10**9),
        "attributes": [
            {"key": key, "value": {"stringValue": it}} for key, it in attributes.items()
        ],
    }


def model_span(number, sent, reply, also=None, **fields):
    texts = {
        "gen_ai.input.messages": json.dumps(sent),
        "gen_ai.output.messages": json.dumps([reply]),
    }
    return span(number, {"gen_ai.operation.name": "chat"} | texts | (also or {}), **fields)


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def tree(current, *nodes):
    by_id = {own: {"id": own, "parentId": parent} | message for own, parent, message in nodes}
    return {"id": "w1", "chat": {"history": {"currentId": current, "messages": by_id}}}


def dify_row(own_id, query, answer, second=0, **fields):
    ids = {"id": own_id, "conversation_id": "d1", "created_at": 1793610840 + second}
    return ids | {"query": query, "answer": answer, "inputs": {}} | fields


def part(author, name, body, kind="comment"):
    return {"part_type": kind, "body": body, "author": {"type": author, "name": name, "id": name}}


_FUNCTION_CALL = {"type": "function_call", "id": "fc_1", "call_id": "t1", **CALL["function"]}
_BLOCKS = [
    {"type": "thinking", "thinking": "Look it up."},
    {"type": "tool_use", "id": "t1", "name": "search", "input": ARGUMENTS},
]
_DETAILS = (
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\nHmm.\n</details>\n'
    '<details type="tool_calls" id="t1" name="search"'
    f' arguments="{html.escape(json.dumps(ARGUMENTS))}"'
    f' result="{html.escape(json.dumps(RESULT))}">\n<summary>Tool Executed</summary>\n</details>\n'
)
_THOUGHT = {
    "position": 1,
    "tool": "search",
    "tool_input": json.dumps({"search": ARGUMENTS}),
    "observation": json.dumps({"search": RESULT}),
}

# Each of these reads as LOOKUP.
LOOKUPS = {
    "casewright": [{"messages": [*HISTORY, assistant(ANSWER)], "tools": [TOOL]}],
    "openai-chat": [completion(HISTORY[:1], CALLING), completion(HISTORY, assistant(ANSWER))],
    "openai-responses": [
        response("r1", QUESTION, [{"type": "reasoning", "summary": []}, _FUNCTION_CALL]),
        response(
            "r2",
            [{"type": "function_call_output", "call_id": "t1", "output": RESULT}],
            [output_text(ANSWER)],
            previous_response_id="r1",
        ),
    ],
    "anthropic": [
        {
            "request": {
                "tools": [TOOL],
                "messages": [
                    user(QUESTION),
                    assistant(_BLOCKS),
                    user(
                        [
                            {
                                "type": "tool_result",
                                "tool_use_id": "t1",
                                "content": [{"type": "text", "text": RESULT}],
                            }
                        ]
                    ),
                ],
            },
            "response": {
                "type": "message",
                "stop_reason": "end_turn",
                **assistant([{"type": "text", "text": ANSWER}]),
            },
        }
    ],
    "gemini": [
        {
            "request": {
                "tools": [{"functionDeclarations": [TOOL]}],
                "contents": [
                    {"parts": [{"text": QUESTION}]},
                    {
                        "role": "model",
                        "parts": [{"functionCall": {"name": "search", "args": ARGUMENTS}}],
                    },
                    {
                        "role": "user",
                        "parts": [{"functionResponse": {"name": "search", "response": RESULT}}],
                    },
                ],
            },
            "response": {
                "candidates": [{"content": {"role": "model", "parts": [{"text": ANSWER}]}}]
            },
        }
    ],
    "sharegpt": [
        {
            "tools": json.dumps([TOOL]),
            "conversations": [
                {"from": "human", "value": QUESTION},
                {
                    "from": "function_call",
                    "value": json.dumps({"name": "search", "arguments": ARGUMENTS}),
                },
                {"from": "observation", "value": RESULT},
                {"from": "gpt", "value": ANSWER},
            ],
        }
    ],
    "langsmith": [
        run("a", "chain", {"question": QUESTION}, {"answer": ANSWER}),
        run("b", "llm", {"messages": HISTORY, "tools": [TOOL]}, assistant(ANSWER), 1, "a"),
    ],
    "langfuse": [
        {
            "trace": {"id": "tr1", "timestamp": "2026-11-02T09:14:00Z", "input": QUESTION},
            "observations": [
                observation("o3", "GENERATION", {"content": "role"}, assistant(ANSWER), 3),
                observation("o2", "TOOL", ARGUMENTS, RESULT, 2, name="search"),
                observation(
                    "o1", "GENERATION", {"messages": HISTORY[:1], "tools": [TOOL]}, CALLING, 1
                ),
            ],
        }
    ],
    "otel": [
        otlp(
            model_span(
                2, HISTORY, assistant(ANSWER), {"gen_ai.tool.definitions": json.dumps([TOOL])}
            )
        ),
        otlp(model_span(1, HISTORY[:1], CALLING)),
    ],
    "open-webui": [
        tree("2", ("1", None, user(QUESTION)), ("2", "1", assistant(_DETAILS + ANSWER)))
    ],
    "dify": [{"data": [dify_row("m1", QUESTION, ANSWER, agent_thoughts=[_THOUGHT])]}],
}

INTERCOM = {
    "type": "conversation",
    "id": "77",
    "source": part("lead", "Mei Chen", "<p>Is 5 &lt; 24?</p><p>Asking for the <b>LX-310</b></p>"),
    "conversation_rating": {"rating": 2, "remark": "Slow"},
    "conversation_parts": {
        "conversation_parts": [
            part("bot", "Fin", "<p>No.</p>"),
            part("admin", "Sam Ortiz", None, "assignment"),
            part("admin", "Sam Ortiz", "<p>Fin is wrong</p>", "note"),
            part("admin", "Sam Ortiz", "<p>Yes, it is.</p>", "close"),
        ]
    },
}
TICKET = {
    "id": 9,
    "requester_id": 1,
    "description": "It burnt out",
    "satisfaction_rating": {"score": "bad", "comment": "Too late"},
}
COMMENTS = [
    {"id": 1, "author_id": 1, "public": True, "body": "It burnt out",
     "metadata": {"system": {"ip_address": "192.0.2.7", "location": "Leeds"}}},
    {"id": 2, "author_id": 50, "public": True, "body": "Try again."},
    {"id": 3, "author_id": 2, "public": False, "body": "Refund this"},
    {"id": 4, "author_id": 2, "public": True, "body": "", "html_body": "<p>Refunded.</p>"},
]  # fmt: skip
ISSUE = {
    "number": 12,
    "title": "Wrong voltage",
    "body": "It said 18 V.",
    "author": {"login": "mchen", "name": "Mei Chen"},
    "comments": [
        {"author": {"login": "github-actions"}, "body": "Triaged"},
        {"author": {"login": "mchen"}, "body": "Still wrong"},
    ],
}

EVERY_SAMPLE = [
    *LOOKUPS.values(),
    [INTERCOM],
    [{"ticket": TICKET}, {"comments": COMMENTS}],
    [ISSUE],
    [{"conversation_id": "c", "question": QUESTION, "answer": ANSWER, "feedback": "up"}],
    [{"conversation_id": "c", "rating": "down", "message": 1}],
]
