"""An agent that does what a JSON script says, and logs each call. Usage: scripted_agent.py FOLDER [NAME]

The script maps a step to a list of turns, of which the last repeats. A turn may have `write` (path to content, or null
to delete), `shell`, `sleep`, `say` and `exit`.
"""

import json
import os
import subprocess
import sys
import time

folder, step = sys.argv[1], os.environ["KAIZEN_STEP"]
with open(f"{folder}/calls.jsonl", "a+") as log:
    log.seek(0)
    earlier = sum(json.loads(line)["step"] == step for line in log)
    call = {name.lower(): os.environ.get(f"KAIZEN_{name}") for name in ("STEP", "ACCESS", "RUN_ID", "MODEL")}
    call |= {"agent": sys.argv[2] if sys.argv[2:] else "mine", "pid": os.getpid(), "brief": sys.stdin.read()}
    log.write(json.dumps(call) + "\n")
with open(f"{folder}/script.json") as script:
    turns = json.load(script)[step]
turn = turns[min(earlier, len(turns) - 1)]

for path, content in turn.get("write", {}).items():
    if content is None:
        os.remove(path)
    else:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w") as file:
            file.write(content)
if "shell" in turn:
    subprocess.run(turn["shell"], shell=True, stdout=sys.stderr, check=False)
time.sleep(turn.get("sleep", 0))
print(turn.get("say", ""))
sys.exit(turn.get("exit", 0))
