import os

import pytest
from hypothesis import settings

from curator.people import Actor, Role
from curator.workspace import Workspace
from tests.support.model_server import ModelServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def throwaway_home(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with no key, proxy or workspace of the developer's."""
    ours = ("ANTHROPIC_", "OPENAI_", "CASEWRIGHT_", "OTEL_", "VIRTUAL_ENV")
    for name in list(os.environ):
        if name.startswith(ours) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(monkeypatch):
    """A fake provider, with the environment pointing at it."""
    server = ModelServer()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def workspace(throwaway_home):
    return Workspace()


@pytest.fixture
def ada():
    return Actor("ada", Role.ADMIN)
