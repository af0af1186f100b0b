"""A Temporal development server on loopback, and `kaizen worker`s for it."""

import base64
import json
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.programs import require

PROGRAM = Path(__file__).parents[2] / ".tools/temporalio-cli/bin/temporal"


@contextmanager
def dev_server(folder):
    """Yields its address."""
    require(PROGRAM.exists(), "run .ci/install-tools")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--headless", "--ip", "127.0.0.1", "--port", str(port), "--log-level", "error"]
    options += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    with (folder / "temporal.log").open("w") as log:
        server = subprocess.Popen(
            [PROGRAM, "server", "start-dev", *options], env={"HOME": str(folder)}, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 90
        while not _answers(f"127.0.0.1:{port}"):
            assert server.poll() is None and time.monotonic() < deadline, (folder / "temporal.log").read_text()
            time.sleep(0.2)
        yield f"127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _answers(address):
    with suppress(subprocess.CalledProcessError):
        return ask(address, "count")


def ask(address, *words):
    """By the CLI, since the library's threads do not survive the forks that these tests make."""
    command = [PROGRAM, "workflow", *words, "--address", address, "--output", "json"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def history(address, name):
    """As text, followed by each payload that is in base64 there."""
    text = ask(address, "show", "--workflow-id", name, "--no-json-shorthand-payloads")
    return text + "".join(base64.b64decode(data).decode() for data in re.findall(r'"data": *"([^"]*)"', text))


def histories(address, queue):
    names = {each["execution"]["workflowId"] for each in json.loads(ask(address, "list"))}
    return [history(address, name) for name in names if name.startswith(queue)]


class Worker:
    def __init__(self, machine, address, jobs):
        self.machine, self._frozen, self._log = machine, [], machine.desk / "worker.log"
        command = ["kaizen", "worker", "--temporal", address, "--jobs", str(jobs)]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(command, cwd=machine.root, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    @property
    def output(self):
        return self._log.read_text()

    def freeze(self):
        """With all that it has started, as when a machine is suspended."""
        due = [psutil.Process(self.process.pid)]
        while due:
            with suppress(psutil.NoSuchProcess):
                (member := due.pop()).send_signal(signal.SIGSTOP)
                self._frozen.append(member)
                due += member.children()

    def thaw(self):
        while self._frozen:
            with suppress(psutil.NoSuchProcess):
                self._frozen.pop().send_signal(signal.SIGCONT)

    def close(self):
        self.thaw()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            print(self.output)
