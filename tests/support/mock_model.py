"""A scripted model on loopback that every pinned host can talk to.

    with MockModel(lambda prompt: [Write("a.txt", "hello\\n"), Shell("ls"), Say("done")]) as model:
        drive("codex", "Greet me", folder, host_env(["codex"], model, home))

The script is called once for each conversation, with its first prompt, and again if the host retries the first request.
In place of an action it may give a function that makes one from the `Request`, to act on what a tool has printed.
"""

import json
import re
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.loopback import listen
from tests.support.mock_actions import HttpError, Read, Say, Shell, Tool, Write
from tests.support.mock_apis import APIS, INPUT_TOKENS, OUTPUT_TOKENS

__all__ = ["INPUT_TOKENS", "OUTPUT_TOKENS", "HttpError", "MockModel", "Read", "Say", "Shell", "Tool", "Write"]


@dataclass
class Request:
    path: str
    body: dict
    headers: dict
    prompt: str
    results: dict  # the output of each tool call so far, by its id

    @property
    def text(self):
        """Everything that the model was sent."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]

    @property
    def outputs(self):
        """Each tool's result so far, as plain text in whatever wrapping the host adds."""
        return ["\n".join(_strings(result)) for result in self.results.values()]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if not api:
            return self.send_error(404)
        headers = {name.lower(): value for name, value in self.headers.items()}
        action, call_id = self.server.model.next_action(Request(path, body, headers, *api.read(body)))
        if isinstance(action, HttpError):
            error = {"type": "error", "error": {"message": f"mock {action.status}", **action.error}}
            return self.reply(action.status, {"Content-Type": "application/json", **action.headers}, json.dumps(error))
        return self.reply(200, {"Content-Type": "text/event-stream"}, api.stream(action, call_id, body))

    def reply(self, status, headers, text):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode())}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


class MockModel:
    """Serves `script`. `requests` has every request; `prefix` starts a program on the network where `url` is."""

    def __init__(self, script):
        self.script = script
        self.requests = []
        self.conversations = {}
        self.errors = []

    def __enter__(self):
        self.stack = ExitStack()
        listener, self.prefix = self.stack.enter_context(listen())
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = ThreadingHTTPServer(None, Handler, bind_and_activate=False)
        server.socket.close()
        server.socket, server.model = listener, self
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.stack.callback(server.shutdown)
        return self

    def __exit__(self, *exception):
        self.stack.close()
        if self.errors:
            raise self.errors[0]

    def next_action(self, request):
        """The action after as many as have results, and an id for it that also names the conversation."""
        self.requests.append(request)
        try:
            if request.results:
                name = re.search(r"call_(\d+)", next(iter(request.results)))[1]
            else:
                name = str(id(request))
                self.conversations[name] = self.script(request.prompt)
            action = self.conversations[name][len(request.results)]
            return action(request) if callable(action) else action, f"call_{name}_{len(request.results)}"
        except Exception as error:  # a faulty script fails the test, with a status that no host retries for long
            self.errors.append(error)
            return HttpError(400), ""
