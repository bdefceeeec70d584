"""Published versions. They are numbered, pinned by a digest, and never change."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime

import sqlalchemy
from sqlmodel import Session, col, select

from curator.datasets.drafts import load_dataset_row
from curator.people import Actor, Role
from curator.workspace import Workspace
from db.tables import DraftCaseRow, VersionRow
from evaluator.dataset import Dataset, parse_dataset
from evaluator.faults import refusal
from evaluator.validation import validate


@dataclass(frozen=True)
class Version:
    dataset: str
    number: int
    digest: str
    cases: int
    note: str
    published_by: str
    published_at: datetime

    @property
    def label(self) -> str:
        return f"{self.dataset}@{self.number}"


def publish(workspace: Workspace, actor: Actor, name: str, note: str = "") -> tuple[Version, bool]:
    """Freeze the draft. Gives the latest version, and whether the draft had anything new."""
    actor.require(Role.REVIEWER)
    with workspace.store.writing() as session:
        evaluators = load_dataset_row(session, name).evaluators
        bodies = select(DraftCaseRow.body).filter_by(dataset=name, approved=True)
        if not (cases := session.exec(bodies.order_by(col(DraftCaseRow.position))).all()):
            raise refusal(name, "has no cases to publish", "Make one from the inbox first.")
        earlier = _versions(session, name)
        number = 1 + (earlier[0].number if earlier else 0)
        written = {"name": name, "version": number, "evaluators": evaluators, "cases": cases}
        dataset = validate(Dataset, written, name)
        if earlier and earlier[0].digest == dataset.digest:
            return earlier[0], False
        now = datetime.now(UTC)
        version = Version(name, number, dataset.digest, len(cases), note.strip(), actor.name, now)
        session.add(VersionRow(**vars(version), file=dataset.to_bytes()))
    return version, True


def list_versions(workspace: Workspace, actor: Actor, name: str | None = None) -> list[Version]:
    """One dataset's versions, or every dataset's, the newest first."""
    actor.require(Role.VIEWER)
    with workspace.store.reading() as session:
        return _versions(session, name)


def export_version(workspace: Workspace, actor: Actor, reference: str) -> bytes:
    """The dataset file of NAME@N or, for NAME alone, of its latest version."""
    actor.require(Role.VIEWER)
    name, _, wanted = reference.partition("@")
    with workspace.store.reading() as session:
        load_dataset_row(session, name)
        numbers = [str(version.number) for version in _versions(session, name)]
        if not numbers:
            raise refusal(name, "has no version yet", f"Run `casewright dataset publish {name}`.")
        if wanted and wanted not in numbers:
            raise refusal(reference, "is not a version", f"The latest is {name}@{numbers[0]}.")
        return session.get_one(VersionRow, (name, int(wanted or numbers[0]))).file


def load_version(workspace: Workspace, actor: Actor, reference: str) -> Dataset:
    return parse_dataset(export_version(workspace, actor, reference).decode(), reference)


def _versions(session: Session, name: str | None) -> list[Version]:
    query = sqlalchemy.select(*(getattr(VersionRow, field.name) for field in fields(Version)))
    if name is not None:
        query = query.filter_by(dataset=name).order_by(col(VersionRow.number).desc())
    rows = session.connection().execute(query.order_by(col(VersionRow.published_at).desc()))
    return [Version(*row) for row in rows]
