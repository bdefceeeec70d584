"""The store's tables. A change here needs a migration in db/migrations/versions."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "ix": "ix_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_name)s",
}


class ImportRow(SQLModel, table=True):
    """One run of an import. What it rejected is only counted, since a reason may quote a record."""

    __tablename__ = "imports"

    number: int | None = Field(default=None, primary_key=True)
    files: str
    made_by: str
    made_at: datetime
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    finished: bool = False
    undone: bool = False


class ConversationRow(SQLModel, table=True):
    """A conversation as it was imported, unmasked, with its place in the inbox."""

    __tablename__ = "conversations"
    __table_args__ = (
        # The inbox is read, filtered by signal and counted from this index alone.
        Index("ix_conversations_inbox", "state", "score", "id", "signal_bits"),
        Index("ix_conversations_ranked_by", "state", "ranked_by"),
    )

    id: str = Field(primary_key=True)
    # Shared by conversations with one source id or, where there is none, the same messages.
    family: str = Field(index=True)
    source_id: str | None
    source: str
    created_at: datetime | None
    imported_at: datetime
    imported_by: str
    # The import whose undoing removes it. Null for one that arrived live.
    import_number: int | None = Field(default=None, index=True)
    state: str
    skip_reason: str | None
    score: float
    # A digest of the settings and decisions that gave the score, which shows when it is stale.
    ranked_by: str = ""
    signal_bits: int
    message_count: int
    opening: str
    signals: str
    # The long columns come last, so that reading the others does not read through them.
    searchable: str
    body: str


class LikenessRow(SQLModel, table=True):
    """A conversation's group of near-duplicates, and the hashes by which later ones find it."""

    __tablename__ = "likenesses"

    conversation_id: str = Field(primary_key=True, foreign_key="conversations.id")
    group: str = Field(index=True)
    digits: str = Field(index=True)
    hashes: bytes


class ScreeningRow(SQLModel, table=True):
    """A model read a conversation. `message` is the reply that it found unhelpful, if any."""

    __tablename__ = "screenings"

    conversation_id: str = Field(primary_key=True, foreign_key="conversations.id")
    model: str
    made_at: datetime
    message: int | None
    quote: str
    reason: str


class RevisitRow(SQLModel, table=True):
    """An import met a conversation that was stored already. Undoing an import reads these."""

    __tablename__ = "revisits"

    number: int | None = Field(default=None, primary_key=True)
    conversation_id: str = Field(foreign_key="conversations.id", index=True)
    import_number: int | None = Field(index=True)
    # The body that it replaced. Null where it changed nothing, or arrived live.
    before: str | None


class MessageKeyRow(SQLModel, table=True):
    """A hash of a message's source id, by which late feedback finds a conversation or tombstone."""

    __tablename__ = "message_keys"

    key: str = Field(primary_key=True)
    conversation_id: str = Field(primary_key=True, index=True)


class TombstoneRow(SQLModel, table=True):
    """What is left of a forgotten conversation: enough to know it again, and none of its text."""

    __tablename__ = "tombstones"

    id: str = Field(primary_key=True)
    family: str = Field(index=True)
    forgotten_by: str
    forgotten_at: datetime
    hashes: list[str] = Field(sa_type=JSON)


class TokenRow(SQLModel, table=True):
    """Lets an agent send to the live endpoint."""

    __tablename__ = "tokens"

    name: str = Field(primary_key=True)
    sha256: str = Field(unique=True)
    made_by: str
    made_at: datetime


class SpanRow(SQLModel, table=True):
    """A span that arrived live. It is kept while the rest of its thread may still come."""

    __tablename__ = "spans"

    trace_id: str = Field(primary_key=True)
    span_id: str = Field(primary_key=True)
    # Null until the trace holds a conversation.
    thread: str | None = Field(index=True)
    received_at: datetime = Field(index=True)
    body: bytes


class ThreadRow(SQLModel, table=True):
    """Ties staged spans to the conversation that is rebuilt from them."""

    __tablename__ = "threads"

    id: str = Field(primary_key=True)
    conversation_id: str = Field(foreign_key="conversations.id", index=True)
    built_at: datetime = Field(index=True)
    # A digest of the history as last built, which shows whether an import has added to it since.
    built: str
    # The conversation as it was before these spans, if there was one.
    base: str | None


