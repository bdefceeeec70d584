"""Streams the records of a JSON or JSON Lines file, each with its line, past any that are broken.

The standard decoder is run over a moving window. ijson would stream too, but it gives up on the
whole file at the first broken record, or at half an emoji.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from evaluator import jsontext
from evaluator.faults import Fault, refusal

MAX_RECORD_CHARS = 64 * 2**20

_CHUNK = 2**20
_BETWEEN_RECORDS = re.compile(r"[\s,\]\ufeff\x1a]*")
_ARRAY_OF_MESSAGES = re.compile(r'\[\s*\{\s*"(?:role|content)"')
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODING_ADVICE = "Name the file's encoding, as in --encoding gb18030 or --encoding utf-16."


class Record(NamedTuple):
    place: str
    value: Any


def read_records(stream: IO[bytes], name: str, encoding: str) -> Iterator[Record | Fault]:
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    try:
        yield from _Window(text, name, encoding).records()
    except UnicodeError:
        raise refusal(name, f"is not {encoding} text", _ENCODING_ADVICE) from None
    finally:
        text.detach()


class _Window:
    def __init__(self, file: IO[str], name: str, encoding: str) -> None:
        self._file, self._name, self._encoding = file, name, encoding
        self._decode = json.JSONDecoder().raw_decode
        self._text, self._at, self._line = "", 0, 1
        self._has_undecoded = False
        self._read_more()
        self._refuse_another_encoding()

    def records(self) -> Iterator[Record | Fault]:
        while self._find_record():
            if self._text[self._at] == "[" and not _ARRAY_OF_MESSAGES.match(self._text, self._at):
                self._at += 1
                continue
            yield self._record()

    def _record(self) -> Record | Fault:
        place = f"{self._name}:{self._line}"
        while True:
            try:
                value, end = self._decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault is real once its line is whole.
                if self._text.find("\n", error.pos) < 0 and self._read_more():
                    continue
                problem = f"is not valid JSON ({error.msg.removesuffix(' at').lower()})"
                return self._skip_broken(Fault(place, problem, "Mend the record, or remove it."))
            except (RecursionError, ValueError):
                return self._skip_broken(Fault(place, *jsontext.TOO_DEEP))
        source = self._text[self._at : end]
        self._move_to(end)
        if self._has_undecoded and _UNDECODED.search(source):
            return Fault(place, f"is not {self._encoding} text", _ENCODING_ADVICE)
        if len(source) > MAX_RECORD_CHARS:
            return self._too_long(place)
        try:
            return Record(place, jsontext.made_storable(value, source))
        except RecursionError:
            return Fault(place, *jsontext.TOO_DEEP)

    def _skip_broken(self, fault: Fault) -> Fault:
        """Go on at the next line that opens a record at the broken one's indentation."""
        if len(self._text) - self._at > MAX_RECORD_CHARS:
            fault = self._too_long(fault.place)
        elif _UNDECODED.match(self._text, self._at):
            fault = Fault(fault.place, f"is not {self._encoding} text", _ENCODING_ADVICE)
        lead = self._text[self._text.rfind("\n", 0, self._at) + 1 : self._at]
        is_indented = lead.isspace() and len(lead) < 64
        opening = f"\n{lead if is_indented else ''}{{"
        first_line = self._line
        while (found := self._text.find(opening, self._at)) < 0:
            self._move_to(max(self._at, len(self._text) - len(opening)))
            if not self._read_more():
                self._move_to(len(self._text))
                if self._line > first_line + 1 or (lead and not is_indented):
                    advice = f"Nothing after it could be read. {fault.next_step}"
                    return Fault(fault.place, fault.problem, advice)
                return fault
        self._move_to(found)
        return fault

    def _find_record(self) -> bool:
        while True:
            gap = _BETWEEN_RECORDS.match(self._text, self._at)
            assert gap
            self._move_to(gap.end())
            if len(self._text) - self._at > 64 or not self._read_more():
                return self._at < len(self._text)

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_CHARS or not (more := self._file.read(max(_CHUNK, held))):
            return False
        kept = max(0, self._at - 64)  # Enough to know the indentation.
        self._text, self._at = self._text[kept:] + more, self._at - kept
        self._has_undecoded = not self._text.isascii() and bool(_UNDECODED.search(self._text))
        return True

    def _refuse_another_encoding(self) -> None:
        """In a file of another encoding a few lines decode by chance, into nonsense."""
        if self._has_undecoded:
            foreign = [line for line in self._text.split("\n") if not line.isascii()]
            if 2 * sum(bool(_UNDECODED.search(line)) for line in foreign) >= len(foreign) > 1:
                raise refusal(self._name, f"is not {self._encoding} text", _ENCODING_ADVICE)

    @staticmethod
    def _too_long(place: str) -> Fault:
        problem = f"is over the limit of {MAX_RECORD_CHARS // 2**20} MB for one record"
        return Fault(place, problem, "Write one conversation to a line, without attachments.")
