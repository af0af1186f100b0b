"""Which paths a manifest entry stands for."""

MAX_ALTERNATIVES = 200  # that the braces of one name may stand for; braces beyond it are plain text


def covers(entry: str, path: str) -> bool:
    """`entry` is a file, a folder or a glob. As in .gitignore, a glob with no slash applies at any depth."""
    wanted = [part for part in entry.split("/") if part not in ("", ".")]
    if "/" not in entry and "*" in entry:
        wanted.insert(0, "**")
    parts = path.split("/")
    reached = {0} if entry else set()  # how many parts of the path the entry may have used up so far
    for pattern in wanted:
        if pattern == "**" and reached:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and _matches(pattern, parts[at])}
    return bool(reached)


def _matches(pattern: str, name: str) -> bool:
    if not any(mark in pattern for mark in "*?[{"):
        return pattern == name
    from fnmatch import fnmatchcase  # it loads `re`, which a hook can seldom afford

    # The exact name comes first: `[id].tsx` is a real file.
    return name == pattern or any(fnmatchcase(name, each) for each in _alternatives(pattern))


def _alternatives(pattern: str) -> list[str]:
    """`*.{js,ts}` gives `*.js` and `*.ts`."""
    expanded = [""]
    while True:
        start, _, rest = pattern.partition("{")
        inside, closed, rest = rest.partition("}")
        choices = inside.split(",")
        if not closed or len(expanded) * len(choices) > MAX_ALTERNATIVES:
            return [each + pattern for each in expanded]
        expanded = [each + start + choice for each in expanded for choice in choices]
        pattern = rest
