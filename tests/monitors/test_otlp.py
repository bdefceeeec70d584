import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from evaluator import evaluate, monitors
from evaluator.monitors import otlp
from tests.support.model_server import KEY

AGENT = """
import os

def invoke(request):
    said = request["messages"][-1]["content"]
    if "crash" in said:
        raise RuntimeError(f"{said} {os.environ.get('ANTHROPIC_API_KEY')}")
    return {
        "text": f"The LX-320. {said}",
        "tool_calls": [{"name": "search", "arguments": {"q": said}, "result": ["LX-320"]}],
        "usage": {"input_tokens": 70, "output_tokens": 8, "cost": 0.25},
    }
"""


class Span:
    def __init__(self, sent):
        self.sent = sent
        self.attributes = {
            each.key: getattr(each.value, each.value.WhichOneof("value"))
            for each in sent.attributes
        }
        self.metadata = json.loads(self.attributes["metadata"])
        self.duration_ms = (sent.end_time_unix_nano - sent.start_time_unix_nano) / 1e6


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.statuses = iter(())
        self.requests, self.accepted = [], []

    @property
    def spans(self):
        return [
            Span(span)
            for body in self.accepted
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans
            for scope in resource.scope_spans
            for span in scope.spans
        ]

    @property
    def by_name(self):
        return {span.sent.name: span for span in self.spans}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append((self.path, self.headers))
        status = next(self.server.statuses, 200)
        if status == 200:
            self.server.accepted.append(body)
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def long_waits(monkeypatch):
    """So that a busy machine cannot fail a test."""
    monkeypatch.setattr(otlp, "_LAST_WAIT_S", 60)
    monkeypatch.setattr(monitors, "_GRACE_S", 60)


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def case(name="volts", **fields):
    checks = [{"type": "contains", "value": "LX-320"}]
    return {"id": name, "input": "Which takes 24 V?", "checks": checks} | fields


def write_config(url, *cases, evaluators=(), **settings):
    spec = {"production_module": "shop", "production_factory": "build", "divergences": []}
    target = {"type": "python", "call": "agent.py:invoke", "spec": spec}
    config = {"name": "parts", "dataset": "dataset.json", "target": target, "otlp": url}
    Path("agent.py").write_text(AGENT)
    Path("dataset.json").write_text(json.dumps({"evaluators": evaluators, "cases": cases}))
    Path("eval.yaml").write_text(json.dumps(config | settings))
    return "eval.yaml"


def test_a_trial_is_a_tree_of_the_agent_its_tools_and_the_dimensions(receiver, model):
    judged = case(assertions=["Gives a price [[missing]]"], traits=["spec_lookup"])

    run = evaluate(write_config(receiver.url, judged, evaluators=["correctness"]), "run")

    spans = receiver.by_name
    name_of = {span.sent.span_id: name for name, span in spans.items()}
    assert {
        name: (name_of.get(span.sent.parent_span_id), span.attributes["openinference.span.kind"])
        for name, span in spans.items()
    } == {
        "case volts": (None, "CHAIN"),
        "invoke_agent parts": ("case volts", "AGENT"),
        "execute_tool search": ("invoke_agent parts", "TOOL"),
        "agent's model calls": ("invoke_agent parts", "LLM"),
        "judges' model calls": ("case volts", "LLM"),
        "score correctness": ("case volts", "EVALUATOR"),
        "score checks": ("case volts", "EVALUATOR"),
    }
    assert len({span.sent.trace_id for span in spans.values()}) == 1

    root, _, tool, agents_calls, _, correctness, judges_calls = spans.values()
    assert root.attributes["input.value"] == "Which takes 24 V?"
    assert root.attributes["output.value"].startswith("The LX-320.")
    assert [tag.string_value for tag in root.attributes["tag.tags"].values] == [
        "fail",
        "spec_lookup",
    ]
    assert root.metadata["run"] == run.manifest.id
    assert judges_calls.attributes["llm.token_count.total"] == 1100
    assert judges_calls.attributes["gen_ai.request.model"] == run.manifest.judge_model
    assert agents_calls.attributes["gen_ai.usage.input_tokens"] == 70
    assert agents_calls.attributes["llm.cost.total"] == 0.25
    assert json.loads(tool.attributes["input.value"]) == {"q": "Which takes 24 V?"}
    assert tool.attributes["gen_ai.tool.name"] == "search"
    assert correctness.attributes["gen_ai.evaluation.score.value"] == 0
    assert correctness.attributes["gen_ai.evaluation.score.label"] == "fail"
    assert json.loads(correctness.attributes["output.value"])["findings"][0]["verdict"] == "missing"


def test_only_the_agent_has_a_measured_duration(receiver):
    [result] = evaluate(write_config(receiver.url, case()), "run").results

    root, agent, *others = receiver.spans
    assert [span.metadata["duration_measured"] for span in (root, agent)] == [False, True]
    assert root.duration_ms == agent.duration_ms == pytest.approx(result.latency_ms, abs=1e-6)
    assert {(span.duration_ms, span.metadata["duration_measured"]) for span in others} == {
        (0, False)
    }


def test_a_model_target_names_each_variants_model(receiver, model):
    settings = {"target": {"type": "anthropic", "model": "small"}, "matrix": {"model": ["a", "b"]}}

    evaluate(write_config(receiver.url, case(), **settings), "run")

    assert {span.attributes.get("llm.model_name") for span in receiver.spans} == {"a", "b", None}


def test_every_trial_arrives_quietly_and_no_global_provider_is_set(receiver, caplog):
    evaluate(
        write_config(receiver.url, case(), trials=150, matrix={"tone": ["dry", "warm"]}), "run"
    )

    assert len({span.sent.trace_id for span in receiver.spans}) == 300
    assert caplog.messages == []
    assert isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)


def test_a_resumed_run_does_not_send_earlier_trials_again(receiver):
    config = write_config(receiver.url, case())
    evaluate(config, "run")
    evaluate(config, "run", resume=True)
    evaluate(config, "another")

    ids = [(span.sent.trace_id, span.sent.span_id) for span in receiver.spans]
    assert len(ids) == len(set(ids)) == 2 * 5


def test_an_agents_error_marks_its_span_and_has_no_scores(receiver):
    evaluate(write_config(receiver.url, case(input="crash")), "run")

    _, agent = receiver.spans
    assert agent.sent.status.code == Status.STATUS_CODE_ERROR
    assert "RuntimeError: crash" in agent.sent.status.message
    assert not agent.metadata["duration_measured"]


def test_hidden_cases_send_their_scores_and_none_of_their_text(receiver, model):
    hidden = {
        "split": "hidden",
        "assertions": ["SECRET assertion"],
        "checks": [{"type": "contains", "value": "SECRET"}],
        "context": {"note": "SECRET"},
        "goal": "SECRET goal",
    }
    cases = case(input="SECRET", **hidden), case("broken", input="crash SECRET", **hidden)

    evaluate(
        write_config(receiver.url, *cases, evaluators=["correctness"]), "run", show_hidden=True
    )

    assert b"SECRET" not in b"".join(receiver.accepted)
    assert receiver.by_name["score correctness"].attributes["gen_ai.evaluation.score.value"] == 1
    assert receiver.by_name["case broken"].sent.status.code == Status.STATUS_CODE_ERROR
    assert "execute_tool search" not in receiver.by_name


def test_keys_are_not_sent(receiver, model):
    cases = case(input=f"My key is {KEY}", context={"key": KEY}), case("broken", input="crash")

    evaluate(write_config(receiver.url, *cases), "run")

    assert KEY.encode() not in b"".join(receiver.accepted)
    assert receiver.by_name["case volts"].attributes["input.value"] == "My key is [redacted]"


def test_long_text_is_cut_short_and_no_longer_called_json(receiver):
    evaluate(write_config(receiver.url, case(input="word " * 10_000)), "run")

    tool = receiver.by_name["execute_tool search"].attributes
    assert tool["input.value"].endswith("[cut short]")
    assert tool["input.mime_type"] == "text/plain"


@pytest.mark.parametrize("path", ["/otel", "/otel/", "/otel/v1/traces"])
def test_the_address_and_headers_come_from_the_environment(receiver, monkeypatch, caplog, path):
    monkeypatch.setenv("TRACES", receiver.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Basic%20abc,malformed-key")

    evaluate(write_config("${TRACES}" + path, case()), "run")

    [(posted_to, headers)] = receiver.requests
    assert (posted_to, headers["authorization"]) == ("/otel/v1/traces", "Basic abc")
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("status", "problem"), [(401, "it answered HTTP 401"), (503, "it is not available")]
)
def test_a_refusing_receiver_earns_one_warning(receiver, caplog, status, problem):
    receiver.statuses = iter(lambda: status, None)

    run = evaluate(write_config(receiver.url, case(), trials=5), "run")

    assert run.manifest.status == "passed"
    assert caplog.messages == [
        f"The OTLP receiver missed 5 of 5 traces: {problem}. The run is not affected."
    ]


def test_a_hanging_receiver_earns_one_warning(monkeypatch, caplog):
    monkeypatch.setattr(otlp, "_LAST_WAIT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        url = f"http://127.0.0.1:{never_answers.getsockname()[1]}"

        run = evaluate(write_config(url, case()), "run")

    assert run.manifest.status == "passed"
    [warning] = caplog.messages
    assert "missed 1 of 1 traces: it did not answer in time" in warning


def test_a_dead_receiver_earns_one_warning(caplog):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"

        run = evaluate(write_config(url, case()), "run")

    assert run.manifest.status == "passed"
    [warning] = caplog.messages
    assert "missed 1 of 1 traces: it is not available" in warning
