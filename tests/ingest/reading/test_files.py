import gzip
import io
import json
import os
from pathlib import Path

import pytest

from curator.ingest import reading
from curator.ingest.files import json_records
from curator.ingest.reading import Found, LateFeedback, ReadOptions, read_sources
from evaluator.faults import InputError
from tests.ingest.reading.helpers import (
    as_bytes,
    chat,
    conversations,
    faults,
    only,
    read,
    read_files,
    transcript,
    user,
)

CHATS = [chat("电源坏了", "Sorry", id="1"), chat("Hello", "Hi", id="2")]
LINES = as_bytes(CHATS)


def ids(results):
    return [it.conversation["id"] for it in results if isinstance(it, Found)]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
        json.dumps(CHATS, indent=2),
        json.dumps({"data": CHATS, "has_more": False}),
        json.dumps({"export": CHATS}),
        gzip.compress(LINES),
    ],
    ids=range(5),
)
def test_every_container_gives_the_same_conversations(content):
    assert conversations(read(content)) == conversations(read(LINES))


def test_a_pipe_is_read_and_progress_counts_its_bytes():
    packed, progress = gzip.compress(LINES), []
    output, feed = os.pipe()
    os.write(feed, packed)
    os.close(feed)
    with os.fdopen(output, "rb") as pipe:
        assert ids(read_sources([("-", pipe)], ReadOptions(), progress.append)) == ["1", "2"]
    assert progress[-1] == len(packed)


def test_a_folder_gives_its_logs_and_leaves_other_files():
    Path("logs/june").mkdir(parents=True)
    files = {"june/a.jsonl": LINES, "README.md": b"Hi", ".hidden.json": b"?", "~$open.xlsx": b"?"}
    for name, content in files.items():
        Path("logs", name).write_bytes(content)
    assert len(conversations(list(read_sources([Path("logs")], ReadOptions())))) == 2


def test_a_missing_file_does_not_stop_the_others():
    results = list(read_sources([Path("gone.json"), ("log", io.BytesIO(LINES))], ReadOptions()))
    assert (len(faults(results)), ids(results)) == (1, ["1", "2"])


def test_a_cut_off_gzip_file_gives_what_came_before_the_cut():
    results = read(gzip.compress(LINES)[:-4])
    assert ids(results) == ["1", "2"]
    assert "cut-off gzip" in faults(results)[0]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "holds no conversations"),
        (b"[]", "holds no conversations"),
        (b'{"data": []}', "holds no conversations"),
        (b"PAR1\0", "Parquet"),
        (b"PK\x03\x04nonsense", "damaged workbook"),
        (json.dumps(CHATS[0], ensure_ascii=False).encode("gb18030"), "--encoding"),
        (LINES.decode().encode("utf-16"), "--encoding"),
        ([{"id": "0", "user_scenario": {}}] * 3, "task definition"),
        ({"cases": [{"id": "a", "input": "b"}]}, "dataset import"),
    ],
    ids=range(9),
)
def test_what_is_not_a_log_is_refused_once_with_the_reason(content, problem):
    (fault,) = read(content)
    assert problem in str(fault)


@pytest.mark.parametrize(
    "broken",
    [
        b'{"messages": [{"role": "us',
        b"oops",
        b'{"messages": 3}',
        b'{"a": 1}',
        b"[" * 5000,
        b'{"a": "\xff"}',
    ],
    ids=range(6),
)
def test_a_broken_line_is_named_and_the_rest_are_read(broken):
    first, second = LINES.splitlines()
    results = read(b"\n".join([first, broken, second]))
    assert ids(results) == ["1", "2"]
    assert [it.partition(" ")[0] for it in faults(results)] == ["log:2:"]


def test_an_array_cut_off_between_records_says_so():
    results = read(json.dumps(CHATS)[:-1])
    assert ids(results) == ["1", "2"]
    assert "cut off" in faults(results)[0]


def test_nesting_past_the_limit_is_refused_by_name():
    deep = json.loads("[" * 120 + "]" * 120)
    assert "limit of 100 levels" in faults(read(chat("a", deep=deep)))[0]


