"""What all hosts share: they take a model's name, and print one JSON event to a line."""

import json
import os
from abc import abstractmethod
from pathlib import Path

from kaizen.hosts.call import ANSWER_LIMIT, TOO_LONG, BaseAgent, Failure, Reply
from kaizen.hosts.table import HOSTS


class HostAgent(BaseAgent):
    """A subclass adds its arguments in `ask`, and picks the events that it knows by their shape."""

    @abstractmethod
    def handle(self, event: object) -> None: ...

    def ask(self) -> Reply:
        # Some releases refuse to start where a marker says that they are nested.
        self.env |= {host.marker: "" for host in HOSTS.values() if host.marker in os.environ}
        if self.call.model:
            self.argv.append(f"--model={self.call.model}")  # one word, so that no name can pass for an option
        reply = super().ask()
        reply.text = reply.text.encode(errors="replace").decode()  # JSON can spell half a character
        if len(reply.text) > ANSWER_LIMIT:
            reply.text, reply.failure = "", Failure("error", f"{TOO_LONG}. What it said is in {self.call.log}.")
        reply.edited = list(dict.fromkeys(reply.edited))
        return reply

    def read(self, line: bytes) -> None:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):  # a stray message, or a line that was cut
            return
        self.handle(event)

    def edited(self, path: str) -> None:
        tree = os.path.realpath(self.call.tree)
        try:
            relative = Path(os.path.realpath(os.path.join(tree, path))).relative_to(tree).as_posix()
        except ValueError:  # outside the tree
            return
        self.reply.edited.append(relative)
        self.show(f"editing {relative}")
