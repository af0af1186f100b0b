"""`kaizen worker`. Each attempt at a step is a process of its own, which ends with its agent when its stdin closes."""

import asyncio
import json
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from kaizen.fleet.remote.git import Remote
from kaizen.fleet.temporal import attempt
from kaizen.fleet.temporal.client import Unreachable, connect, queue_of
from kaizen.fleet.temporal.workflow import ADVANCE, Advanced, RunWorkflow

_BEAT = 2  # seconds; a cancellation also arrives with the answer to a heartbeat

Say = Callable[[str], None]


async def serve(remote: Remote, address: str, jobs: int, say: Say) -> None:
    """Until a signal says to stop."""

    @activity.defn(name=ADVANCE)
    async def advance(key: str) -> Advanced:
        with suppress(OSError):
            if advanced := await _attempt(remote, key, say):
                return advanced
        raise ApplicationError("The attempt failed. The worker's own output says why.")

    logging.getLogger("temporalio").setLevel(logging.ERROR)  # it warns of every lost attempt with a traceback
    queue, stop = queue_of(remote.root), asyncio.Event()
    client = await connect(address)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    worker = Worker(
        client,
        task_queue=queue,
        workflows=[RunWorkflow],
        activities=[advance],
        max_concurrent_activities=jobs,
        max_heartbeat_throttle_interval=timedelta(seconds=_BEAT),
        max_cached_workflows=0,  # so that no run is tied to a worker that may be gone
        workflow_runner=UnsandboxedWorkflowRunner(),
    )
    try:
        async with worker:
            say(f"Taking steps from the queue {queue} at {address}, and runs from {remote.name}.")
            await stop.wait()
    except (RuntimeError, RPCError) as error:
        raise Unreachable(address, error) from None


async def _attempt(remote: Remote, key: str, say: Say) -> Advanced | None:
    command = [sys.executable, "-P", "-m", attempt.__name__, remote.name, key]
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *command, cwd=remote.root, stdin=pipe, stdout=pipe, start_new_session=True
    )
    assert child.stdin and child.stdout
    heard = asyncio.create_task(_listen(child.stdout, say))
    try:
        while not heard.done():
            activity.heartbeat()
            await asyncio.wait([heard], timeout=_BEAT)
        return heard.result()
    finally:
        child.stdin.close()
        await child.wait()


async def _listen(lines: asyncio.StreamReader, say: Say) -> Advanced | None:
    advanced = None
    async for line in lines:
        if isinstance(told := json.loads(line), str):
            say(told)
        else:
            advanced = Advanced(*told)
    return advanced
