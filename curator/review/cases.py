"""Makes and edits cases from what a reviewer writes. Everything passes through masking here."""

import itertools
from typing import Any, Literal

from pydantic import BaseModel
from sqlmodel import Session

from curator.conversation import Conversation
from curator.datasets.drafts import load_case, put_case, revision_of
from curator.history import Edit, editing, last_edit
from curator.masking import mask
from curator.people import Actor
from curator.review.cutting import choose_reply, cut
from curator.review.taxonomy import known_tags
from curator.triage.inbox import load_conversation
from curator.workspace import Workspace
from db.tables import ConversationRow, DraftCaseRow
from evaluator import jsontext
from evaluator.dataset import Case
from evaluator.faults import refusal
from evaluator.validation import validate

REVIEW = "review"


class Review(BaseModel):
    """What the reviewer said about a case, apart from the test itself. It is kept in metadata."""

    observed_is: Literal["good", "bad"] | None = None
    # Written to prove the case, where the observed reply does not serve.
    good_reply: dict[str, Any] | None = None
    bad_reply: dict[str, Any] | None = None
    accepted_suggestions: list[str] = []

    @classmethod
    def of(cls, case: Case) -> "Review":
        try:
            return cls.model_validate(case.metadata.get(REVIEW, {}))
        except ValueError:  # An imported case may use the key for something of its own.
            return cls()


class CaseForm(Review):
    """What a reviewer fills in. `input_edits` gives new text by position in the case's input."""

    at: int | None = None
    assertions: list[str] = []
    checks: list[dict[str, Any]] = []
    traits: list[str] = []
    distractors: list[str] = []
    goal: str = ""
    input_edits: dict[int, str] = {}
    context: dict[str, Any] | None = None

    @classmethod
    def of(cls, case: Case) -> "CaseForm":
        written = case.content("assertions", "checks", "traits", "distractors", "goal")
        return cls(**Review.of(case).model_dump(), **written)


def cut_case(session: Session, conversation_id: str, form: CaseForm) -> tuple[Case, int]:
    """The case that the form makes of a conversation, and where its reply begins."""
    entry, conversation = load_conversation(session, conversation_id)
    span = choose_reply(conversation, entry.signals, form.at)
    names = {"id": f"{entry.id[:8]}{entry.id[16:]}-m{span.at}", "group": entry.id}
    return _filled(session, names | cut(conversation, span), form, conversation), span.at


def revised_case(session: Session, dataset: str, case_id: str, form: CaseForm) -> Case:
    return _filled(session, load_case(session, dataset, case_id).body, form)


def add_case(
    workspace: Workspace, actor: Actor, conversation_id: str, dataset: str, form: CaseForm
) -> str:
    """Add a case to the dataset's draft, and take its conversation out of the inbox."""
    with editing(workspace, actor, "add case") as edit:
        return put_cut_case(edit, conversation_id, dataset, form)


def put_cut_case(edit: Edit, conversation_id: str, dataset: str, form: CaseForm) -> str:
    case, at = cut_case(edit.session, conversation_id, form)
    dataset = dataset.strip()
    case.id = unused_id(edit.session, dataset, case.id)
    put_case(edit, dataset, case, conversation_id=conversation_id, at=at)
    edit.set(ConversationRow, (conversation_id,), {"state": "kept", "skip_reason": None})
    edit.record.subject = f"{dataset}/{case.id}"
    return case.id


def put_revised_case(edit: Edit, dataset: str, case_id: str, form: CaseForm, revision: str) -> None:
    """`revision` is that of the case as the reviewer opened it, so that no edit is lost unseen."""
    edit.record.subject = f"{dataset}/{case_id}"
    if revision_of(load_case(edit.session, dataset, case_id)) != revision:
        other = last_edit(edit.session, DraftCaseRow, (dataset, case_id))
        problem = f"was changed by {other.author if other else 'someone'} since you opened it"
        raise refusal(case_id, problem, "Nothing was overwritten, and your text is kept.")
    put_case(edit, dataset, revised_case(edit.session, dataset, case_id, form))


def unused_id(session: Session, dataset: str, wanted: str) -> str:
    ids = (wanted if number == 1 else f"{wanted}-{number}" for number in itertools.count(1))
    return next(each for each in ids if session.get(DraftCaseRow, (dataset, each)) is None)


def _filled(
    session: Session, base: dict[str, Any], form: CaseForm, source: Conversation | None = None
) -> Case:
    review = form.model_dump(include=set(Review.model_fields), exclude_defaults=True)
    metadata = {key: value for key, value in base.get("metadata", {}).items() if key != REVIEW}
    fields = base | {
        "input": [
            message | {"content": form.input_edits.get(position, message["content"])}
            for position, message in enumerate(base["input"])
        ],
        "context": base.get("context", {}) if form.context is None else form.context,
        "assertions": [text.strip() for text in form.assertions if text.strip()],
        "checks": form.checks,
        "goal": form.goal.strip(),
        "metadata": metadata | ({REVIEW: review} if review else {}),
    }
    tags = {
        "traits": known_tags(session, "trait", form.traits, base.get("traits", [])),
        "distractors": known_tags(
            session, "distractor", form.distractors, base.get("distractors", [])
        ),
    }
    return _masked(jsontext.map_strings(fields | tags, jsontext.storable), source)


def masked_case(case: Case) -> Case:
    """For a case on its way to a model. One that was imported has not been masked before."""
    return _masked(case.content(), None)


def _masked(fields: dict[str, Any], source: Conversation | None) -> Case:
    names = {
        key: fields.pop(key) for key in ("id", "group", "traits", "distractors") if key in fields
    }
    return validate(Case, mask(fields, source) | names, "case")
