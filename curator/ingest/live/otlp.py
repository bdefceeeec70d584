"""An OTLP export request, in protobuf or JSON, taken apart into single spans."""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

from evaluator import jsontext
from evaluator.faults import refusal

_IDS = ("traceId", "spanId", "parentSpanId")


class Span(NamedTuple):
    """`body` is one line of a collector's file: an export request that holds only this span."""

    trace_id: str
    span_id: str
    body: bytes


def spans_of_json(request: bytes) -> list[Span]:
    try:
        return list(_spans(jsontext.loads_shallow(request.decode("utf-8-sig")), are_ids_hex=True))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise _not_otlp("JSON", error) from None


def spans_of_protobuf(request: bytes) -> list[Span]:
    from google.protobuf.json_format import Error, MessageToDict  # type: ignore[import-untyped]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        parsed = MessageToDict(ExportTraceServiceRequest.FromString(request))
        return list(_spans(jsontext.map_strings(parsed, jsontext.storable), are_ids_hex=False))
    except (DecodeError, Error, ValueError, RecursionError) as error:
        raise _not_otlp("protobuf", error) from None


def _spans(request: dict[str, Any], *, are_ids_hex: bool) -> Iterator[Span]:
    if request and "resourceSpans" not in request:
        raise ValueError("it has no 'resourceSpans'")
    for resource in request.get("resourceSpans", ()):
        for scope in resource.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                for key in filter(span.get, _IDS):
                    span[key] = span[key] if are_ids_hex else base64.b64decode(span[key]).hex()
                if not (span.get("traceId") and span.get("spanId")):
                    raise ValueError("a span lacks its 'traceId' or 'spanId'")
                alone = resource | {"scopeSpans": [scope | {"spans": [span]}]}
                body = jsontext.dumps({"resourceSpans": [alone]})
                yield Span(str(span["traceId"]), str(span["spanId"]), body)


def _not_otlp(encoding: str, error: Exception) -> Exception:
    problem = f"is not an OTLP trace export in {encoding} ({error!s:.200})"
    return refusal("request", problem, "Send it with an OTLP/HTTP exporter.")
