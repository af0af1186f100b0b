"""What all hosts share: they take a model's name, and print one JSON event to a line."""

import io
import json
import os
from abc import abstractmethod
from pathlib import Path

from kaizen.hosts.call import ANSWER_LIMIT, STDERR_TAIL, TOO_LONG, BaseAgent, Failure, FailureKind, Reply
from kaizen.hosts.table import HOSTS

REFUSALS: dict[str, FailureKind] = {"401": "login", "402": "limit", "429": "limit"}


def refusal(status: object, words: str) -> Failure:
    """The failure that an HTTP status stands for."""
    return Failure(REFUSALS.get(str(status), "error"), words)


class HostAgent(BaseAgent):
    """A subclass adds its arguments in `ask`, and picks the events that it knows by their shape."""

    @abstractmethod
    def handle(self, event: object) -> None: ...

    def remark(self, line: str) -> None:
        """Gets each line that is no event."""

    def ask(self) -> Reply:
        # Some releases refuse to start where a marker says that they are nested.
        self.env |= {host.marker: "" for host in HOSTS.values() if host.marker in os.environ}
        if self.call.model:
            self.argv.append(f"--model={self.call.model}")  # one word, so that no name can pass for an option
        self.remarks = ""
        self.said = io.StringIO()  # for a host that sends its answer in pieces
        reply = super().ask()
        reply.text = reply.text.encode(errors="replace").decode()  # JSON can spell half a character
        if len(reply.text) > ANSWER_LIMIT:
            reply.text, reply.failure = "", Failure("error", f"{TOO_LONG}. What it said is in {self.call.log}.")
        reply.edited = list(dict.fromkeys(reply.edited))
        return reply

    def read(self, line: bytes) -> None:
        if self.settled:  # a host that is being ended may yet complain of that
            return
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):  # a stray message, or a line that was cut
            text = line[:STDERR_TAIL].decode(errors="replace")
            self.remarks = (self.remarks + text)[-STDERR_TAIL:]
            self.remark(text.strip())
        else:
            self.handle(event)

    def stderr(self) -> str:
        return self.remarks.strip() if self.reads_stderr else super().stderr()

    def say(self, piece: str) -> None:
        if self.said.tell() <= ANSWER_LIMIT:
            self.said.write(piece)

    def spent(self, read: int, written: int) -> None:
        self.reply.input_tokens = (self.reply.input_tokens or 0) + read
        self.reply.output_tokens = (self.reply.output_tokens or 0) + written

    def reading(self, path: str) -> None:
        self.show(f"reading {path.rpartition('/')[2]}")

    def edited_each(self, changes: list[object], *keys: str) -> None:
        for change in changes:
            for key in keys:
                if isinstance(change, dict) and isinstance(path := change.get(key), str):
                    self.edited(path)

    def edited(self, path: str) -> None:
        tree = os.path.realpath(self.call.tree)
        try:
            relative = Path(os.path.realpath(os.path.join(tree, path))).relative_to(tree).as_posix()
        except ValueError:  # outside the tree
            return
        self.reply.edited.append(relative)
        self.show(f"editing {relative}")
