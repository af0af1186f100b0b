import pytest

from kaizen.evidence.scope import covers


@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        ("a.py", "a.py", "src/a.py"),
        ("./src/a.py", "src/a.py", "src/a.pyc"),
        ("src", "src/x/a.py", "src2/a.py"),
        ("src/", "src/a.py", "lib/src/a.py"),
        ("src/*.py", "src/a.py", "src/x/a.py"),
        ("src/**/*.py", "src/a.py", "src/x/a.js"),
        ("src/**", "src/x/y/a.py", "a.py"),
        ("*.md", "docs/a.md", "a.mdx"),
        ("src/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("src/*.{test,spec}.{ts,tsx}", "src/a.spec.tsx", "src/a.tsx"),
        ("app/[id].tsx", "app/[id].tsx", "app/id.tsx"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/page.tsx"),
    ],
)
def test_an_entry_covers_its_paths_and_no_others(entry, inside, outside):
    assert covers(entry, inside)
    assert not covers(entry, outside)


def test_a_dot_covers_everything_and_an_empty_entry_nothing():
    assert covers(".", "a/b")
    assert not covers("", "a/b")


def test_braces_without_end_are_not_all_tried():
    assert not covers("{a,b}" * 100, "c")
