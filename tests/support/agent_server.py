"""A user's agent as an HTTP service on loopback."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from tests.support.model_server import Call, Handler

DRIP = object()


@dataclass
class Raw:
    status: int
    text: str
    headers: dict = field(default_factory=dict)


class AgentServer(ThreadingHTTPServer):
    """`script(call)` returns a value to send as JSON, a Raw answer, or DRIP."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), AgentHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.script = lambda call: "The LX-320."
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that give up drop their connections."""


class AgentHandler(Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(self.path, dict(self.headers), body)
        self.server.calls.append(call)
        answer = self.server.script(call)
        if answer is DRIP:
            self.drip()
        elif isinstance(answer, Raw):
            self.respond(answer.status, answer.text, answer.headers)
        else:
            self.respond(200, json.dumps(answer))

    def drip(self):
        self.send_response(200)
        self.send_header("content-length", "1000000")
        self.end_headers()
        with suppress(OSError):
            while True:
                self.wfile.write(b" ")
                time.sleep(0.02)
