"""What a user can say about how to read a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from curator.ingest.building import FIELDS
from curator.ingest.columns import TABLE_FIELDS
from curator.ingest.dialogue.roles import ROLES
from curator.ingest.formats import FORMATS
from evaluator.faults import Faults, suggest

_MESSAGE_FIELDS = frozenset({"messages", "role", "content", "question", "answer"})
_MAPPABLE = frozenset({*FIELDS, *TABLE_FIELDS, *ROLES, "records"})
_FORMAT_NAMES = dict.fromkeys(["csv", "tsv", "xlsx"], "spreadsheet")


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    mapping: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        faults = Faults()
        if self.format:
            name = self.format.strip().lower()
            object.__setattr__(self, "format", _FORMAT_NAMES.get(name, name))
            if self.format not in FORMATS:
                faults.add("--format", f"unknown format '{name}'", suggest(name, FORMATS))
        try:
            b"text".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            advice = "Try utf-8, gb18030, utf-16 or cp1252."
            faults.add("--encoding", f"unknown encoding '{self.encoding}'", advice)
        for name, path in self.mapping.items():
            if name not in _MAPPABLE:
                faults.add("--map", f"unknown field '{name}'", suggest(name, _MAPPABLE))
            elif not path:
                faults.add("--map", f"'{name}' has no path", f"Write it as {name}=PATH.")
        faults.raise_if_any()

    @property
    def maps_messages(self) -> bool:
        """Whether the mapping says where the messages are, which leaves nothing to detect."""
        return not _MESSAGE_FIELDS.isdisjoint(self.mapping)


def read_mapping(entries: list[str]) -> dict[str, str]:
    """`FIELD=PATH` entries, as people type them."""
    pairs = (entry.partition("=") for entry in entries if entry.strip())
    return {name.strip().lower(): path.strip() for name, _, path in pairs}
