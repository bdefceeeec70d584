"""From files, folders and streams to bytes, with gzip undone."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from evaluator import jsontext
from evaluator.faults import refusal

Source = Path | tuple[str, IO[bytes]]

_HEAD_BYTES = 2**16
_GZIP = b"\x1f\x8b"
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".gz")
_UNWANTED = (".", "~$", "__MACOSX")


class Opened(NamedTuple):
    name: str
    head: bytes
    """The first bytes, which `stream` has yet to give."""
    stream: IO[bytes]


def name_of(source: Source) -> str:
    return jsontext.storable(str(source) if isinstance(source, Path) else source[0])


def files_in(source: Source) -> Iterable[Source]:
    """The source itself, or the logs in a folder and below it, in order of name."""
    if not isinstance(source, Path) or not source.is_dir():
        return [source]
    logs = [
        path
        for path in sorted(source.rglob("*"))
        if path.suffix.lower() in _SUFFIXES and path.is_file()
        if not any(part.startswith(_UNWANTED) for part in path.relative_to(source).parts)
    ]
    if not logs:
        advice = f"Only these are read from a folder: {', '.join(_SUFFIXES)}."
        raise refusal(name_of(source), "holds no logs", advice)
    return logs


@contextmanager
def opened(source: Source, on_read: Callable[[int], None] | None = None) -> Iterator[Opened]:
    """Raises InputError for a file that cannot be read, even if that shows only partway."""
    name = name_of(source)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source[1]
            raw = _Previewed(file, on_read)
            if raw.head.startswith(_GZIP):
                raw = _Previewed(cast(IO[bytes], gzip.GzipFile(fileobj=io.BufferedReader(raw))))
            yield Opened(name, raw.head, io.BufferedReader(raw, _HEAD_BYTES))
            raw.raise_if_cut_short()
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise refusal(name, "is a damaged or cut-off gzip file", "Copy it again.") from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror or error})"
        raise refusal(name, problem, "Check the path.") from None


class _Previewed(io.RawIOBase):
    """A stream whose first bytes can be looked at, even if it cannot seek."""

    def __init__(self, file: IO[bytes], on_read: Callable[[int], None] | None = None) -> None:
        self._read, self._on_read = getattr(file, "read1", file.read), on_read
        self._cut_short: EOFError | None = None
        self.head = b""
        while len(self.head) < _HEAD_BYTES and (more := self._next(_HEAD_BYTES)):
            self.head += more
        self._unread = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread or self._next(len(buffer))
        data, self._unread = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        if self._on_read and data:
            self._on_read(len(data))
        return len(data)

    def raise_if_cut_short(self) -> None:
        if self._cut_short:
            raise self._cut_short

    def _next(self, size: int) -> bytes:
        try:
            return bytes(self._read(size))
        except EOFError as error:  # Raised later, so that the records before the cut are read.
            self._cut_short = error
            return b""
