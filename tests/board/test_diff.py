"""Reading git's patch back, whatever the files hold."""

import html
import re

from hypothesis import given
from hypothesis import strategies as st

from kaizen.board.diff import files_in

LINES = st.lists(st.tuples(st.sampled_from("+- "), st.text("ab \"'#<>&\\@-+\t\x0c\u2028é", max_size=12)), max_size=12)


@given(LINES, st.sampled_from(["a.py", "a.html", "a.md", "a.json", "a"]))
def test_colouring_loses_no_character_and_no_line_number(rows, name):
    patch = f"diff --git a/{name} b/{name}\n@@ -3,9 +7,9 @@\n" + "".join(f"{sign}{text}\n" for sign, text in rows)
    [file] = files_in(patch)
    lines = file.lines[1:]
    assert [html.unescape(re.sub(r'<span class="\w">|</span>', "", line.code)) for line in lines] == [
        t for _, t in rows
    ]
    assert [line.new for line in lines if line.new] == list(range(7, 7 + sum(sign != "-" for sign, _ in rows)))


def test_awkward_names_and_files_without_lines_are_listed(project):
    names = ["a b/c b/d.txt", 'quo"te\té.txt', "naïve.txt"]
    project.write(dict.fromkeys(names, "diff --git a/x b/x\n") | {"image.bin": "\0"})
    (project.root / "price.py").chmod(0o755)
    project.git("add", *names, "image.bin", "price.py")
    files = {file.path: (file.notes, file.count("added")) for file in files_in(project.git("diff", "--cached"))}
    assert files == dict.fromkeys(names, (["new"], 1)) | {
        "image.bin": (["new", "binary"], 0),
        "price.py": (["new mode 100755"], 0),
    }
