import copy
import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.ingest.files import json_records
from curator.ingest.reading import Found
from evaluator import jsontext
from tests.ingest.reading.helpers import as_bytes, conversations, only, read
from tests.ingest.reading.samples import EVERY_SAMPLE

KEYS = st.sampled_from(
    ["id", "role", "content", "type", "messages", "data", "metadata", "name", "text"]
)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS | st.sampled_from(["user", "{", "[1]", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)


def slots(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from slots(value[key])


def assert_what_was_read_reads_back_the_same(results):
    for found in results:
        if isinstance(found, Found):
            written = jsontext.dumps(found.conversation)
            assert jsontext.dumps(only(read(written))) == written


@pytest.mark.parametrize("sample", EVERY_SAMPLE)
@settings(max_examples=20)
@given(data=st.data())
def test_an_export_with_any_field_spoilt_never_raises_and_what_it_gives_reads_back(sample, data):
    records = json.loads(json.dumps(sample))
    holder, key = data.draw(st.sampled_from(list(slots(records))))
    holder[key] = copy.deepcopy(data.draw(VALUES))
    assert_what_was_read_reads_back_the_same(read(records))


@given(
    start=st.sampled_from(
        [b"", b"\x1f\x8b", b"PK\x03\x04", b"id,role,content\n", *map(as_bytes, EVERY_SAMPLE)]
    ),
    cut=st.integers(0, 400),
    noise=st.binary(max_size=30) | st.text('{}[]",:\n\\ 1user', max_size=30).map(str.encode),
    encoding=st.sampled_from(["utf-8", "utf-16", "gb18030"]),
)
def test_no_bytes_raise(start, cut, noise, encoding):
    results = read(start[:cut] + noise + start[cut:], encoding=encoding)
    assert results
    assert_what_was_read_reads_back_the_same(results)


CELLS = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=12).map(
    "a{}".format
)


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_text_survives_a_csv_file(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("question", "answer"), *rows])
    read_back = conversations(read(file.getvalue()))
    assert [tuple(message["content"] for message in it["messages"]) for it in read_back] == rows


def test_a_record_reads_the_same_wherever_the_window_ends(monkeypatch):
    monkeypatch.setattr(json_records, "_LOOKAHEAD", 0)
    record = {"messages": [{"role": "user", "content": "a😀\n"}], "n": [-1.5e-7, False, None]}
    expected = read([record, record])
    for size in range(1, len(as_bytes([record])) + 1):
        monkeypatch.setattr(json_records, "_CHUNK", size)
        assert read([record, record]) == expected
