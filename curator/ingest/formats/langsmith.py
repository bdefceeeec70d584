"""LangSmith's runs and feedback, from its command line, API, webhooks and SDK batches."""

from collections.abc import Iterator
from typing import Any

from curator.ingest.building import picked, sortable_time, thread_id
from curator.ingest.dialogue import payloads
from curator.ingest.dialogue.dialects import unpacked
from curator.ingest.dialogue.parts import Raw, first_of
from curator.ingest.joining.spans import Kind, Span
from curator.ingest.joining.threads import Trace, late_scores, read_trace
from curator.ingest.ratings import Score
from curator.ingest.records import Outcome, Piece, Record
from evaluator.jsontext import dig

_KINDS: dict[str, Kind] = {"llm": "model", "tool": "tool", "retriever": "retriever"}
_EMPTY: tuple[Any, ...] = (None, "", {}, [])
_INTERNAL = ("ls_", "langgraph_", "LANGSMITH_", "LANGCHAIN_", "checkpoint_")
_ADVICE = "Export LangSmith runs with their inputs and outputs (--full)"


def recognises(fields: Raw) -> bool:
    is_run = "run_type" in fields and not fields.keys().isdisjoint({"trace_id", "inputs"})
    return is_run or "dotted_order" in fields or _is_feedback(fields)


def _is_feedback(fields: Raw) -> bool:
    return "key" in fields and "run_id" in fields


def read(record: Record) -> Iterator[Piece]:
    run = record.value
    if _is_feedback(run):
        yield Piece(_join, str(first_of(run, "trace_id", "run_id")), record)
        return
    run_id = str(first_of(run, "id", "run_id") or record.place)
    trace_id = str(first_of(run, "trace_id", "parent_run_id") or run_id)
    own = {key: it for key, it in run.items() if key not in ("child_runs", "serialized", "events")}
    yield Piece(_join, trace_id, record.holding(own | {"id": run_id}), aliases=(run_id,))
    for index, child in enumerate(unpacked(run.get("child_runs")) or ()):
        inherited = {"trace_id": trace_id, "parent_run_id": run_id}
        yield from read(record._replace(value=inherited | child, place=f"{record.place}.{index}"))


def _join(records: Iterator[Record]) -> Iterator[Outcome]:
    runs: dict[str, Raw] = {}
    votes, origin = [], None
    for record in records:
        if _is_feedback(record.value):
            votes.append(record)
        else:  # A run may be posted and then patched, and the patch's blanks erase nothing.
            origin = origin or record
            run = runs.setdefault(record.value["id"], {})
            _merge(run, {key: unpacked(it) for key, it in record.value.items()})
    if origin is None:
        for vote in votes:
            rated = str(first_of(vote.value, "trace_id", "run_id"))
            yield from late_scores(vote, [_score(vote.value)], None, rated)
        return
    ordered = sorted(runs.values(), key=lambda it: (bool(it.get("parent_run_id")), _start(it)))
    root = ordered[0]
    scores = [_score(vote.value) for vote in votes]
    scores += [it for it in _totals(root) if it.name not in {score.name for score in scores}]
    own_metadata = {k: v for k, v in _metadata(root).items() if not k.startswith(_INTERNAL)}
    trace = Trace(
        id=str(first_of(root, "trace_id", "id")),
        thread=next(filter(None, (thread_id(_metadata(run)) for run in ordered)), None)
        or thread_id(picked(root, "thread_id")),
        time=root.get("start_time"),
        spans=[_span(run) for run in ordered],
        scores=scores,
        metadata=own_metadata | picked(root, "name", "tags", "error"),
    )
    yield from read_trace(origin, trace, _ADVICE)


def _merge(run: Raw, patch: Raw) -> None:
    for key, value in patch.items():
        if key == "extra" and isinstance(value, dict) and key in run:
            _merge(run[key], value)
        elif value not in _EMPTY:
            run[key] = value


def _start(run: Raw) -> str:
    return sortable_time(run.get("start_time")) or str(run.get("dotted_order", ""))


def _metadata(run: Raw) -> Raw:
    return dig(run, "extra.metadata") or first_of(run, "custom_metadata", "metadata") or {}


def _span(run: Raw) -> Span:
    return Span(
        id=str(run["id"]),
        parent=run.get("parent_run_id"),
        start=_start(run),
        kind=_KINDS.get(str(run.get("run_type")).lower(), "other"),
        name=str(run.get("name", "")),
        input=run.get("inputs"),
        output=run.get("outputs"),
        tools=payloads.offered_tools(dig(run, "extra.invocation_params"))
        or payloads.offered_tools(run.get("inputs")),
        call_id=dig(run, "extra.tool_call_id"),
        error=run.get("error") and str(run["error"]),
    )


def _score(feedback: Raw) -> Score:
    source = str(dig(unpacked(feedback.get("feedback_source")), "type") or "api")
    value = first_of(feedback, "score", "value")
    return Score(str(feedback["key"]), value, feedback.get("comment"), source, source == "api")


def _totals(run: Raw) -> Iterator[Score]:
    """A run's totals do not say who gave them, so only a name can show that it was the user."""
    for name, total in (run.get("feedback_stats") or {}).items():
        is_users = "user" in name.lower() or "thumb" in name.lower()
        yield Score(name, dig(total, "avg"), None, "feedback_stats", is_users)
