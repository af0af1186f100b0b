"""Talking to a Temporal server about a project's runs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from kaizen.engine.run import Run
from kaizen.errors import KaizenError
from kaizen.evidence.git import Git
from kaizen.fleet.remote.parcel import key_of
from kaizen.fleet.temporal.workflow import RunWorkflow

PATIENCE = 300  # seconds between two looks at a run that waits
_ANSWER_SECONDS = 20
_WELL = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.COMPLETED, WorkflowExecutionStatus.CONTINUED_AS_NEW)

Answer = TypeVar("Answer")


class Unreachable(KaizenError):
    def __init__(self, address: str, error: Exception) -> None:
        cause = str(error)[:300] or "it did not answer"
        super().__init__(f"Cannot use Temporal at {address}: {cause}\nCheck the address, and the TEMPORAL_ variables.")


def queue_of(root: Path) -> str:
    """Named after the project's first commit, on which all clones agree, so that projects can share a server."""
    git = Git(root)
    shallow, prefix = git.line("rev-parse", "--is-shallow-repository", "--show-prefix").split("\n", 1)
    if shallow == "true":
        raise KaizenError("A shallow clone cannot tell which task queue is this project's. `git fetch --unshallow`.")
    return "kaizen-" + key_of(git.line("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") + prefix)


async def connect(address: str) -> Client:
    """The namespace, the API key and TLS come from Temporal's own variables and profile file."""
    try:
        settings = ClientConfig.load_client_connect_config()
        settings["target_host"] = address
        return await asyncio.wait_for(Client.connect(**settings), _ANSWER_SECONDS)
    except (RuntimeError, ValueError, OSError) as error:
        raise Unreachable(address, error) from None


class Server:
    def __init__(self, root: Path, address: str) -> None:
        self.address, self.queue = address, queue_of(root)
        self._client = asyncio.run(connect(address))

    def tell(self, run: Run) -> None:
        """That the run was pushed. Its workflow is woken or started; or cancelled with its agent, if it is over."""
        given, name, start = [key_of(run.id), PATIENCE], self._name(run.id), self._client.start_workflow
        if run.state.closed:
            with suppress(Unreachable):  # the workflow may have ended, and else its worker's push will be refused
                self._ask(self._client.get_workflow_handle(name).cancel)
        else:
            self._ask(lambda: start(RunWorkflow.run, args=given, id=name, task_queue=self.queue, start_signal="wake"))

    def given_up(self, run_ids: Iterable[str]) -> set[str]:
        handles = {run_id: self._client.get_workflow_handle(self._name(run_id)) for run_id in run_ids}
        return {run_id for run_id, handle in handles.items() if self._ask(handle.describe).status not in _WELL}

    def _name(self, run_id: str) -> str:
        return f"{self.queue}-{key_of(run_id)}"

    def _ask(self, call: Callable[[], Awaitable[Answer]]) -> Answer:
        try:
            return asyncio.run(asyncio.wait_for(call(), _ANSWER_SECONDS))
        except (RPCError, TimeoutError) as error:
            raise Unreachable(self.address, error) from None
