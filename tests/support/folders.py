"""Laying files out for a test, and looking at what became of them."""


def lay_out(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def configured(folder, text):
    return lay_out(folder, {".kaizen/config.yml": text})


def fingerprints(folder):
    """Equal only if no file was added, removed or written again."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_ino, path.stat().st_mtime_ns) for path in files}