class ForgottenTraceRow(SQLModel, table=True):
    """A trace of a forgotten thread. Sent again in part, it might not name its thread."""

    __tablename__ = "forgotten_traces"

    trace_id: str = Field(primary_key=True)


class LeaseRow(SQLModel, table=True):
    """A conversation that one review desk has open, or will open next."""

    __tablename__ = "leases"

    conversation_id: str = Field(primary_key=True, foreign_key="conversations.id")
    desk: str = Field(index=True)
    reviewer: str
    # False while it is only fetched ahead. Another desk that has nothing else may then take it.
    is_open: bool
    expires_at: datetime


class TagRow(SQLModel, table=True):
    __tablename__ = "tags"

    kind: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    description: str
    retired: bool
    position: int


class DatasetRow(SQLModel, table=True):
    __tablename__ = "datasets"

    name: str = Field(primary_key=True)
    evaluators: list[Any] = Field(sa_type=JSON)


class DraftCaseRow(SQLModel, table=True):
    __tablename__ = "draft_cases"
    __table_args__ = (Index("ix_draft_cases_order", "dataset", "position"),)

    dataset: str = Field(primary_key=True, foreign_key="datasets.name")
    id: str = Field(primary_key=True)
    position: int
    conversation_id: str | None = Field(foreign_key="conversations.id", index=True)
    at: int | None
    # False for a model's draft that no person has accepted yet. It is never published.
    approved: bool
    question: str
    body: dict[str, Any] = Field(sa_type=JSON)


class VersionRow(SQLModel, table=True):
    """A published version. `file` is kept whole, so that every export gives the same bytes."""

    __tablename__ = "versions"

    dataset: str = Field(primary_key=True, foreign_key="datasets.name")
    number: int = Field(primary_key=True)
    digest: str
    cases: int
    note: str
    published_by: str
    published_at: datetime
    file: bytes


class WithdrawnVersionRow(SQLModel, table=True):
    __tablename__ = "withdrawn_versions"

    dataset: str = Field(primary_key=True, foreign_key="datasets.name")
    number: int = Field(primary_key=True)
    digest: str


class AgentRow(SQLModel, table=True):
    """A named agent: a run's config, less the dataset."""

    __tablename__ = "agents"

    name: str = Field(primary_key=True)
    settings: dict[str, Any] = Field(sa_type=JSON)


class SettingRow(SQLModel, table=True):
    """One group of the team's settings, such as those for masking."""

    __tablename__ = "settings"

    name: str = Field(primary_key=True)
    value: dict[str, Any] = Field(sa_type=JSON)


class EditRow(SQLModel, table=True):
    """One act of one person. Its id comes from the caller, so that a repeat is recognised."""

    __tablename__ = "edits"

    id: str = Field(primary_key=True)
    action: str
    subject: str
    author: str
    made_at: datetime = Field(index=True)
    undone: bool


class ChangeRow(SQLModel, table=True):
    """What an edit did to one row. `before` is null for a new row, and `after` once removed."""

    __tablename__ = "changes"
    __table_args__ = (Index("ix_changes_row", "table_name", "key"),)

    number: int | None = Field(default=None, primary_key=True)
    edit_id: str = Field(foreign_key="edits.id", index=True)
    table_name: str
    key: str
    before: dict[str, Any] | None = Field(sa_type=JSON)
    after: dict[str, Any] | None = Field(sa_type=JSON)


class SuggestionRow(SQLModel, table=True):
    """A model's draft for one reply. It joins a case only when a person accepts it."""

    __tablename__ = "suggestions"

    conversation_id: str = Field(primary_key=True, foreign_key="conversations.id")
    at: int = Field(primary_key=True)
    model: str
    made_at: datetime
    body: dict[str, Any] = Field(sa_type=JSON)


class ProofRow(SQLModel, table=True):
    """How a case fared on a good reply and a bad one. Any edit gives the case another digest."""

    __tablename__ = "proofs"

    case_digest: str = Field(primary_key=True)
    status: str
    made_by: str
    made_at: datetime
    body: dict[str, Any] = Field(sa_type=JSON)
