"""From one file to its conversations, with each record that cannot be read named by its line."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from curator.conversation import Conversation
from curator.ingest import native, openai_chat
from curator.ingest.folding import Folder
from curator.ingest.found import Found, LateFeedback
from curator.ingest.json_records import Record, read_records
from evaluator import jsontext
from evaluator.faults import Fault, Faults, InputError, suggest

__all__ = [
    "FORMATS",
    "TABLE_FIELDS",
    "Found",
    "LateFeedback",
    "ReadOptions",
    "Source",
    "TableColumns",
    "read_mapping",
    "read_sources",
    "table_columns",
]

Source = Path | tuple[str, IO[bytes]]
TABLE_FIELDS = (
    "conversation_id", "role", "content", "question", "answer", "feedback", "comment", "created_at"
)  # fmt: skip


class TableColumns(NamedTuple):
    """A header's names, and for each recognised field of ours its column, as `--map` takes it."""

    names: list[str]
    recognised: dict[str, str]


class Format(Protocol):
    RESENDS_HISTORY: bool

    def recognises(self, record: dict[str, Any]) -> bool: ...

    def read(self, record: dict[str, Any]) -> Conversation:
        """Raises ValueError with the problem and the next step."""


# In the order in which they are tried.
FORMATS: dict[str, Format] = {"openai-chat": openai_chat, "casewright": native}
_ENVELOPES = ("data", "conversations")


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str = "utf-8"
    mapping: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        faults = Faults()
        if self.format and self.format not in FORMATS:
            faults.add("--format", f"unknown format '{self.format}'", suggest(self.format, FORMATS))
        try:
            codecs.lookup(self.encoding)
            "".encode(self.encoding)
        except LookupError:
            advice = "Try utf-8, gb18030, utf-16 or cp1252."
            faults.add("--encoding", f"unknown encoding '{self.encoding}'", advice)
        for name, path in self.mapping.items():
            if name not in native.FIELDS:
                faults.add("--map", f"unknown field '{name}'", suggest(name, native.FIELDS))
            elif not path:
                faults.add("--map", f"'{name}' has no path", f"Write it as {name}=PATH.")
        faults.raise_if_any()


def read_mapping(entries: list[str]) -> dict[str, str]:
    """`FIELD=PATH` entries, as people type them."""
    pairs = (entry.partition("=") for entry in entries if entry.strip())
    return {name.strip().lower(): path.strip() for name, _, path in pairs}


def table_columns(source: Source, options: ReadOptions) -> TableColumns | None:
    """None unless the source is a spreadsheet. A seekable stream is left where it was."""
    return None


def read_sources(
    sources: Iterable[Source],
    options: ReadOptions,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Found | LateFeedback | Fault]:
    """Bad input is yielded as a fault. Late feedback comes after every conversation."""
    for source in sources:
        name = jsontext.storable(str(source) if isinstance(source, Path) else source[0])
        try:
            with source.open("rb") if isinstance(source, Path) else nullcontext(source[1]) as file:
                item = None
                for item in read_conversations(file, name, options):
                    yield item if isinstance(item, Fault) else Found(item, name, name, "casewright")
                if item is None:
                    yield Fault(name, "holds no conversations", "Check the export.")
        except OSError as error:
            yield Fault(name, f"cannot be read ({error.strerror})", "Check the path.")
        except InputError as error:
            yield from error.faults


def read_conversations(
    stream: IO[bytes], name: str, options: ReadOptions
) -> Iterator[Conversation | Fault]:
    folder = Folder()
    for item in read_records(stream, name, options.encoding):
        if isinstance(item, Fault):
            yield item
            continue
        for place, value in _unwrapped(item):
            try:
                record = _mapped(value, options.mapping)
                log_format = FORMATS[options.format] if options.format else _detect(record)
                conversation = log_format.read(record)
                if jsontext.is_too_deep(conversation):
                    raise RecursionError
            except ValueError as error:
                yield Fault(place, str(error))
            except RecursionError:
                yield Fault(place, *jsontext.TOO_DEEP)
            else:
                # A fine-tuning row is whole, even in a file that was declared to be a call log.
                is_call = log_format.RESENDS_HISTORY and log_format.recognises(record)
                yield from folder.add(conversation) if is_call else [conversation]
    yield from folder.remaining()


def _unwrapped(record: Record) -> list[Record]:
    if isinstance(record.value, dict) and "messages" not in record.value:
        for key in _ENVELOPES:
            inner = record.value.get(key)
            if isinstance(inner, list) and inner and not _is_message(inner[0]):
                return [Record(f"{record.place} ({key}[{n}])", it) for n, it in enumerate(inner)]
    return [record]


def _mapped(value: Any, mapping: Mapping[str, str]) -> dict[str, Any]:
    if isinstance(value, list):
        return {"messages": value}
    if not isinstance(value, dict):
        raise ValueError(f"is {value!r:.40}, not a conversation. Give an object with 'messages'")
    if not mapping:
        return value
    found = {name: jsontext.dig(value, path) for name, path in mapping.items()}
    if "messages" in found and found["messages"] is None:
        raise ValueError(f"has nothing at '{mapping['messages']}'. {_advice_on_messages(value)}")
    displaced = {
        f"source_{name}": value[name]
        for name in found
        if value.get(name) not in (None, found[name])
    }
    return {key: it for key, it in value.items() if key not in mapping.values()} | displaced | found


def _detect(record: dict[str, Any]) -> Format:
    for log_format in FORMATS.values():
        if log_format.recognises(record):
            return log_format
    raise ValueError(f"has no 'messages'. {_advice_on_messages(record)}")


def _advice_on_messages(record: dict[str, Any]) -> str:
    for key, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and "role" in value[0]:
            return f"They seem to be under '{key}': use --map messages={key}"
    keys = ", ".join(list(record)[:12]) or "none"
    return f"Its keys are: {keys:.200}. Say where they are with --map messages=PATH"


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"role", "from"})
