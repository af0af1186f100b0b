"""A real `kaizen board`, and the plainest client for it."""

import html
import http.client
import os
import re
import shutil
import subprocess
import time
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Board:
    def __init__(self, root, *args, env=None):
        self.process = subprocess.Popen(
            ["kaizen", "board", *(args or ["--no-open"])],
            cwd=root,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.host, self.top = parts.netloc, parts.path
        self.base = self.ask(self.top).headers["location"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """As Ctrl-C does, which reaches the whole group."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, 2)
            said = self.process.communicate(timeout=30)[1]
            assert self.process.returncode == 0 and "Traceback" not in said, said

    def url(self, path=""):
        return f"http://{self.host}{self.base}{path}"

    def ask(self, path, form=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if form is None:
            connection.request("GET", path, headers=headers)
        else:
            headers["content-type"] = "application/x-www-form-urlencoded"
            connection.request("POST", path, urlencode(form, doseq=True), headers)
        with connection.getresponse() as response:
            answer = Answer(response.status, response.headers, response.read().decode())
        connection.close()
        return answer

    def get(self, path="", status=200):
        answer = self.ask(self.base + path)
        assert answer.status == status, answer.text
        return answer.text

    def read(self, path="", status=200):
        """The page's words."""
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.get(path, status))).split())

    def post(self, path, status=303, /, **form):
        answer = self.ask(self.base + path, form)
        assert answer.status == status, answer.text
        return html.unescape(answer.text)

    def ticket(self, run):
        return re.search(r'name="ticket" value="(\w+)"', self.get(f"runs/{run}"))[1]


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET, ONLY_LOOPBACK])


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
