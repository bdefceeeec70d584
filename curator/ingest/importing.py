"""Stores and ranks conversations. Importing a file again changes nothing."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from sqlalchemy import insert, update
from sqlmodel import Session, col, select

from curator.conversation import Conversation, history
from curator.ingest.reading import ReadOptions, read_conversations
from curator.people import Actor, Role
from curator.triage.listing import listing
from curator.workspace import Workspace
from db.tables import ConversationRow
from evaluator import jsontext
from evaluator.faults import Fault, InputError

# A batch is one transaction: small enough that a reviewer's save never waits long for it.
_BATCH_SIZE = 500
_BATCH_CHARS = 8 * 2**20
_ID_LENGTH = 16

Source = Path | tuple[str, IO[bytes]]


@dataclass
class ImportResult:
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[Fault] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.imported + self.updated + self.unchanged


@dataclass
class _Entry:
    family: str
    conversation: Conversation
    columns: dict[str, Any]


def import_conversations(
    workspace: Workspace, actor: Actor, sources: Iterable[Source], options: ReadOptions
) -> ImportResult:
    """Import files, or named streams. What cannot be read is listed, and the rest is stored."""
    actor.require(Role.REVIEWER)
    result = ImportResult()
    for source in sources:
        name = jsontext.storable(str(source) if isinstance(source, Path) else source[0])
        origin = {"source": Path(name).name, "imported_by": actor.name}
        for batch in _batches(_read(source, name, options, result.rejected)):
            with workspace.store.writing() as session:
                _store(session, batch, origin | {"imported_at": datetime.now(UTC)}, result)
    return result


def _read(
    source: Source, name: str, options: ReadOptions, rejected: list[Fault]
) -> Iterator[Conversation]:
    try:
        opened: AbstractContextManager[IO[bytes]]
        opened = source.open("rb") if isinstance(source, Path) else nullcontext(source[1])
        with opened as stream:
            item = None
            for item in read_conversations(stream, name, options):
                if isinstance(item, Fault):
                    rejected.append(item)
                else:
                    yield item
            if item is None:
                rejected.append(Fault(name, "holds no conversations", "Check the export."))
    except OSError as error:
        rejected.append(Fault(name, f"cannot be read ({error.strerror})", "Check the path."))
    except InputError as error:
        rejected += error.faults


def _batches(conversations: Iterator[Conversation]) -> Iterator[list[_Entry]]:
    batch, size = [], 0
    for conversation in conversations:
        identity = conversation.get("id") or history(conversation["messages"])
        batch.append(
            _Entry(jsontext.digest(identity)[:_ID_LENGTH], conversation, listing(conversation))
        )
        size += len(batch[-1].columns["body"])
        if len(batch) == _BATCH_SIZE or size > _BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store(
    session: Session, batch: list[_Entry], origin: dict[str, Any], result: ImportResult
) -> None:
    stored = select(ConversationRow.family, ConversationRow.id, ConversationRow.body)
    stored = stored.where(col(ConversationRow.family).in_({entry.family for entry in batch}))
    families: dict[str, dict[str, Conversation]] = defaultdict(dict)
    for family, stored_id, body in session.exec(stored):
        families[family][stored_id] = json.loads(body)

    new: dict[str, dict[str, Any]] = {}
    for entry in batch:
        relatives = families[entry.family]
        if (row_id := _same_conversation(entry.conversation, relatives)) is None:
            ids = (entry.family if n == 1 else f"{entry.family}-{n}" for n in itertools.count(1))
            row_id = next(each for each in ids if each not in relatives)
            relatives[row_id] = entry.conversation
            new[row_id] = (
                entry.columns | origin | {"id": row_id, "family": entry.family, "state": "new"}
            )
            result.imported += 1
        elif merged := _merged(relatives[row_id], entry.conversation):
            relatives[row_id] = merged
            if row_id in new:
                new[row_id] |= listing(merged)
            else:
                session.exec(update(ConversationRow).filter_by(id=row_id).values(listing(merged)))
            result.updated += 1
        else:
            result.unchanged += 1
    if new:
        session.connection().execute(insert(ConversationRow), list(new.values()))


def _same_conversation(arriving: Conversation, relatives: dict[str, Conversation]) -> str | None:
    """The relative whose history this one repeats, extends or is an earlier part of."""
    if not relatives:
        return None
    steps = history(arriving["messages"])
    shared = {}
    for row_id, relative in relatives.items():
        known = history(relative["messages"])
        if known[: len(steps)] == steps[: len(known)]:
            shared[row_id] = abs(len(known) - len(steps))
    return min(shared, key=shared.__getitem__, default=None)


def _merged(stored: Conversation, arriving: Conversation) -> Conversation | None:
    """The stored conversation with what is new in the arriving one, or None if nothing is."""
    merged = stored.copy()
    if len(arriving["messages"]) > len(stored["messages"]):
        merged = stored | arriving
        merged["metadata"] = stored["metadata"] | arriving["metadata"]
        merged["tools"] = arriving["tools"] or stored["tools"]
    merged["escalated"] = stored["escalated"] or arriving["escalated"]
    if arriving.get("bug_report"):
        merged["bug_report"] = True
    new_feedback = [entry for entry in arriving["feedback"] if entry not in stored["feedback"]]
    merged["feedback"] = stored["feedback"] + new_feedback
    return None if merged == stored else merged
