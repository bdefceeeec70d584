"""The live endpoint, on a real server."""

import gzip
import json
from http.client import HTTPConnection

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace.export import SpanExportResult

from curator.ingest.live.tokens import list_tokens, make_token, revoke_token
from curator.people import Actor, Role
from curator.ui.live_api import LARGEST_REQUEST_MB
from curator.workspace import WORKSPACE_VARIABLE, Workspace
from evaluator.faults import InputError
from tests.ingest.storing.helpers import dumped, files_holding, lines, said
from tests.ingest.storing.spans import as_json, turn
from tests.support.browser import App
from tests.support.curating import ADMIN, talk
from tests.support.in_process import command

TOO_MUCH = LARGEST_REQUEST_MB * 2**20 + 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    with App(cwd=folder, env={WORKSPACE_VARIABLE: str(folder / "workspace")}) as app:
        yield app, Workspace(folder / "workspace")


@pytest.fixture
def workspace(server, monkeypatch):
    """One for the whole file, so each test uses ids of its own."""
    workspace = server[1]
    monkeypatch.setenv(WORKSPACE_VARIABLE, str(workspace.path))
    yield workspace
    for each in list_tokens(workspace, ADMIN):
        revoke_token(workspace, ADMIN, each.name)


@pytest.fixture
def token(workspace):
    return make_token(workspace, ADMIN, "bot")


@pytest.fixture
def post(server):
    def send(route, body, token, **headers):
        connection = HTTPConnection("127.0.0.1", server[0].port, timeout=60)
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        usual = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        connection.request("POST", f"/v1/{route}", body, usual | given)
        with connection.getresponse() as response:
            answer = response.status, json.loads(response.read())
        connection.close()
        return answer

    return send


def stored(workspace, source_id):
    return [each for each in dumped(workspace) if each.get("id") == source_id]


@pytest.mark.parametrize("route", ["conversations", "feedback", "traces"])
def test_it_is_off_until_a_token_is_made(workspace, post, route):
    status, answer = post(route, b"{}", "")
    assert status == 401
    assert "is off. An admin turns it on with `casewright token add" in answer["message"]


def test_a_token_works_until_it_is_revoked_and_is_never_stored(workspace, post, token):
    made = command("token", "add", "staging").out.strip()
    body = lines(talk("Q", "A", id="revoked"))
    assert post("traces", b"{}", made) == (200, {})
    assert [it["name"] for it in command("token", "list", "--json").json] == ["bot", "staging"]
    assert files_holding(workspace, made) == []
    command("token", "revoke", "staging")
    assert post("conversations", body, made)[0] == 401
    assert stored(workspace, "revoked") == []


def test_only_an_admin_makes_a_token(workspace):
    with pytest.raises(InputError, match="needs the admin role"):
        make_token(workspace, Actor("bo", Role.REVIEWER), "mine")


def test_a_conversation_and_its_feedback_are_stored_once_however_often_sent(workspace, post, token):
    chat = gzip.compress(lines(talk("Q", said("assistant", "A", "live-m1"), id="chat")))
    vote = lines({"message_id": "live-m1", "rating": "down", "comment": "不对"})
    counts = {"imported": 0, "updated": 0, "unchanged": 0, "rejected": []}
    for first, second in (("imported", "updated"), ("unchanged", "unchanged")):
        sent = post("conversations", chat, token, content_encoding="gzip")
        assert sent == (200, counts | {first: 1})
        assert post("feedback", vote, token) == (200, counts | {second: 1})
    [conversation] = stored(workspace, "chat")
    assert conversation["feedback"] == [{"rating": "down", "comment": "不对", "message": 1}]


def test_what_is_not_stored_is_not_acknowledged(workspace, post, token):
    status, answer = post("conversations", lines(talk("Q", "A", id="good"), {"x": 1}), token)
    assert (status, answer["imported"], answer["rejected"][0]["place"]) == (422, 1, "live:2")
    status, answer = post("feedback", lines({"conversation_id": "soon", "rating": "up"}), token)
    assert status == 422
    assert "Import the conversation first" in answer["rejected"][0]["reason"]


@pytest.mark.parametrize(
    ("route", "body", "headers", "status", "told"),
    [
        ("traces", b"", {"content_length": str(TOO_MUCH)}, 413, "limit of 32 MB"),
        ("conversations", gzip.compress(b" " * TOO_MUCH, 1), {}, 413, "limit of 32 MB"),
        ("traces", b"{}", {"content_encoding": "gzip"}, 400, "not whole gzip"),
        ("traces", b"{}", {"content_encoding": "br"}, 415, "Use gzip"),
        ("traces", b"{}", {"content_type": "text/plain"}, 415, "application/x-protobuf"),
        ("traces", b"\xff\xff", {"content_type": "application/x-protobuf"}, 400, "not an OTLP"),
        ("traces", b'{"resourceSpans": [3]}', {}, 400, "not an OTLP"),
        ("traces", b"[" * 5000 + b"]" * 5000, {}, 400, "nested past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_the_reason(post, token, route, body, headers, status, told):
    answer = post(route, body, token, **headers)
    assert answer[0] == status
    assert told in answer[1]["message"]


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_sdks_exporter_builds_one_conversation(workspace, server, token, compression):
    thread = f"sdk-{compression.value}"
    exporter = OTLPSpanExporter(
        f"{server[0].url}/v1/traces",
        headers={"authorization": f"Bearer {token}"},
        compression=compression,
    )
    spans = turn(thread, 1) + turn(thread, 2)
    before = len(dumped(workspace))
    for span in spans + spans:
        assert exporter.export([span]) is SpanExportResult.SUCCESS
    exporter.shutdown()
    [conversation] = stored(workspace, thread)
    assert [m["content"] for m in conversation["messages"]] == [
        text for n in (1, 2) for text in (f"Q{n}", "", f"R{n}", f"A{n}")
    ]
    assert len(dumped(workspace)) == before + 1


def test_traces_are_taken_as_json_too(workspace, post, token):
    assert post("traces", as_json(turn("json", 1)), token) == (200, {})
    assert stored(workspace, "json")[0]["messages"][-1]["content"] == "A1"
