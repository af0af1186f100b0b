"""The model APIs that the hosts speak.

`read` gives a request's prompt and its tool results by id, `tool` turns an action into a call of the host's own tool,
and `events` streams a `Tool` or a `Say`.
"""

import json
import re
import shlex
from pathlib import Path

from tests.support.mock_actions import Read, Say, Shell, Tool, Write

# What every request is said to have cost. The cached tokens are part of the input.
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 30, 20


def _patch(path, content, old=None):
    start = f"Add File: {path}\n" if old is None else f"Update File: {path}\n@@\n"
    lines = (f"{sign}{line}\n" for sign, text in (("-", old or ""), ("+", content)) for line in text.splitlines())
    return f"*** Begin Patch\n*** {start}{''.join(lines)}*** End Patch"


def _last_text(content):
    return content if isinstance(content, str) else content[-1]["text"]


def _frame(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Api:
    END = ""

    def stream(self, action, call_id, body):
        action = action if isinstance(action, Say | Tool) else self.tool(action, body)
        return "".join(map(_frame, self.events(action, call_id, body))) + self.END


class Responses(Api):
    """OpenAI's newer API, for Codex."""

    def read(self, body):
        items = body["input"]
        prompt = _last_text([item for item in items if item.get("role") == "user"][-1]["content"])
        return prompt, {item["call_id"]: item["output"] for item in items if item["type"].endswith("call_output")}

    def tool(self, action, body):
        match action:
            case Read(path):
                return self.tool(Shell(shlex.join(["cat", path])), body)
            case Write(path, content):
                return Tool("apply_patch", _patch(path, content))
            case Shell(command):
                return Tool("exec_command", {"cmd": command, "login": False})  # a login shell would reset PATH

    def events(self, action, call_id, body):
        match action:
            case Tool(name, str(text)):
                item = {"type": "custom_tool_call", "call_id": call_id, "name": name, "input": text}
            case Tool(name, arguments):
                item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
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


class Messages(Api):
    """Anthropic's API, for Claude Code."""

    def read(self, body):
        turns = [message["content"] for message in body["messages"] if message["role"] == "user"]
        blocks = [block for turn in turns if isinstance(turn, list) for block in turn]
        results = {block["tool_use_id"]: block["content"] for block in blocks if block["type"] == "tool_result"}
        return _last_text(turns[0]), results

    def tool(self, action, body):
        match action:
            case Read(path):
                return Tool("Read", {"file_path": path})
            case Write(path, content):
                return Tool("Write", {"file_path": path, "content": content})
            case Shell(command):
                return Tool("Bash", {"command": command})

    def events(self, action, call_id, body):
        if isinstance(action, Say):
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": action.text}, "end_turn"
        else:
            block = {"type": "tool_use", "id": call_id, "name": action.name, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(action.arguments)}, "tool_use"
        usage = {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": body["model"]}
        yield {"type": "message_start", "message": {**message, "content": [], "usage": {**usage, "output_tokens": 1}}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


class Chat(Api):
    """OpenAI's older API. Each host that speaks it has its own tools, and offers patches to some models instead."""

    END = "data: [DONE]\n\n"

    def read(self, body):
        messages = body["messages"]
        prompt = _last_text(next(each for each in messages if each["role"] == "user")["content"])
        return prompt, {each["tool_call_id"]: each["content"] for each in messages if each["role"] == "tool"}

    def patches(self, body):
        return any(tool[tool["type"]]["name"] == "apply_patch" for tool in body.get("tools", []))

    def events(self, action, call_id, body):
        match action:
            case Tool(name, str(text)):
                delta = {"type": "custom", "custom": {"name": name, "input": text}}
            case Tool(name, arguments):
                delta = {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        said = isinstance(action, Say)
        delta = {"content": action.text} if said else {"tool_calls": [{"index": 0, "id": call_id, **delta}]}
        chunk = {"id": f"chat_{call_id}", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
        usage = {
            "prompt_tokens": INPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
        last = {"index": 0, "delta": {}, "finish_reason": "stop" if said else "tool_calls"}
        yield {**chunk, "choices": [last], "usage": usage}


class OpenCodeChat(Chat):
    def tool(self, action, body):
        match action:
            case Read(path):
                return Tool("read", {"filePath": path})
            case Write(path, content) if self.patches(body):
                return Tool("apply_patch", {"patchText": _patch(path, content)})
            case Write(path, content):
                return Tool("write", {"filePath": path, "content": content})
            case Shell(command):
                return Tool("bash", {"command": command, "description": "A command"})


class CopilotChat(Chat):
    def read(self, body):
        first, results = super().read(body)
        # What a hook adds at the start of a session comes before the prompt, which is the message with a time on it.
        said = (_last_text(each["content"]) for each in body["messages"] if each["role"] == "user")
        prompt = next((text for text in said if "</current_datetime>" in text), first)
        return prompt.split("</current_datetime>\n\n", 1)[-1], results

    def tool(self, action, body):
        match action:
            case Read(path):
                return Tool("view", {"path": path})
            case Write(path, content):
                return self._write(path, content, body)
            case Shell(command):
                return Tool("bash", {"command": command, "description": "A command"})

    def _write(self, path, content, body):
        """None of its tools writes over a file, and only a patch makes folders."""
        file = Path(re.search(r"Current working directory: (.*)", _last_text(body["messages"][0]["content"]))[1], path)
        old = file.read_text() if file.exists() else None
        if self.patches(body):
            return Tool("apply_patch", _patch(path, content, old))
        if old is None:
            return Tool("create", {"path": str(file), "file_text": content})
        return Tool("edit", {"path": str(file), "old_str": old, "new_str": content})


class Gemini(Api):
    """Google's API, for Gemini CLI."""

    def read(self, body):
        turns = [turn["parts"] for turn in body["contents"] if turn["role"] == "user"]
        results = [part["functionResponse"] for turn in turns for part in turn if "functionResponse" in part]
        prompt = next(part["text"] for part in turns[0] if not part["text"].startswith("<session_context>"))
        return prompt, {result["id"]: result["response"] for result in results}

    def tool(self, action, body):
        match action:
            case Read(path):
                return Tool("read_file", {"file_path": path})
            case Write(path, content):
                return Tool("write_file", {"file_path": path, "content": content})
            case Shell(command):
                return Tool("run_shell_command", {"command": command})

    def events(self, action, call_id, body):
        if isinstance(action, Say):
            part = {"text": action.text}
        else:
            part = {"functionCall": {"id": call_id, "name": action.name, "args": action.arguments}}
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        yield {"candidates": [candidate], "usageMetadata": usage}


# By the end of the path.
APIS = {
    "/v1/responses": Responses(),
    "/v1/messages": Messages(),
    "/opencode/v1/chat/completions": OpenCodeChat(),
    "/copilot/v1/chat/completions": CopilotChat(),
    ":streamGenerateContent": Gemini(),
}
