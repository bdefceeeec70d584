"""A record of a log, and what a format may make of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

from curator.conversation import Conversation
from curator.ingest.found import Found, LateFeedback
from evaluator.faults import Fault


class Record(NamedTuple):
    value: Any
    place: str
    file: str
    format: str
    number: int
    """Its position in the file, from 0."""
    mapping: Mapping[str, str]

    def holding(self, value: Any) -> "Record":
        return self._replace(value=value)

    def found(self, conversation: Conversation, *, whole: bool = True) -> Found:
        return Found(conversation, self.place, self.file, self.format, whole)


class Piece(NamedTuple):
    """A record that means something only with others, which may come later or in other files.

    When every file has been read, `join` gets the records that share a `key`, sorted by `order`
    and then as they came. Pieces whose key is among another's `aliases` join that one.
    """

    join: "Join"
    key: str
    record: Record
    order: str = ""
    aliases: tuple[str, ...] = ()
    streams: bool = False
    """Whether `join` holds one record at a time, so that a group may be of any size."""


Outcome: TypeAlias = Found | LateFeedback | Fault | Piece
Join: TypeAlias = Callable[[Iterator[Record]], Iterable[Outcome]]


class Format(Protocol):
    def recognises(self, fields: dict[str, Any]) -> bool: ...

    def read(self, record: Record) -> Iterable[Outcome]:
        """Raises ValueError with the problem and the next step."""
