import os
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult


class Session:
    """The SDK's client and a real `kaizen mcp`. With `forms`, a person answers each with what `will` holds next."""

    def __init__(self, portal, stack, folder, forms, env, **options):
        self.portal, self.forms, self.will, self.ticket = portal, [], [], ""
        server = StdioServerParameters(command="kaizen", args=["mcp"], cwd=folder, env={**os.environ, **env})
        client = Client(server, elicitation_callback=self._fill if forms else None, **options)
        self.client = stack.enter_context(portal.wrap_async_context_manager(client))

    async def _fill(self, _context, form):
        """What the person will do: a function, a way to close the form, or the fields, each label by its start."""
        self.forms.append(form)
        answer = self.will.pop(0)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, str):
            return ElicitResult(action=answer)
        fields = form.requested_schema["properties"]
        return ElicitResult(action="accept", content={key: _label(fields[key], said) for key, said in answer.items()})

    def begin(self, tool, progress=None, **arguments):
        if tool in ("submit", "decide"):
            arguments.setdefault("ticket", self.ticket)
        return self.portal.start_task_soon(lambda: self.client.call_tool(tool, arguments, progress_callback=progress))

    def call(self, tool, error=False, **arguments):
        """Returns the text. Keeps the data and the latest ticket."""
        result = self.begin(tool, **arguments).result(60)
        text, self.data = result.content[0].text, result.structured_content or {}
        assert result.is_error == error, text
        self.ticket = self.data.get("ticket", self.ticket)
        return text

    def ask(self, person, error=False, **arguments):
        self.will.append(person)
        return self.call("decide", error, **arguments)


def _label(field, said):
    if field["type"] == "array":
        return [_label(field["items"], each) for each in said]
    return next(label for label in field["enum"] if label.startswith(said)) if "enum" in field else said


@pytest.fixture
def connect(project):
    with start_blocking_portal() as portal, ExitStack() as stack:
        yield lambda forms=False, env=None, **options: Session(portal, stack, project.root, forms, env or {}, **options)
