"""What the hooks have objected to: the time, the rule and the answer. Never the command or the content."""

import os

from kaizen.store.header import now

MAX_BYTES = 64_000  # some 1,700 lines; beyond it the older half goes

# Beside the runs, which git ignores; not under state.dir, so that it is kept even while the config is broken.
_PATH = ".kaizen/runs/.ledger"


def record(root: str, rule: str, answer: str) -> None:
    path = os.path.join(root, _PATH)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW, 0o666)) as ledger:
        ledger.seek(0)
        os.lockf(ledger.fileno(), os.F_LOCK, 0)  # hosts run the hooks of parallel actions side by side
        line = f"{now()} {rule} {answer}\n".encode()
        if ledger.seek(0, os.SEEK_END) + len(line) > MAX_BYTES:
            ledger.seek(-MAX_BYTES // 2, os.SEEK_END)
            line = ledger.read().partition(b"\n")[2] + line
            ledger.truncate(0)
        ledger.write(line)


def counts(root: str) -> dict[str, int]:
    """By rule, the most frequent first."""
    found: dict[str, int] = {}
    if os.path.isfile(path := os.path.join(root, _PATH)):
        with open(path, encoding="ascii", errors="replace") as ledger:
            for words in map(str.split, ledger.read(MAX_BYTES).splitlines()):
                if len(words) == 3:
                    found[words[1]] = found.get(words[1], 0) + 1
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))
