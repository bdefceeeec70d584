"""Langfuse's traces, observations and scores, from its pages, table exports and API."""

from collections.abc import Container, Iterator

from curator.ingest.building import picked, sortable_time
from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import unpacked
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.fields import read_id
from curator.ingest.joining.spans import Kind, Span
from curator.ingest.joining.threads import Trace, late_scores, read_trace
from curator.ingest.ratings import Score
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig

_KINDS: dict[str, Kind] = {"GENERATION": "model", "TOOL": "tool", "RETRIEVER": "retriever"}
_TRACE_MARKS = frozenset({"htmlPath", "bookmarked"})
_TRACE_LISTS = (
    "tags",
    "input",
    "output",
    "metadata",
    "comments",
    "observations",
    "scores",
    "corrections",
)
# The export to blob storage and the Python SDK spell the API's names this way.
_CAMEL_CASE = {
    "data_type": "dataType",
    "parent_observation_id": "parentObservationId",
    "project_id": "projectId",
    "session_id": "sessionId",
    "start_time": "startTime",
    "status_message": "statusMessage",
    "string_value": "stringValue",
    "trace_id": "traceId",
    "user_id": "userId",
}
_SDK_METADATA = ("resourceAttributes", "scope", "attributes")
_ADVICE = "Export Langfuse traces with their input and output (fields=core,basic,io)"


def recognises(fields: Raw) -> bool:
    fields = _in_camel_case(fields)
    is_download = isinstance(fields.get("trace"), dict) and "observations" in fields
    return is_download or _kind_of(fields) is not None


def _in_camel_case(fields: Raw) -> Raw:
    return {_CAMEL_CASE.get(key, key): value for key, value in fields.items()}


def _kind_of(fields: Raw) -> str | None:
    if "source" in fields and "name" in fields and fields.keys() & {"traceId", "dataType"}:
        return "score"
    if {"id", "traceId", "startTime", "type"} <= fields.keys():
        return "observation"
    is_trace = {"id", "timestamp", "input", "output"} <= fields.keys()
    is_marked = {"id", "timestamp"} <= fields.keys() and fields.keys() & _TRACE_MARKS
    return "trace" if is_marked or (is_trace and fields.keys() & {"tags", "projectId"}) else None


def read(record: Record) -> Iterator[Piece]:
    fields = _in_camel_case(record.value)
    kind = _kind_of(fields)
    if kind in ("score", "observation"):
        yield _piece(record, kind, fields, _trace_id(fields) or record.place)
        return
    trace = fields if kind else fields["trace"]
    trace_id = str(trace["id"])
    own = {key: it for key, it in trace.items() if key not in ("observations", "scores")}
    yield _piece(record, "trace", own, trace_id)
    for holder in [trace] if kind else [trace, fields]:
        for part in ("observation", "score"):
            listed = unpacked(holder.get(f"{part}s"))
            for item in listed if isinstance(listed, list) else ():
                if isinstance(item, dict):  # A list of traces gives only their ids.
                    yield _piece(record, part, _in_camel_case(item), trace_id)


def _piece(record: Record, kind: str, fields: Raw, trace_id: str) -> Piece:
    aliases = (str(fields["id"]),) if kind == "observation" and fields.get("id") else ()
    return Piece(_join, trace_id, record.holding((kind, fields)), aliases=aliases)


def _trace_id(fields: Raw) -> str | None:
    subject = fields.get("subject") or {}
    about_trace = subject.get("id") if str(subject.get("kind")).lower() != "session" else None
    return read_id(fields.get("traceId") or subject.get("traceId") or about_trace)


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    held = list(records)
    parts: dict[str, dict[str, Raw]] = {"trace": {}, "observation": {}, "score": {}}
    for number, (kind, fields) in enumerate(record.value for record in held):
        known = parts[kind].setdefault(str(fields.get("id") or number), {})
        known |= picked(fields, *fields)
    traces, observations, scores = (list(by_id.values()) for by_id in parts.values())
    if not traces and not observations:
        for score in scores:
            trace_id = _trace_id(score)
            session = (
                None if trace_id else read_id(score.get("sessionId") or dig(score, "subject.id"))
            )
            yield from late_scores(held[0], [_score(score)], session, trace_id)
        return
    observations.sort(key=lambda it: sortable_time(it.get("startTime")))
    root = (traces or observations)[0]
    trace_id = str(root["id"] if traces else root["traceId"])
    spans = [_span(it, parts["observation"]) for it in observations]
    spans.append(
        Span(
            "trace",
            None,
            "",
            "other",
            input=root.get("input") if traces else None,
            output=root.get("output"),
        )
    )
    metadata = unpacked(root.get("metadata"))
    own = (
        {k: v for k, v in metadata.items() if k not in _SDK_METADATA}
        if isinstance(metadata, dict)
        else {}
    )
    described = picked(root, "name", "userId", "tags", "release", "version", "environment")
    trace = Trace(
        id=trace_id,
        thread=next(
            filter(None, (read_id(unpacked(it.get("sessionId"))) for it in traces + observations)),
            None,
        ),
        time=unpacked(first_of(root, "timestamp", "startTime")),
        spans=spans,
        scores=[
            *map(_score, scores),
            *(it for row in traces + observations for it in _score_columns(row)),
        ],
        metadata=own | {key: unpacked(it) for key, it in described.items()},
    )
    yield from read_trace(next(it for it in held if it.value[0] != "score"), trace, _ADVICE)


def _span(observation: Raw, known_ids: Container[str]) -> Span:
    parent = observation.get("parentObservationId")
    is_error = observation.get("level") == "ERROR"
    return Span(
        id=str(observation.get("id")),
        parent=parent if parent in known_ids else "trace",
        start=sortable_time(observation.get("startTime")),
        kind=_KINDS.get(str(observation.get("type")).upper(), "other"),
        name=str(observation.get("name", "")),
        input=observation.get("input"),
        output=observation.get("output"),
        tools=payloads.offered_tools(observation.get("input"))
        or payloads.offered_tools(observation.get("metadata")),
        error=str(observation.get("statusMessage") or "Error") if is_error else None,
    )


def _score(score: Raw) -> Score:
    source = str(score.get("source", "")).upper()
    value = first_of(score, "stringValue", "value")
    return Score(str(score.get("name")), value, score.get("comment"), source, source == "API")


def _score_columns(row: Raw) -> Iterator[Score]:
    """A table's export has a list of values under each score's name, and does not say whose."""
    for name, cell in row.items():
        if name not in _TRACE_LISTS and not name.startswith(("tool", "trace")):
            values = unpacked(cell)
            for value in values if isinstance(values, list) else ():
                yield Score(name, value, None, "", from_app=True)
