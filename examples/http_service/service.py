"""An order-status service with an API of its own. It knows nothing of casewright.

ORDERS_TOKEN=change-me python service.py 8080
"""

import hmac
import json
import os
import re
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ORDERS = {
    ("c-7", "A-1001"): "on its way, due on 5 March",
    ("c-9", "A-1002"): "still being packed",
}


def chat(customer: str, query: str, history: list[dict[str, str]]) -> dict[str, Any]:
    said = [turn["content"] for turn in history if turn["role"] == "user"]
    mentioned = re.findall(r"A-\d{4}", " ".join([*said, query]))
    if not mentioned:
        return {"answer": {"message": "What is the order's number?"}, "debug": {"lookups": []}}
    order = mentioned[-1]
    status = ORDERS.get((customer, order), "not on your account")
    lookup = {"name": "find_order", "arguments": {"order": order}, "result": status}
    return {"answer": {"message": f"Order {order} is {status}."}, "debug": {"lookups": [lookup]}}


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given, expected = self.headers.get("Authorization", ""), os.environ["ORDERS_TOKEN"]
        if not hmac.compare_digest(given.encode(), f"Bearer {expected}".encode()):
            self.respond(HTTPStatus.UNAUTHORIZED, {"error": "wrong token"})
        elif self.path != "/v2/chat":
            self.respond(HTTPStatus.NOT_FOUND, {"error": "no such route"})
        else:
            asked = json.loads(body)
            answer = chat(asked["customer"]["id"], asked["query"], asked["history"])
            self.respond(HTTPStatus.OK, answer)

    def respond(self, status: HTTPStatus, body: dict[str, Any]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def build_server(port: int) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), ChatHandler)


if __name__ == "__main__":
    if not os.environ.get("ORDERS_TOKEN"):
        sys.exit("Set ORDERS_TOKEN to the token that callers must send.")
    server = build_server(int(sys.argv[1]))
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
