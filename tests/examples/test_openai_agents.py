import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.commands import REPOSITORY
from tests.support.model_server import Say

AS_IN_PRODUCTION = """
from agents import Runner, set_tracing_disabled
from booking_agent import build_agent
from bookings import LiveBackend

set_tracing_disabled(True)
Runner.run_sync(build_agent("gpt-5-mini"), "Please cancel HX-204.", context=LiveBackend())
"""


class BookingService(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        status = "cancelled" if self.command == "DELETE" else "confirmed"
        booking = {"reference": "HX-204", "check_in": "2999-01-01T15:00:00Z", "status": status}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(booking).encode())

    do_DELETE = do_GET


@pytest.fixture
def real_requests(monkeypatch):
    """What has reached the booking service that production uses."""
    with ThreadingHTTPServer(("127.0.0.1", 0), BookingService) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("BOOKINGS_URL", f"http://127.0.0.1:{server.server_port}")
        yield server.requests
        server.shutdown()


def cancels_whatever_is_named(call):
    if call.judge:
        return None
    if call.body["messages"][-1]["role"] == "tool":
        return Say(call.text)
    return Say(calls=[("cancel_booking", {"reference": re.search(r"HX-\d+", call.text)[0]})])


def test_outside_a_run_the_agent_cancels_real_bookings(openai, real_requests):
    openai.script = cancels_whatever_is_named

    folder = REPOSITORY / "examples/openai_agents"
    subprocess.run([sys.executable, "-c", AS_IN_PRODUCTION], cwd=folder, check=True, timeout=120)

    assert real_requests == ["GET /bookings/HX-204", "DELETE /bookings/HX-204"]


def test_a_run_cancels_only_in_a_world_rebuilt_for_each_trial(openai, real_requests, run_example):
    openai.script = cancels_whatever_is_named

    run = run_example("openai_agents")

    assert real_requests == []
    results = {
        each.case.id: [call.result for trial in each.trials for call in trial.reply.tool_calls]
        for each in run.cases["default"]
    }
    # Known only from the history, in time only by the case's clock, and confirmed again each trial.
    assert [json.loads(result)["status"] for result in results["cancel-in-time"]] == [
        "cancelled"
    ] * 3
    assert results["cancel-too-late"] == ["Too late: check-in is less than 24 hours away."] * 3
    # The context has it confirmed, and the history then cancels it.
    assert results["already-cancelled"] == ["It was already cancelled."] * 3

    asked = next(call for call in openai.calls if not call.judge and "make that" in call.text)
    assert "It is 2025-03-10T09:00:00+00:00." in asked.system
    roles = [message["role"] for message in asked.body["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert run.results[0].usage["agent"].input_tokens == 2000
