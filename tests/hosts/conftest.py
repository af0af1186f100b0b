import pytest

from kaizen.hosts.call import Call, ask


@pytest.fixture
def tree(tmp_path):
    folder = tmp_path / "My App (old)"
    folder.mkdir()
    return folder


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "run" / "logs"


@pytest.fixture
def activity():
    return []


@pytest.fixture
def put(tree, logs, activity):
    """Put a brief to an agent; keywords replace fields of the call."""

    def put(agent, commands=None, **fields):
        usual = {"brief": "Do it.", "run_id": "a-run", "step": "build", "access": "write", "model": ""}
        call = Call(**usual | {"tree": tree, "log": logs / "agent.log", "wall": 180, "idle": 180} | fields)
        return ask(agent, call, commands or {}, activity.append)

    return put
