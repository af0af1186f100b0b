"""A token or a private key on its way into a file that git would track."""

import os

from kaizen.evidence.credentials import locate
from kaizen.hooks import shell
from kaizen.hooks.event import Event
from kaizen.hooks.project import Project
from kaizen.hooks.verdict import Verdict

MAX_COMPARED = 8 << 20  # characters of the file as it is

_PRINTERS = ("echo", "printf", "sed")
_ADVICE = "Keep it in the environment, or in a file that git ignores."


def judge(event: Event, project: Project) -> list[Verdict]:
    texts = dict(event.edits)
    if locate(event.command) and (text := _printed(event.command)):
        texts |= dict.fromkeys(map(event.path, shell.written(event.command)), text)
    return [
        Verdict("credential", f"This would put a credential ({kind}) into {project.show(path)}.", _ADVICE)
        for path, text in texts.items()
        if (kind := _added(path, text)) and not project.excludes(path) and project.would_track(path)
    ]


def _printed(script: str) -> str:
    """What may land in a file. A token that is only handed to a program, as in `curl -H ... > out`, does not."""
    commands = shell.commands(script)
    if "<<" in script and any(words[0] in ("cat", "tee") for words in commands):
        return script
    return "\n".join(word for words in commands if words[0] in _PRINTERS for word in words)


def _added(path: str, text: str) -> str:
    """The kind of one that the file does not hold yet, so that an edit beside it, or its removal, passes."""
    found = locate(text)
    old = ""
    if found and os.path.isfile(path):
        with open(path, encoding="utf-8", errors="replace") as file:
            old = file.read(MAX_COMPARED)
    held = {old[start:end] for start, end, _ in locate(old)}
    return next((kind for start, end, kind in found if text[start:end] not in held), "")
