import pytest

from tests.support.agent_server import AgentServer


@pytest.fixture
def service():
    server = AgentServer()
    yield server
    server.close()
