"""The first tables, and the traits and distractors that a team starts with."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

STARTING_TAGS = [
    ("trait", "spec_lookup", "Needs one sourced fact"),
    ("trait", "numeric_grounding", "Needs an exact number; a wrong one is worse than none"),
    ("trait", "constraint_satisfaction", "Needs every stated condition to hold"),
    ("trait", "disambiguation", "Needs a clarifying question before committing"),
    ("distractor", "numeric_trap", "Several plausible numbers, one of which fits"),
    ("distractor", "confusable_product", "Two products with nearly the same name"),
    ("distractor", "stale_vs_current", "An old and a new value, both retrievable"),
]


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_agents"),
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("family", sa.String(), nullable=False),
        sa.Column("source_id", sa.String(), nullable=True),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("imported_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("imported_by", sa.String(), nullable=False),
        sa.Column("import_number", sa.Integer(), nullable=True),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("skip_reason", sa.String(), nullable=True),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("ranked_by", sa.String(), nullable=False),
        sa.Column("signal_bits", sa.Integer(), nullable=False),
        sa.Column("message_count", sa.Integer(), nullable=False),
        sa.Column("opening", sa.String(), nullable=False),
        sa.Column("signals", sa.String(), nullable=False),
        sa.Column("searchable", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_conversations"),
    )
    op.create_index("ix_conversations_family", "conversations", ["family"])
    op.create_index("ix_conversations_import_number", "conversations", ["import_number"])
    op.create_index(
        "ix_conversations_inbox", "conversations", ["state", "score", "id", "signal_bits"]
    )
    op.create_index("ix_conversations_ranked_by", "conversations", ["state", "ranked_by"])
    op.create_table(
        "datasets",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("evaluators", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_datasets"),
    )
    op.create_table(
        "edits",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_edits"),
    )
    op.create_index("ix_edits_made_at", "edits", ["made_at"])
    op.create_table(
        "forgotten_traces",
        sa.Column("trace_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("trace_id", name="pk_forgotten_traces"),
    )
    op.create_table(
        "imports",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("files", sa.String(), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("imported", sa.Integer(), nullable=False),
        sa.Column("updated", sa.Integer(), nullable=False),
        sa.Column("unchanged", sa.Integer(), nullable=False),
        sa.Column("rejected", sa.Integer(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_imports"),
    )
    op.create_table(
        "message_keys",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", "conversation_id", name="pk_message_keys"),
    )
    op.create_index("ix_message_keys_conversation_id", "message_keys", ["conversation_id"])
    op.create_table(
        "proofs",
        sa.Column("case_digest", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("case_digest", name="pk_proofs"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_settings"),
    )
    op.create_table(
        "spans",
        sa.Column("trace_id", sa.String(), nullable=False),
        sa.Column("span_id", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=True),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("trace_id", "span_id", name="pk_spans"),
    )
    op.create_index("ix_spans_received_at", "spans", ["received_at"])
    op.create_index("ix_spans_thread", "spans", ["thread"])
    tags = op.create_table(
        "tags",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "name", name="pk_tags"),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("made_by", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_tokens"),
        sa.UniqueConstraint("sha256", name="uq_tokens_sha256"),
    )
    op.create_table(
        "tombstones",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("family", sa.String(), nullable=False),
        sa.Column("forgotten_by", sa.String(), nullable=False),
        sa.Column("forgotten_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("hashes", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tombstones"),
    )
    op.create_index("ix_tombstones_family", "tombstones", ["family"])
    op.create_table(
        "changes",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("edit_id", sa.String(), nullable=False),
        sa.Column("table_name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=True),
        sa.Column("after", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["edit_id"], ["edits.id"], name="fk_changes_edit_id"),
        sa.PrimaryKeyConstraint("number", name="pk_changes"),
    )
    op.create_index("ix_changes_edit_id", "changes", ["edit_id"])
    op.create_index("ix_changes_row", "changes", ["table_name", "key"])
    op.create_table(
        "draft_cases",
        sa.Column("dataset", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=True),
        sa.Column("at", sa.Integer(), nullable=True),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_draft_cases_conversation_id"
        ),
        sa.ForeignKeyConstraint(["dataset"], ["datasets.name"], name="fk_draft_cases_dataset"),
        sa.PrimaryKeyConstraint("dataset", "id", name="pk_draft_cases"),
    )
    op.create_index("ix_draft_cases_conversation_id", "draft_cases", ["conversation_id"])
    op.create_index("ix_draft_cases_order", "draft_cases", ["dataset", "position"])
    op.create_table(
        "leases",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("desk", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_leases_conversation_id"
        ),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_leases"),
    )
    op.create_index("ix_leases_desk", "leases", ["desk"])
    op.create_table(
        "likenesses",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("group", sa.String(), nullable=False),
        sa.Column("digits", sa.String(), nullable=False),
        sa.Column("hashes", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_likenesses_conversation_id"
        ),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_likenesses"),
    )
    op.create_index("ix_likenesses_digits", "likenesses", ["digits"])
    op.create_index("ix_likenesses_group", "likenesses", ["group"])
    op.create_table(
        "revisits",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("import_number", sa.Integer(), nullable=True),
        sa.Column("before", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_revisits_conversation_id"
        ),
        sa.PrimaryKeyConstraint("number", name="pk_revisits"),
    )
    op.create_index("ix_revisits_conversation_id", "revisits", ["conversation_id"])
    op.create_index("ix_revisits_import_number", "revisits", ["import_number"])
    op.create_table(
        "screenings",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("message", sa.Integer(), nullable=True),
        sa.Column("quote", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_screenings_conversation_id"
        ),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_screenings"),
    )
    op.create_table(
        "suggestions",
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_suggestions_conversation_id"
        ),
        sa.PrimaryKeyConstraint("conversation_id", "at", name="pk_suggestions"),
    )
    op.create_table(
        "threads",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("conversation_id", sa.String(), nullable=False),
        sa.Column("built_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("built", sa.String(), nullable=False),
        sa.Column("base", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_threads_conversation_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_threads"),
    )
    op.create_index("ix_threads_built_at", "threads", ["built_at"])
    op.create_index("ix_threads_conversation_id", "threads", ["conversation_id"])
    op.create_table(
        "versions",
        sa.Column("dataset", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("cases", sa.Integer(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("published_by", sa.String(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("file", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["dataset"], ["datasets.name"], name="fk_versions_dataset"),
        sa.PrimaryKeyConstraint("dataset", "number", name="pk_versions"),
    )
    op.create_table(
        "withdrawn_versions",
        sa.Column("dataset", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["datasets.name"], name="fk_withdrawn_versions_dataset"
        ),
        sa.PrimaryKeyConstraint("dataset", "number", name="pk_withdrawn_versions"),
    )
    op.bulk_insert(
        tags,
        [
            {
                "kind": kind,
                "name": name,
                "description": text,
                "retired": False,
                "position": position,
            }
            for position, (kind, name, text) in enumerate(STARTING_TAGS)
        ],
    )
