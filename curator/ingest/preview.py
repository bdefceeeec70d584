"""How the start of a file will be read, before anything is stored."""

from dataclasses import dataclass, field
from typing import IO

from curator.ingest.reading import Found, LateFeedback, ReadOptions, read_sources
from curator.people import Actor, Role
from curator.workspace import Workspace
from evaluator.faults import Fault

_SHOWN = 3
_MOST_LOOKED_AT = 200


@dataclass
class Preview:
    """`formats` and the numbers cover the records that were looked at, which may not be all."""

    formats: list[str] = field(default_factory=list)
    first: list[Found] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    conversations: int = 0
    late_feedback: int = 0
    is_complete: bool = True


def preview_import(
    workspace: Workspace, actor: Actor, files: list[tuple[str, IO[bytes]]], options: ReadOptions
) -> Preview:
    actor.require(Role.REVIEWER)
    preview = Preview()
    for number, item in enumerate(read_sources(files, options)):
        if number == _MOST_LOOKED_AT:
            preview.is_complete = False
            break
        if isinstance(item, Fault):
            preview.faults.append(item)
        elif isinstance(item, LateFeedback):
            preview.late_feedback += 1
        else:
            preview.conversations += 1
            preview.first = [*preview.first, item][:_SHOWN]
            preview.formats = list(dict.fromkeys([*preview.formats, item.format]))
    return preview
