import pytest

from kaizen.workflows.compiler import compile_workflow
from tests.support.folders import lay_out


@pytest.fixture
def compiled(tmp_path):
    """The graph of a project's own workflow, given its text and those of its own steps."""

    def compile_own(text, **steps):
        files = {f"steps/{name}.md": step for name, step in steps.items()}
        lay_out(tmp_path / ".kaizen", files | {"workflows/mine.yml": text})
        return compile_workflow(tmp_path, "mine")

    return compile_own
