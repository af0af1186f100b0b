"""Stands in for Antigravity's `agy`, which no registry serves: its flags, rules and stream, as they are described.

It shows that kaizen agrees with our reading of them, and nothing about the real program.
"""

import argparse
import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

STATUSES = {401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}

parser = argparse.ArgumentParser(allow_abbrev=False)
for flag in ("--input-format", "--output-format"):
    parser.add_argument(flag, choices=["stream-json"], required=True)
for flag in ("--add-dir", "--mode", "--model", "--print-timeout", "--settings"):
    parser.add_argument(flag)
options = parser.parse_args()
rules = json.loads(options.settings)["permissions"]
usage = {"input_tokens": 0, "cache_read_tokens": 0, "output_tokens": 0}


def emit(event, **payload):
    print(json.dumps({"event": event, event: payload}), flush=True)


def finish(code, **result):
    emit("result", **{"status": "ERROR" if code else "SUCCESS", "response": "", "usage": usage} | result)
    sys.exit(code)


def ask(contents):
    instructions = Path("AGENTS.md").read_text() if Path("AGENTS.md").exists() else ""
    url = f"{os.environ['GOOGLE_GEMINI_BASE_URL']}/v1beta/models/{options.model}:streamGenerateContent"
    try:
        answer = urllib.request.urlopen(url, json.dumps({"contents": contents, "system": instructions}).encode())
    except urllib.error.HTTPError as error:
        print("AGY_ERROR:", json.dumps({"status": STATUSES.get(error.code), "error_code": error.code}), file=sys.stderr)
        finish(3, error=json.load(error)["error"]["message"])
    chunk = json.loads(answer.read().removeprefix(b"data: "))
    counts = chunk["usageMetadata"]
    usage["input_tokens"] += counts["promptTokenCount"] - counts["cachedContentTokenCount"]
    usage["cache_read_tokens"] += counts["cachedContentTokenCount"]
    usage["output_tokens"] += counts["candidatesTokenCount"]
    return chunk["candidates"][0]["content"]["parts"][0]


def use(arguments):
    match arguments:
        case {"command": command}:
            rule, tool = "command(*)", {"name": "run_command", "parameters": {"CommandLine": command}}
        case {"file_path": path, "content": _}:
            rule, tool = "write_file(*)", {"name": "write_to_file", "parameters": {"TargetFile": path}}
        case {"file_path": path}:
            rule, tool = "read_file(*)", {"name": "view_file", "parameters": {"AbsolutePath": path}}
    emit("step_update", step_type="tool", state="ACTIVE", tool_info=tool)
    if rule in rules["deny"]:
        emit("step_update", step_type="tool", state="ERROR", tool_info=tool)
        return "denied"
    editing = rule == "write_file(*)" and options.mode == "accept-edits"
    if rule not in rules["allow"] and not (editing and Path(path).resolve().is_relative_to(Path.cwd())):
        finish(0, denied_actions=[{"action": rule.partition("(")[0]}])
    output = perform(**arguments)
    emit("step_update", step_type="tool", state="DONE", tool_info=tool)
    return output


def perform(command=None, file_path=None, content=None):
    if command:
        env = os.environ | {"ANTIGRAVITY_AGENT": "1"}
        return subprocess.run(command, shell=True, env=env, capture_output=True, text=True).stdout
    if content is not None:
        Path(file_path).parent.mkdir(parents=True, exist_ok=True)
        Path(file_path).write_text(content)
    return Path(file_path).read_text()


turns = [{"role": "user", "parts": [{"text": json.loads(sys.stdin.readline())["message"]["content"]}]}]
emit("init", cwd=os.getcwd())
while call := (part := ask(turns)).get("functionCall"):
    turns.append({"role": "user", "parts": [{"functionResponse": {"id": call["id"], "response": use(call["args"])}}]})
finish(0, response=part["text"])
