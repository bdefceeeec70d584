"""An agent's spans, made by the OpenTelemetry SDK."""

import base64
import json

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


def turn(thread, number, *, resends=True, question=None):
    """One trace, in the order that it ends: a call, its tool, the answer, and the root.

    Only the root names the thread.
    """
    finished, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(finished))
    span = provider.get_tracer("agent").start_as_current_span
    earlier = [it for n in range(1, number if resends else 1) for it in _messages(n)]
    asked, call, result, answer = _messages(number, question)
    root = {"gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": thread}
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "search",
        "gen_ai.tool.call.id": f"call-{number}",
        "gen_ai.tool.call.result": f"R{number}",
    }
    with span("invoke_agent", attributes=root):
        for name, attributes in (
            ("chat", _chat([*earlier, asked], call)),
            ("execute_tool", tool),
            ("chat", _chat([*earlier, asked, call, result], answer)),
        ):
            with span(name, attributes=attributes):
                pass
    return list(finished.get_finished_spans())


def as_protobuf(spans):
    return encode_spans(spans).SerializeToString()


def as_json(spans):
    request = MessageToDict(encode_spans(spans), use_integers_for_enums=True)
    for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = base64.b64decode(span[key]).hex()
    return json.dumps(request).encode()


def _messages(n, question=None):
    call = {"type": "tool_call", "id": f"call-{n}", "name": "search", "arguments": {"n": n}}
    result = {"type": "tool_call_response", "id": f"call-{n}", "response": f"R{n}"}
    return [
        {"role": "user", "parts": [{"type": "text", "content": question or f"Q{n}"}]},
        {"role": "assistant", "parts": [call]},
        {"role": "tool", "parts": [result]},
        {"role": "assistant", "parts": [{"type": "text", "content": f"A{n}"}]},
    ]


def _chat(sent, reply):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(sent),
        "gen_ai.output.messages": json.dumps([reply]),
    }
