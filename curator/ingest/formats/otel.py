"""OpenTelemetry spans, as OTLP JSON, Tempo's and Jaeger's exports, or flat lists."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from curator.ingest.building import picked, sortable_time
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.fields import read_id
from curator.ingest.formats import otel_attributes
from curator.ingest.joining.spans import Span
from curator.ingest.joining.threads import Trace, read_trace
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE_IDS = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_IDS = ("spanId", "span_id", "spanID", "context.span_id")
_PARENT_IDS = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "references.0.spanID")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_HEX = re.compile("(?:0x)?((?:[0-9a-f]{16}){1,2})")
_ADVICE = (
    "Capturing their text is off by default: set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, or your instrumentation's own switch"
)


def recognises(fields: Raw) -> bool:
    if any(
        isinstance(fields.get(key), list) for key in ("resourceSpans", "resource_spans", *_SCOPES)
    ):
        return True
    return bool(_id(fields, _TRACE_IDS) and _id(fields, _SPAN_IDS)) or any(
        dig(fields, f"batches.0.{key}") for key in _SCOPES
    )


def read(record: Record) -> Iterator[Piece]:
    for span, service in _spans_in(record.value):
        attributes = _attributes(span)
        own = {
            "id": _id(span, _SPAN_IDS),
            "trace": _id(span, _TRACE_IDS),
            "parent": _id(span, _PARENT_IDS),
            "time": first_of(span, *_STARTS),
            "name": str(first_of(span, "name", "operationName") or ""),
            "error": _error(span),
            "service": service,
            "attributes": otel_attributes.relevant(attributes),
            "events": [(it.get("name"), _attributes(it)) for it in span.get("events") or ()],
        }
        yield Piece(_join, own["trace"] or record.place, record.holding(own))


def _spans_in(fields: Raw) -> Iterator[tuple[Raw, Any]]:
    for batch in first_of(fields, *_BATCHES) or [fields]:
        service = _attributes(batch.get("resource") or {}).get("service.name")
        if _id(batch, _SPAN_IDS):
            yield batch, service
        for scope in first_of(batch, *_SCOPES) or ():
            yield from ((span, service) for span in scope.get("spans") or ())


def _id(span: Raw, paths: tuple[str, ...]) -> str | None:
    """In hexadecimal, however it was written."""
    text = read_id(next(filter(None, (dig(span, path) for path in paths)), None))
    if text and (hexadecimal := _HEX.fullmatch(text.lower())):
        return hexadecimal[1]
    if text and text.endswith("="):
        with suppress(ValueError):
            return base64.b64decode(text).hex()
    return text


def _attributes(holder: Raw) -> Raw:
    raw = first_of(holder, "attributes", "tags") or {}
    if isinstance(raw, list):
        return {str(entry["key"]): _value(entry.get("value")) for entry in raw}
    columns = {
        key[len("attributes.") :]: it for key, it in holder.items() if key.startswith("attributes.")
    }
    return dict(raw) | columns


def _value(typed: Any) -> Any:
    if not isinstance(typed, dict):
        return typed
    if not typed:
        return None
    kind, value = next(iter(typed.items()))
    if kind.startswith("array"):
        return [_value(item) for item in value.get("values", ())]
    return _attributes({"attributes": value.get("values")}) if kind.startswith("kvlist") else value


def _error(span: Raw) -> str | None:
    code = str(
        dig(span, "status.code") or dig(span, "status.status_code") or span.get("status_code")
    )
    if code != "2" and "ERROR" not in code.upper():
        return None
    return str(dig(span, "status.message") or dig(span, "status.description") or "Error")


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    held = list(records)
    spans = sorted(
        {it.value["id"]: it.value for it in held}.values(), key=lambda it: sortable_time(it["time"])
    )
    if not any(otel_attributes.is_about_a_model(span["attributes"]) for span in spans):
        return  # A collector's file holds the traces of everything else too.
    attributes: Raw = {}
    for span in reversed(spans):
        attributes |= picked(span["attributes"], *otel_attributes.OF_THE_TRACE)
    trace = Trace(
        id=str(spans[0]["trace"]),
        thread=read_id(first_of(attributes, *otel_attributes.THREAD_KEYS)),
        time=spans[0]["time"],
        spans=[_span(span) for span in spans],
        scores=[
            it
            for span in spans
            for it in otel_attributes.scores(span["attributes"], span["events"])
        ],
        metadata=picked(attributes, *otel_attributes.DESCRIBING_KEYS) | picked(spans[0], "service"),
    )
    yield from read_trace(held[0], trace, _ADVICE)


def _span(fields: Raw) -> Span:
    start = sortable_time(fields["time"])
    span = Span(
        str(fields["id"]), fields["parent"], start, "other", fields["name"], error=fields["error"]
    )
    return otel_attributes.described(span, fields["attributes"], fields["events"])