def test_a_record_past_the_size_limit_is_refused_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARS", 2**20)
    results = read([chat("a" * 3 * 2**20), CHATS[1]])
    assert ids(results) == ["2"]
    assert "over the limit of 64 MB" in faults(results)[0]


def test_a_conversation_whose_records_pass_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_GROUP_BYTES", 1000)
    assert "over the limit" in faults(read("id,question,answer\n" + "1,a,b\n" * 50))[0]


def test_an_envelope_larger_than_a_record_may_be_is_streamed(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARS", 5 * 2**20)
    chats = [chat("a" * 2**18, id=str(n)) for n in range(40)]
    results = read([{"meta": {"page": [1]}, "data": chats, "next": {"cursor": "x"}}, CHATS[1]])
    assert [it["id"] for it in conversations(results)] == [*map(str, range(40)), "2"]


def test_half_an_emoji_and_a_nul_are_replaced():
    assert transcript(only(read(chat("a\ud83d\0")))) == ["user: a\ufffd\ufffd"]
    assert transcript(only(read("question,answer\na\0b,c\n")))[0] == "user: a\ufffdb"


def test_an_inline_image_becomes_a_placeholder_wherever_it_is():
    data = "iVBORw0KGgo" + "A" * 2**18
    uri = f"data:image/png;base64,{data}"
    parts = [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": uri}}]
    conversation = only(
        read({"messages": [user(parts), user(f"Here {uri} it is") | {"images": [data]}]})
    )
    assert conversation["messages"] == [
        user("See\n[image]"),
        user("Here [image] it is") | {"metadata": {"images": ["[image]"]}},
    ]


def test_an_id_keeps_every_digit():
    assert ids(read(chat("a", id=12345678901234567890123))) == ["12345678901234567890123"]


def test_an_unknown_format_suggests_a_map_that_works():
    turns = [{"speaker": "buyer", "body": "a"}, {"speaker": "bot", "body": "b"}]
    records = [{"task": 7, "trial": n, "log": {"turns": turns}} for n in (1, 2)]
    (fault,) = faults(read(records))
    assert "Its keys are: task, trial, log." in fault
    assert "--map messages=log.turns --map role=speaker --map content=body" in fault
    results = read(
        records, messages="log.turns", role="speaker", content="body", user="buyer", id="task+trial"
    )
    assert ids(results) == ["7-1", "7-2"]
    assert transcript(results[0].conversation) == ["user: a", "assistant: b"]


@pytest.mark.parametrize(
    ("content", "mapping"),
    [
        ([{"in": {"q": "a"}, "out": "b"}], {"question": "in.q", "answer": "out"}),
        ({"turns": [{"q": "a", "a": "b"}]}, {"messages": "turns", "question": "q", "answer": "a"}),
        ({"x": {"y": [{"q": "a", "a": "b"}]}}, {"records": "x.y", "question": "q", "answer": "a"}),
        (
            [{"c": 1, "r": "user", "t": "a"}, {"c": 1, "r": "ai", "t": "b"}],
            {"conversation_id": "c", "role": "r", "content": "t"},
        ),
        (json.dumps([it | {"conversation_id": 1} for it in chat("a", "b")["messages"]]), {}),
        (json.dumps(chat("a", "b")["messages"]), {}),
        (chat("a", "b")["messages"], {}),
    ],
)
def test_other_layouts_of_json_are_read(content, mapping):
    assert transcript(only(read(content, **mapping))) == ["user: a", "assistant: b"]


def test_late_feedback_comes_after_every_conversation():
    results = read_files({"votes": [{"conversation_id": "1", "rating": "up"}], "chats": LINES})
    assert [type(it) for it in results] == [Found, Found, LateFeedback]


def test_every_mistyped_option_is_named_at_once():
    with pytest.raises(InputError) as refused:
        ReadOptions("langfuze", "rot13", {"mesages": "a", "id": ""})
    assert [it.place for it in refused.value.faults] == ["--format", "--encoding", "--map", "--map"]
