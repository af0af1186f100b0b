import os
import re

import pexpect
import pytest

DOWN, ENTER = "\x1b[B", "\r"


class Terminal:
    """`kaizen` on a pseudo-terminal of 80 columns, and a person in front of it."""

    def __init__(self, args, cwd, env):
        self.raw = ""
        self.child = pexpect.spawn(
            "kaizen", list(args), cwd=cwd, env=env, dimensions=(24, 80), encoding="utf-8", timeout=30
        )
        self.child.delaybeforesend = None

    def sees(self, text):
        """Waits for the text, and returns what came before it."""
        self.child.expect_exact(text)
        self.raw += self.child.before + text
        return self.child.before

    def presses(self, keys):
        self.child.send(keys)

    def picks(self, label):
        """From the next pick list."""
        self.sees("»")
        self.presses(DOWN * self.sees(label).count("\n") + ENTER)
        self.sees("\x1b[?2004l")  # prompt_toolkit gives the terminal back

    def ticks(self, *rows):
        self.sees("»")
        self.presses("".join((" " if row in rows else "") + DOWN for row in range(1, max(rows) + 1)) + ENTER)
        self.sees("\x1b[?2004l")

    def types(self, prompt, text):
        self.sees(prompt)
        self.presses(text + ENTER)

    def ends(self, code):
        """Returns all that was printed, less escape sequences."""
        self.raw += self.child.read()
        self.child.wait()
        text = re.sub(r"\x1b\[[0-?]*[@-~]", "", self.raw).replace("\r\n", "\n")
        assert not re.search(r'File ".*/kaizen/\w+/', text), text  # a failing check's own traceback may be quoted
        assert self.child.exitstatus == code, text
        return text


@pytest.fixture
def terminal(project):
    opened = []

    def terminal(*args, cwd=None, **variables):
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | variables  # nothing here answers a CPR
        opened.append(Terminal(args, cwd or project.root, env))
        return opened[-1]

    yield terminal
    for each in opened:
        each.child.close(force=True)
