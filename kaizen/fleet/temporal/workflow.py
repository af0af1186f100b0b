"""The one Temporal workflow: advance the run, or wait. It knows the run by a key, and nothing of what is in it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

ADVANCE = "advance"
ATTEMPTS = 5  # at one step; each may cost an agent call
_SILENCE = timedelta(seconds=20)  # after which a worker counts as lost
_LONGEST_STEP = timedelta(days=1)  # agents and checks have limits of their own
_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=2), backoff_coefficient=3, maximum_attempts=ATTEMPTS)


@dataclass
class Advanced:
    standing: str  # due, waiting or over
    commit: str


@workflow.defn(name="kaizen-run")
class RunWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal
    def wake(self) -> None:
        """Says only that the run's ref may have moved."""
        self._woken = True

    @workflow.run
    async def run(self, key: str, patience: float) -> str:
        """A run that waits is looked at again after `patience` seconds, so a lost signal costs only time."""
        while True:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(args=[key, patience])
            self._woken = False
            advanced: Advanced = await workflow.execute_activity(
                ADVANCE,
                key,
                result_type=Advanced,
                start_to_close_timeout=_LONGEST_STEP,
                heartbeat_timeout=_SILENCE,
                retry_policy=_RETRIES,
            )
            if advanced.standing == "over":
                return advanced.commit
            if advanced.standing == "waiting":
                with suppress(asyncio.TimeoutError):
                    await workflow.wait_condition(lambda: self._woken, timeout=patience)
