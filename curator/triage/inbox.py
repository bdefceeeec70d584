"""The inbox: conversations by score, with their reasons."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

import sqlalchemy
from sqlalchemy import ColumnElement, Select, func
from sqlmodel import Session, col, select

from curator.conversation import Conversation
from curator.history import editing
from curator.people import Actor, Role
from curator.triage.ranking import SIGNALS, bit_of
from curator.triage.signals import Signal
from curator.workspace import Workspace
from db.tables import ConversationRow
from evaluator import jsontext
from evaluator.faults import Faults, refusal, suggest

State = Literal["new", "kept", "skipped"]


@dataclass(frozen=True)
class InboxFilter:
    search: str = ""
    signal: str | None = None
    state: State = "new"
    newest_first: bool = False

    def conditions(self) -> list[ColumnElement[bool]]:
        row = ConversationRow
        conditions = [col(row.state) == self.state]
        if self.signal:
            if self.signal not in SIGNALS:
                raise refusal(
                    "--signal", f"unknown signal '{self.signal}'", suggest(self.signal, SIGNALS)
                )
            conditions.append(col(row.signal_bits).bitwise_and(bit_of(self.signal)) != 0)
        if sought := jsontext.storable(self.search).strip():
            is_said = col(row.searchable).contains(sought.casefold(), autoescape=True)
            conditions.append(is_said | (col(row.source_id) == sought) | (col(row.id) == sought))
        return conditions

    def ranked(self, *columns: Any) -> Select[Any]:
        order = col(ConversationRow.score).desc(), col(ConversationRow.id).desc()
        by_time = [col(ConversationRow.created_at).desc().nulls_last()] if self.newest_first else []
        return sqlalchemy.select(*columns).where(*self.conditions()).order_by(*by_time, *order)


@dataclass(frozen=True)
class InboxEntry:
    id: str
    source_id: str | None
    score: float
    signals: list[Signal]
    opening: str
    message_count: int
    created_at: datetime | None
    state: State
    skip_reason: str | None

    @classmethod
    def of(cls, row: Any) -> "InboxEntry":
        values = {field.name: getattr(row, field.name) for field in fields(cls)}
        values["signals"] = [Signal(*each) for each in json.loads(row.signals)]
        return cls(**values)


def list_inbox(
    workspace: Workspace, actor: Actor, wanted: InboxFilter, limit: int | None, offset: int = 0
) -> Iterator[InboxEntry]:
    actor.require(Role.VIEWER)
    query = wanted.ranked(*(getattr(ConversationRow, field.name) for field in fields(InboxEntry)))
    with workspace.store.reading() as session:
        yield from map(
            InboxEntry.of, session.connection().execute(query.limit(limit).offset(offset))
        )


def count_signals(workspace: Workspace, actor: Actor, wanted: InboxFilter) -> Counter[str | None]:
    """How many conversations have each signal. Under None is the number of all of them."""
    actor.require(Role.VIEWER)
    bits = col(ConversationRow.signal_bits)
    conditions = InboxFilter(wanted.search, None, wanted.state).conditions()
    counts: Counter[str | None] = Counter()
    with workspace.store.reading() as session:
        for held, number in session.exec(
            select(bits, func.count()).where(*conditions).group_by(bits)
        ):
            counts.update(dict.fromkeys([None, *(s for s in SIGNALS if held & bit_of(s))], number))
    return counts


def is_empty(workspace: Workspace, actor: Actor) -> bool:
    actor.require(Role.VIEWER)
    with workspace.store.reading() as session:
        return session.exec(select(ConversationRow.id).limit(1)).first() is None


def load_conversation(session: Session, conversation_id: str) -> tuple[InboxEntry, Conversation]:
    if (row := session.get(ConversationRow, jsontext.storable(conversation_id))) is None:
        advice = "Use an id that `casewright inbox` lists. A source's own id can be searched for."
        raise refusal(conversation_id, "is not a conversation in this workspace", advice)
    return InboxEntry.of(row), json.loads(row.body)


def mark(workspace: Workspace, actor: Actor, ids: Sequence[str], state: State) -> None:
    """Take conversations out of the inbox, or with `new` put them back. All or none are changed."""
    with editing(workspace, actor, f"mark {state}", ", ".join(ids)[:200]) as edit:
        faults = Faults()
        for conversation_id in ids:
            with faults.gather():
                load_conversation(edit.session, conversation_id)
                edit.set(ConversationRow, (conversation_id,), {"state": state, "skip_reason": None})
        faults.raise_if_any()
