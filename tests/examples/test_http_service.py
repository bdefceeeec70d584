import subprocess
import sys

import pytest

from tests.support.commands import REPOSITORY

TOKEN = "orders-0123456789"


@pytest.fixture(autouse=True)
def service(throwaway_home, monkeypatch):
    monkeypatch.setenv("ORDERS_TOKEN", TOKEN)
    command = [sys.executable, REPOSITORY / "examples/http_service/service.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        monkeypatch.setenv("ORDERS_URL", process.stdout.readline().strip())
        yield
        process.terminate()


def test_the_request_and_reply_are_mapped_and_the_token_is_written_nowhere(run_example):
    run = run_example("http_service", "--checks-only")

    own, foreign = (result.reply for result in run.results)
    assert own.text == "Order A-1001 is on its way, due on 5 March."
    assert own.tool_calls[0].arguments == {"order": "A-1001"}
    assert foreign.text == "Order A-1002 is not on your account."
    assert not any(TOKEN in file.read_text() for file in run.folder.iterdir())


def test_the_service_refuses_another_token(run_example, monkeypatch):
    monkeypatch.setenv("ORDERS_TOKEN", "another-0123456789")

    run = run_example("http_service", "--checks-only", expect=1)

    assert {result.error[:8] for result in run.results} == {"HTTP 401"}
