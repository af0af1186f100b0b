import pytest

from kaizen.artifacts.request import slug, title


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("brew the tea", "brew the tea"),
        ("\ufeff# Request (verbatim)\r\n\r\n> /kaizen lite brew the tea\r\n", "brew the tea"),
        ("Parent: 2027-01-04-pot\n**Done means:** it is hot\nBrew it in tea.py. Then pour.", "Brew it in tea.py"),
        ("Add units, e.g. grams! Soon.", "Add units, e.g. grams"),
        ("Bug: the pot leaks", "Bug: the pot leaks"),
        ("# Mend the pot", "Mend the pot"),
        ("x" * 200, "x" * 90),
        ("teapots " * 20, " ".join(["teapots"] * 11)),
        ("", ""),
    ],
)
def test_title(text, expected):
    assert title(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Please add a sub() to calc.py", "add-sub-to-calc-py"),
        ("Größe im Café", "grosse-im-cafe"),
        ("--force ../../x.lock", "force-x-lock"),
        ("internationalise configuration documentation thoroughly", "internationalise-configuration"),
        ("x" * 200, "x" * 40),
        ("お茶をいれる", "run"),
        ("お茶をいれる。tea.py を直す", "tea-py"),
    ],
)
def test_slug(text, expected):
    assert slug(text) == expected
