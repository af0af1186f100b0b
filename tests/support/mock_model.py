"""A scripted model on loopback that speaks the APIs of Codex and Claude Code.

    with MockModel(lambda prompt: [Write("a.txt", "hello\\n"), Shell("ls"), Say("done")]) as model:
        subprocess.run([...], env=host_env(["codex"], model, home))

The script is called once for each conversation, with its brief, and again if the host retries the first request.
"""

import json
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.loopback import listen

# What every request is said to have cost. The cached tokens are part of the input.
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 30, 20


@dataclass
class Write:
    path: str
    content: str  # Codex's patches end every line, the last one too


@dataclass
class Shell:
    command: str


@dataclass
class Say:
    text: str


@dataclass
class HttpError:
    status: int
    error: dict = field(default_factory=dict)  # added to the body's `error` object
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    prompt: str
    results: dict  # the output of each tool call so far, by its id

    @property
    def text(self):
        """Everything that the model was sent."""
        return json.dumps(self.body, ensure_ascii=False)


class Responses:
    """OpenAI's API."""

    @staticmethod
    def read(body):
        items = body["input"]
        prompt = [item for item in items if item.get("role") == "user"][-1]["content"][-1]["text"]
        return prompt, {item["call_id"]: item["output"] for item in items if item["type"].endswith("call_output")}

    @staticmethod
    def events(action, call_id, body):
        match action:
            case Write(path, content):
                added = "".join(f"+{line}\n" for line in content.splitlines())
                patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
                item = {"type": "custom_tool_call", "call_id": call_id, "name": "apply_patch", "input": patch}
            case Shell(command):
                arguments = json.dumps({"cmd": command, "login": False})  # a login shell would reset PATH
                item = {"type": "function_call", "call_id": call_id, "name": "exec_command", "arguments": arguments}
            case Say(text):
                item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        usage = {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": f"resp_{call_id}", "usage": usage}}


class Messages:
    """Anthropic's API."""

    @staticmethod
    def read(body):
        turns = [message["content"] for message in body["messages"] if message["role"] == "user"]
        prompt = turns[0] if isinstance(turns[0], str) else turns[0][-1]["text"]
        blocks = [block for turn in turns if isinstance(turn, list) for block in turn]
        return prompt, {block["tool_use_id"]: block["content"] for block in blocks if block["type"] == "tool_result"}

    @staticmethod
    def events(action, call_id, body):
        if isinstance(action, Say):
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": action.text}, "end_turn"
        else:
            match action:
                case Write(path, content):
                    name, arguments = "Write", {"file_path": path, "content": content}
                case Shell(command):
                    name, arguments = "Bash", {"command": command}
            block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
        usage = {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": body["model"]}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": {**usage, "output_tokens": 1}}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


APIS = {"/v1/responses": Responses, "/v1/messages": Messages}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api = APIS.get(self.path.partition("?")[0])
        if not api:
            return self.send_error(404)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        action, call_id = self.server.model.next_action(Request(body, headers, *api.read(body)))
        if isinstance(action, HttpError):
            error = {"type": "error", "error": {"message": f"mock {action.status}", **action.error}}
            return self.reply(action.status, {"Content-Type": "application/json", **action.headers}, json.dumps(error))
        frames = (f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in api.events(action, call_id, body))
        return self.reply(200, {"Content-Type": "text/event-stream"}, "".join(frames))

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
                name = next(iter(request.results)).split("_")[1]
            else:
                name = str(id(request))
                self.conversations[name] = self.script(request.prompt)
            return self.conversations[name][len(request.results)], f"call_{name}_{len(request.results)}"
        except Exception as error:  # a faulty script fails the test, with a status that no host retries for long
            self.errors.append(error)
            return HttpError(400), ""
