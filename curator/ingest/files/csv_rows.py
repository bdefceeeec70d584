"""Streams the rows of a CSV file as exact text, each with its line, past any that are broken."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from curator.ingest.files.decoding import (
    UNDECODED,
    decoded,
    not_in_encoding,
    refuse_another_encoding,
)
from curator.ingest.files.opening import Opened
from curator.ingest.limits import MAX_RECORD_CHARS, record_too_long
from evaluator import jsontext
from evaluator.faults import Fault, InputError

ROWS_SEARCHED_FOR_HEADER = 50

_DELIMITERS = ",;\t|，"
_OPENING_CHARS = 2**20

IsHeader = Callable[[list[str]], bool]


class Row(NamedTuple):
    place: str
    cells: list[str]


def read_csv(file: Opened, encoding: str, is_header: IsHeader) -> Iterator[Row | Fault]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    with decoded(file, encoding, newline="") as text:
        lines = _lines(text, file.name)
        opening, size = [], 0
        while size < _OPENING_CHARS and (line := next(lines, "")):
            opening.append(line)
            size += len(line)
        refuse_another_encoding(opening, bad_lines_allowed=0)
        delimiter = max(_DELIMITERS, key=lambda it: _fit(opening, it, is_header))
        is_padded = _is_padded(opening, delimiter, is_header)
        for row in _rows(chain(opening, lines), file.name, delimiter, is_padded):
            if isinstance(row, Fault):
                yield row
            elif any(UNDECODED.search(cell) for cell in row.cells if not cell.isascii()):
                yield not_in_encoding(row.place, encoding)
            else:
                yield Row(row.place, [jsontext.storable(cell) for cell in row.cells])


def _lines(text: IO[str], name: str) -> Iterator[str]:
    number = 0
    while line := text.readline(MAX_RECORD_CHARS + 1):
        number += 1
        if len(line) > MAX_RECORD_CHARS:
            raise InputError(record_too_long(f"{name}:{number}"))
        yield line.lstrip("\ufeff") or "\n"


def _opening_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    opening = islice(_rows(lines, "", delimiter), ROWS_SEARCHED_FOR_HEADER)
    return [row.cells for row in opening if isinstance(row, Row) and len(row.cells) > 1]


def _fit(lines: list[str], delimiter: str, is_header: IsHeader) -> tuple[bool, int]:
    """The right delimiter gives a known header, or else the most rows as wide as the first."""
    rows = _opening_rows(lines, delimiter)
    return any(map(is_header, rows)), sum(len(cells) == len(rows[0]) for cells in rows)


def _is_padded(lines: list[str], delimiter: str, is_header: IsHeader) -> bool:
    """If the header has a space after every delimiter, such a space is no part of a cell."""
    header = next(filter(is_header, _opening_rows(lines, delimiter)), [])
    return bool(header) and all(cell.startswith(" ") for cell in header[1:])


def _rows(
    lines: Iterable[str], name: str, delimiter: str, is_padded: bool = False
) -> Iterator[Row | Fault]:
    """A quote that is never closed swallows the lines after it, so those are read again."""
    unread, again = iter(lines), deque[str]()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            reader = csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=is_padded, strict=True
            )
            for cells in reader:
                yield Row(f"{name}:{number}", cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            place = f"{name}:{number}"
            advice = 'Close it, and write a quote inside a cell as "".'
            is_too_long = "limit" in str(error)
            yield (
                record_too_long(place) if is_too_long else Fault(place, "has a stray quote", advice)
            )
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            number += 1
