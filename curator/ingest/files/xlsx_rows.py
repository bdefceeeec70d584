"""Streams the rows of each visible sheet of an Excel workbook, as text."""

import re
import shutil
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time
from tempfile import TemporaryFile
from typing import IO, Any

from curator.ingest.files.csv_rows import Row
from curator.ingest.files.opening import Opened
from curator.ingest.limits import MAX_WORKBOOK_TEXT_BYTES, over_limit
from evaluator import jsontext
from evaluator.faults import InputError, refusal

ZIP_SIGNATURE = b"PK\x03\x04"

_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")


def read_sheets(file: Opened) -> Iterator[Iterator[Row]]:
    from openpyxl import load_workbook

    with TemporaryFile() as copy:  # A zip file is read from its end.
        shutil.copyfileobj(file.stream, copy)
        with _refusing_damage(file.name), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles, which are not read.
            _check_contents(copy, file.name)
            workbook = load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        with closing(workbook):
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    is_alone = len(workbook.worksheets) == 1
                    yield _rows(sheet, file.name if is_alone else f"{file.name} [{sheet.title}]")


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip, XML and schema layers raise.
        raise refusal(name, "is a damaged workbook", "Save it again as .xlsx or CSV.") from None


def _check_contents(file: IO[bytes], name: str) -> None:
    parts = zipfile.ZipFile(file).infolist()
    if not any(part.filename.startswith("xl/") for part in parts):
        advice = "Unpack it and import the folder, or save the spreadsheet as .xlsx."
        raise refusal(name, "is a zip file, and not an Excel workbook", advice)
    held_whole = (
        it for it in parts if it.filename.endswith(".xml") and "sheets/" not in it.filename
    )
    if sum(part.file_size for part in held_whole) > MAX_WORKBOOK_TEXT_BYTES:
        limit = MAX_WORKBOOK_TEXT_BYTES
        raise InputError(over_limit(name, limit, "a workbook's text", "Save it as CSV."))


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    with _refusing_damage(name):
        sheet.reset_dimensions()  # Some programs state a size that is too small.
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(f"{name}:{number}", [_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return jsontext.storable(_ESCAPED_CONTROL.sub(lambda it: chr(int(it[1], 16)), value))
        case bool():
            return str(value).upper()
        case date() | time():
            return value.isoformat().removesuffix("T00:00:00")
        case int() | float():
            return _as_shown(value, cell.number_format or "")
    return str(value)


def _as_shown(number: float, number_format: str) -> str:
    """A part number may owe its leading zeros to the cell's format, and a price its last one."""
    if shown := re.fullmatch(r"(0+)(?:\.(0+))?(%?)", number_format):
        whole, decimals, percent = shown.groups("")
        scaled = round(number * 100, 10) if percent else number
        if round(scaled, len(decimals)) == scaled:
            width = len(number_format) - len(percent)
            return f"{scaled:0{width if len(whole) > 1 else 1}.{len(decimals)}f}{percent}"
    return str(number).removesuffix(".0")
