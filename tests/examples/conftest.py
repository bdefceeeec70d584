import shutil

import pytest

from evaluator import open_run
from tests.support.commands import REPOSITORY, casewright
from tests.support.model_server import KEY


@pytest.fixture
def run_example(tmp_path):
    """Runs a copy of an example through the command line, and returns the run."""

    def run(name, *options, expect=0):
        folder = shutil.copytree(REPOSITORY / "examples" / name, tmp_path / name)
        casewright("run", folder / "eval.yaml", "--out", "run", *options, expect=expect)
        return open_run("run")

    return run


@pytest.fixture
def openai(model, monkeypatch):
    """The fake provider, serving the agent as OpenAI as well as the judges."""
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return model
