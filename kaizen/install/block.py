"""kaizen's marked lines in a file that is the user's. The first marker holds their hash, which shows an edit."""

from pathlib import Path

from kaizen.errors import KaizenError
from kaizen.install.owned import Result, leads_out
from kaizen.store.files import BOM, line_end, read_exact, write_atomic
from kaizen.store.specs import digest

BEGIN = "kaizen:begin"
END = "kaizen:end"


def put_block(root: Path, name: str, body: str, comment: str) -> Result:
    """`body` is whole lines, and `comment` the form of one in that file, such as `# {}`."""
    if leads_out(root, name):
        return "foreign"
    try:
        text = read_exact(root / name)
    except KaizenError:
        return "foreign"
    result, new = _with_block(text.removeprefix(BOM), body, comment)
    if new:
        write_atomic(root / name, BOM + new if text.startswith(BOM) else new)
    return result


def _with_block(text: str, body: str, comment: str) -> tuple[Result, str]:
    """What there is to do, and the new text if that is to write."""
    newline = line_end(text)
    last = comment.format(END)
    block = f"{comment.format(f'{BEGIN} {digest(body)}')}\n{body}{last}\n".replace("\n", newline)
    lines = text.splitlines(keepends=True)
    begins = [index for index, line in enumerate(lines) if line.startswith(comment.partition("{}")[0] + BEGIN)]
    ends = [index for index, line in enumerate(lines) if line.rstrip() == last]
    if not begins and not ends:
        return "written", text + (newline if text[-1:] not in ("", "\n") else "") + block
    if len(begins) != 1 or len(ends) != 1 or ends < begins:
        return "edited", ""
    begin, end = begins[0], ends[0]
    found = digest("".join(lines[begin + 1 : end]))
    if found == digest(body):
        return "current", ""
    if found not in lines[begin]:
        return "edited", ""
    return "refreshed", "".join([*lines[:begin], block, *lines[end + 1 :]])
