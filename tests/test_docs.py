"""The manual agrees with the program: its references are fresh, its commands work and its links lead somewhere."""

import re
import shlex
from fnmatch import fnmatch
from itertools import takewhile
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from kaizen.cli.arguments import UsageError, parse
from kaizen.cli.commands import ALIASES, COMMANDS, COMMON
from tests.support import project as sample
from tests.support.reference import FOLDER, PAGES, ROOT, RUN_FILES

GUIDE = ROOT / "docs/guide.md"
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def commands(block):
    """The words after each `kaizen` that starts a command, and the comment on its line."""
    for line in block.replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^\s*(?:\$ )?|&& |\| |[<$]\()kaizen( .*|$)", line):
            words = shlex.shlex(re.sub(r" \d?>.*", "", found[1]), posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(takewhile(lambda word: word.strip("()<>|&;"), words)), line.partition(" # ")[2]


def check(words):
    """A synopsis counts with all its optional parts."""
    if words[-1:] not in (["--help"], ["--version"]):
        command = parse([word.strip("[]") for word in words]).command
        if command == "start" and "start" not in words and not any(" " in word for word in words):
            raise UsageError(f"{words} names no command, and would be taken for a request.")


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_is_what_the_code_says(name):
    assert (FOLDER / name).read_text() == PAGES[name](), "It is stale. Run `python3 dev docs`."


@each_page
def test_the_parser_accepts_each_command_in_a_block(page):
    for block in (token for token in tokens(page) if token.type == "fence"):
        for words, _ in commands(block.content):
            check(words)


@pytest.mark.parametrize("line", ["kaizen approve --yes", "$ kaizen publish it now", "cd x && kaizen work --jobs many"])
def test_a_wrong_command_in_a_block_would_be_noticed(line):
    [(words, _)] = commands(line)
    with pytest.raises(UsageError):
        check(words)


@each_page
def test_commands_and_flags_in_running_text_exist(page):
    for span in inline(page, "code_inline"):
        if found := re.match(r"kaizen ([a-z]+)\b(.*)", span.content):
            arguments = COMMANDS[ALIASES.get(found[1], found[1])].arguments
            known = {"--help", *(name for name, _ in (*arguments, *COMMON))}
            assert set(re.findall(r"--[a-z-]+", found[2])) <= known, span.content


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_relative_links_lead_to_a_file_and_a_heading(page):
    for link in inline(page, "link_open", "image"):
        address = unquote(link.attrs.get("href") or link.attrs["src"])
        if not re.match(r"[a-z]+:", address):
            name, _, anchor = address.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), address
            assert not anchor or anchor in anchors(target), address


def test_the_guide_can_be_followed_from_top_to_bottom(project, tmp_path, monkeypatch):
    """A line whose comment begins with "stops" exits 3, and any other 0. A `text` block quotes the last output."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # for the demo's sample
    negating = sample.HALVED + "\n\ndef negate(n):\n    return -n\n"
    documented = negating.replace("def double(n):\n", 'def double(n):\n    """Twice as much."""\n')
    project.script(
        plan=[sample.ASKING, sample.PLAN.replace("- Offer thirds too.", "None.")],
        build=[sample.built(price) for price in (sample.FLOORED, negating, documented)],
        review=[sample.FINDINGS, sample.CLEAN],
    )
    printed = ""
    for block in (token for token in tokens(GUIDE) if token.type == "fence"):
        if block.info == "text":
            for excerpt in block.content.split("...\n"):
                assert excerpt in printed
        for words, comment in commands(block.content):
            printed = project.kaizen(*words, code=3 if comment.startswith("stops") else 0)

    stages = sorted(run["stage"] for run in project.kaizen("status", "--json")["runs"])
    assert stages == ["abandoned", "done", "done", "done", "done", "plan"]
    assert project.read("price.py") == documented
    runs = project.root / ".kaizen/runs"
    written = {path.relative_to(runs).as_posix().partition("/")[2] for path in runs.glob("*/**/[!.]*.*")}
    assert [name for name in written if not any(fnmatch(name, each.replace("NN", "??")) for each in RUN_FILES)] == []


def test_backlog_completes_its_actions_and_takes_any_status():
    [(_, action), *_] = COMMANDS["backlog"].arguments
    assert list(action["choices"]) == ["list", "done", "reject"]
    assert parse(["backlog", "parked", "1"]).action == "parked"
