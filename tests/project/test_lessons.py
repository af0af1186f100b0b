import pytest

from kaizen.project.lessons import CAP, for_brief, load
from kaizen.store.home import Home
from tests.support.folders import lay_out
from tests.support.lessons import lesson, recipe, shelve


def names(root, request="", paths=(), output=""):
    return [match.name for match in for_brief(Home(root), request=request, paths=paths, output=output)]


@pytest.mark.parametrize(
    ("front", "fits", "misses"),
    [
        ("files: db/**/*.sql", {"paths": ["db/a/b.sql"]}, {"paths": ["db/a.sql.bak", "x/db/a.sql"]}),
        ("files: Dockerfile", {"paths": ["api/dockerfile"]}, {"paths": ["Dockerfile.md"]}),
        ("files: ['*.{ts,tsx}']", {"paths": ["a/b.tsx"]}, {"paths": ["a/b.js"]}),
        ("files: billing/", {"request": "Mend billing/tax.py."}, {"request": "Mend the billing"}),
        ("topics: invoice total", {"request": "Totals of an INVOICE"}, {"request": "Print the invoice"}),
        ("topics: dependency", {"request": "Bump dependencies"}, {"request": "Be independent"}),
        ("topics: 請求書", {"request": "請求書を直す"}, {"request": "領収書を直す"}),
        ("errors: no module named 'a'", {"output": "\x1b[1;31mNo module named ‘a’"}, {"output": "No module named ab"}),
        ("errors: is locked", {"request": "Why: database is locked?"}, {"output": "locked is"}),
    ],
)
def test_a_lesson_reaches_a_brief_only_where_it_fits(tmp_path, front, fits, misses):
    shelve(tmp_path, a=lesson(front))
    assert (names(tmp_path, **fits), names(tmp_path, **misses)) == (["a"], [])


def test_rules_come_first_then_the_most_telling_fit(tmp_path):
    fronts = {"a": "topics: tax", "b": "topics: tax\nstatus: confirmed", "c": "files: x", "d": "errors: boom"}
    shelve(tmp_path, e=lesson("always: yes"), **{name: lesson(front) for name, front in fronts.items()})
    assert names(tmp_path, "tax", ["x"], "boom") == ["e", "d", "c", "b", "a"]


def test_a_brief_has_a_cap_and_one_recipe(tmp_path):
    shelve(tmp_path, r1=recipe(), r2=recipe(), **{f"l{n}": lesson("topics: add", "word " * 900) for n in range(9)})
    found = for_brief(Home(tmp_path), request="add an endpoint", paths=[], output="")
    assert [match.name for match in found] == ["l0", "l1", "l2", "l3", "r1"]
    assert sum(len(match.text) for match in found if not match.recipe) <= CAP
    assert found[0].text.endswith("word ...\nIn full: `.kaizen/lessons/l0.md`, or `kaizen lesson show l0`")


def test_the_project_wins_by_name_and_a_broken_lesson_is_skipped(tmp_path, home):
    shelve(home, same=lesson("always: true", "Mine."), own=lesson("always: true"), torn=lesson("always: true"))
    shelve(tmp_path, torn="---\n", latin=b"\xe9", README="Not a lesson.")
    lay_out(tmp_path, {".kaizen/lessons/Same.MD": lesson("always: true", "Ours.")})
    shelf = load(tmp_path)
    assert {each.where: each.body for each in shelf.lessons} == {
        ".kaizen/lessons/Same.MD": "Ours.",
        "~/.kaizen/lessons/own.md": "Stop the server first.",
    }
    assert list(shelf.broken) == [".kaizen/lessons/latin.md", ".kaizen/lessons/torn.md"]


def test_lessons_can_be_switched_off(tmp_path, monkeypatch):
    monkeypatch.setenv("KAIZEN_LESSONS", "off")
    assert names(shelve(tmp_path, a=lesson("always: true"))) == []


@pytest.mark.parametrize(
    ("manifest", "text", "fitting", "other"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["Fast_API[all]>=2.1"]', "python, fast-api@2", "fast-api@1"),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\na = {version = "^3.1"}', "a@3", "a@2"),
        ("pyproject.toml", "[project", "python", "python, a"),
        ("requirements-dev.txt", "\ufeffdjango\r\n# flask\r\n", "django@5", "flask"),
        ("package.json", '{"devDependencies": {"@a/b": "^18.2"}}', "node@20, '@a/b@18'", "'@a/b@17'"),
        ("package.json", '{"dependencies": ["a"]}', "node", "a"),
        ("Cargo.toml", '[dependencies]\nserde = {version = "1"}', "rust, serde@1", "serde, tokio"),
        ("go.mod", "go 1.22\nrequire (\n\tx.org/chi/v5 v5.0.1 // indirect\n)", "go, x.org/chi@5", "x.org/chi@4"),
    ],
)
def test_a_recipe_needs_both_the_request_and_the_stack(tmp_path, manifest, text, fitting, other):
    shelve(lay_out(tmp_path, {manifest: text}), a=recipe(f"stack: [{other}]"), b=recipe(f"stack: [{fitting}]"))
    assert load(tmp_path).broken == {}
    assert (names(tmp_path, "Add an endpoint"), names(tmp_path, "Mend the logo")) == (["b"], [])
