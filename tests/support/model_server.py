"""A fake model provider on loopback, which the real SDK talks to. Tests script its answers."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def schema(self):
        anthropic = self.body.get("output_config", {}).get("format", {}).get("schema")
        return anthropic or self.body.get("response_format", {}).get("json_schema", {}).get(
            "schema"
        )

    @property
    def system(self):
        system = self.body.get("system", "")
        system = system if isinstance(system, str) else system[0]["text"]
        return system or "".join(
            m["content"] for m in self.body["messages"] if m["role"] == "system"
        )

    @property
    def text(self):
        """The last message: for a judge, all that it is shown."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else json.dumps(content)

    @property
    def judge(self):
        """The dimension that the prompt names, such as 'Tool Use', or None if it is no judge's."""
        named = re.search(r"# Your dimension: (.+)", self.system)
        return named and named[1]


@dataclass
class Say:
    """A model's message. `calls` are (name, arguments) pairs."""

    text: str = ""
    calls: list = field(default_factory=list)
    stop_reason: str | None = None


@dataclass
class Refuse:
    """An HTTP error or, with a status of None, a dropped connection."""

    status: int | None
    message: str = "refused"
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})


def best(schema, root=None):
    """An instance of the schema with the first choice of every enum, and empty text."""
    root = root or schema
    if "$ref" in schema:
        return best(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: best(part, root) for name, part in schema["properties"].items()}
    return {"array": [], "string": "", "integer": 1}[schema["type"]]


def agreeable(call):
    """Gives the best verdict, unless an assertion names its own, as in `Says X [[missing]]`."""
    if not call.schema:
        return Say("The LX-320.")
    answer = best(call.schema)
    if call.judge == "Correctness":
        answer["assertions"] = [
            {"id": int(number), "quote": "", "explanation": "Scripted.", "verdict": verdict}
            for number, text in re.findall(
                r'<assertion id="(\d+)">(.*?)</assertion>', call.text, re.S
            )
            for verdict in re.findall(r"\[\[(\w+)\]\]", text)[:1] or ["met"]
        ]
    return answer


class ModelServer(ThreadingHTTPServer):
    """`script(call)` returns a Say, a Refuse, a dict to say as JSON, or None for `agreeable`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.script = agreeable
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}

    def answer(self, call):
        self.calls.append(call)
        answer = self.script(call)
        answer = agreeable(call) if answer is None else answer
        return Say(json.dumps(answer)) if isinstance(answer, dict) else answer

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that are stopped or killed drop their connections."""


def anthropic_message(say, model):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "signed"}]
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        for number, (name, arguments) in enumerate(say.calls)
    ]
    return {
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": say.stop_reason or ("tool_use" if say.calls else "end_turn"),
        "usage": {"input_tokens": 1000, "output_tokens": 100},
    }


def openai_completion(say, model):
    calls = [
        {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for n, (name, args) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
    reason = say.stop_reason or ("tool_calls" if calls else "stop")
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
    }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = self.server.answer(Call(self.path, dict(self.headers), body))
        if isinstance(answer, Say):
            shape = openai_completion if "chat/completions" in self.path else anthropic_message
            self.respond(200, json.dumps(shape(answer, body["model"])))
        elif answer.status is None:
            self.close_connection = True
        else:
            error = {"type": "error", "error": {"type": "api_error", "message": answer.message}}
            self.respond(answer.status, json.dumps(error), answer.headers)

    def respond(self, status, text, headers=None):
        payload = text.encode()
        with suppress(OSError):
            self.send_response(status)
            standard = {"content-type": "application/json", "content-length": len(payload)}
            for name, value in (standard | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass
