"""Runs as the app asks for them."""

from pathlib import Path

import pytest

from curator.datasets.drafts import import_dataset
from curator.datasets.versions import publish
from curator.people import Actor, Role
from curator.runs.agents import register_agent
from curator.runs.folders import find_run, list_runs
from curator.runs.launching import RunRequest, read_matrix, start_run
from evaluator.dataset import Dataset
from evaluator.faults import InputError
from tests.support.evaluations import CLAUDE, PYTHON, SPEC, case, wait_until


@pytest.fixture(autouse=True)
def published(workspace, ada):
    dataset = Dataset.model_validate({"evaluators": [], "cases": [case(system="The case's own")]})
    import_dataset(workspace, ada, "main", dataset)
    publish(workspace, ada, "main")


def register(workspace, actor, target, **options):
    register_agent(workspace, actor, "mine", {"target": target}, Path("eval.yaml"), **options)


def test_a_typed_matrix_is_read_as_people_type_it():
    typed = "effort: low\n\neffort：high\nmodel: [a、b]\ntop_k: 1, 5"
    assert read_matrix(typed) == {"effort": ["low", "high"], "model": ["a", "b"], "top_k": [1, 5]}


def test_a_request_clears_the_registered_prompt_and_varies_the_model(model, workspace, ada):
    register(workspace, ada, CLAUDE | {"system": "Registered"})
    request = RunRequest("main@1", "mine", target={"system": None}, matrix={"model": ["a", "b"]})
    name = start_run(workspace, ada, request)
    wait_until(lambda: find_run(workspace, ada, name).manifest.is_finished)
    sent = sorted((call.body["model"], call.system) for call in model.calls)
    assert sent == [("a", "The case's own"), ("b", "The case's own")]


def test_an_agent_that_cannot_be_loaded_says_why_and_leaves_no_run(workspace, ada):
    Path("adapter.py").write_text("import not_installed")
    register(workspace, ada, PYTHON)
    with pytest.raises(InputError, match="No module named 'not_installed'"):
        start_run(workspace, ada, RunRequest("main@1", "mine"))
    assert list_runs(workspace, ada) == []


def test_only_an_admin_says_where_a_call_goes(workspace):
    request = RunRequest("main@1", "claude", matrix={"base_url": ["http://127.0.0.1:9"]})
    with pytest.raises(InputError, match="needs the admin role"):
        start_run(workspace, Actor("rev", Role.REVIEWER), request)


def test_registering_refuses_a_bad_address_and_an_unasked_replacement(workspace, ada):
    with pytest.raises(InputError, match="is not a web address"):
        register(workspace, ada, {"type": "http", "url": "127.0.0.1:9/chat", "spec": SPEC})
    register(workspace, ada, CLAUDE)
    with pytest.raises(InputError, match="is registered already"):
        register(workspace, ada, CLAUDE, replace=False)
