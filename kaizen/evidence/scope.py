"""Which paths a manifest entry stands for."""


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

    start, _, rest = pattern.partition("{")
    choices, closed, end = rest.partition("}")
    patterns = [start + choice + end for choice in choices.split(",")] if closed else [pattern]
    # The exact name comes first: `[id].tsx` is a real file.
    return name == pattern or any(fnmatchcase(name, each) for each in patterns)
