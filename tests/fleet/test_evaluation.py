import re

import pytest

from kaizen.errors import KaizenError
from kaizen.fleet.evaluation_tasks import find_tasks, vet
from kaizen.project.lessons import for_brief, load
from kaizen.resources import shipped
from kaizen.store.home import Home
from tests.support.folders import lay_out
from tests.support.lessons import lesson
from tests.support.mock_model import INPUT_TOKENS, OUTPUT_TOKENS, HttpError, MockModel, Say, Write
from tests.support.project import CHECK, CLEAN, FLOORED, HALVED, PLAN, PRICE, REPORT, REQUEST, TEST, TESTED, built
from tests.support.real_hosts import host_env

TASK = {
    "task.md": f"---\nhidden: python3 -S secret.py\nchecks: {CHECK}\n---\n{REQUEST}\n",
    "project/price.py": PRICE,
    "project/test_price.py": TEST,
    "hidden/secret.py": "import price\n\nassert price.halve(5) == 2.5\n",
    "lessons/odd.md": lesson("topics: halve", "Odd prices exist."),
}


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return str(lay_out(tmp_path / "tasks/halve", TASK).parent)


@pytest.mark.parametrize("name", ["discount", "new-command", "overdue"])
def test_a_shipped_task_fails_untouched_and_passes_when_solved(name, tmp_path):
    [task] = find_tasks(shipped("evals") / name)
    with task.scratch() as tree:
        assert task.judge(tree, tmp_path / "log", 60).status == "fail"
        task.copy("solution", tree)
        assert task.judge(tree, tmp_path / "log", 60).status == "pass"

    task.copy("lessons", tmp_path / ".kaizen/lessons")
    [taught] = for_brief(Home(tmp_path), request=task.request, paths=[], output="")
    before, after = (
        {line.strip() for path in task.folder.glob(f"{part}/*.py") for line in path.read_text().splitlines()}
        for part in ("project", "solution")
    )
    assert not [line for line in after - before if line in taught.text]
    assert load(tmp_path).broken == {}


def test_each_arm_works_in_a_fresh_copy_without_the_hidden_files(project, tasks):
    look = f"echo $KAIZEN_LESSONS $(ls . .kaizen/lessons | grep '[.][mp]') $(git status -s) >> {project.desk}/seen"
    project.script(bare=built(FLOORED, shell=look), build=built(shell=look))
    result = project.kaizen("eval", tasks, "--json")
    assert [(arm["arm"], arm["passes"], arm["tries"], arm["tokens"]) for arm in result["arms"]] == [
        ("bare", 0, 1, None),
        ("kaizen", 1, 1, None),
        ("kaizen+lessons", 1, 1, None),
    ]
    assert project.steps == ["bare", *["plan", "build", "review"] * 2]
    assert project.brief("bare") == REQUEST + "\n"
    assert (project.desk / "seen").read_text().splitlines() == [
        "off price.py test_price.py M price.py M test_price.py",
        "off price.py test_price.py M price.py M test_price.py",
        "on price.py test_price.py odd.md M price.py M test_price.py",
    ]
    assert project.read("price.py") == PRICE and not (project.root / ".kaizen/runs").exists()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"project/price.py": HALVED}, "must fail on project/"),
        ({"solution/price.py": FLOORED}, "must pass on solution/"),
        ({"task.md": "---\nhidden: no-such-program\n---\nGo."}, "its result was `unavailable`"),
        ({"task.md": "---\n---\nGo."}, "`hidden` is missing"),
    ],
)
def test_a_task_that_could_prove_nothing_is_refused(tmp_path, files, words):
    with pytest.raises(KaizenError, match=words):
        vet(*find_tasks(lay_out(tmp_path, TASK | files)), tmp_path, 60)


def test_it_needs_an_agent_that_it_can_start(project, tasks):
    assert "name one with --agent" in project.kaizen("eval", tasks, "--agent", "self", code=1)


@pytest.mark.slow
def test_a_real_host_reports_its_tokens(project, tasks, home):
    build = [Write("price.py", HALVED), Write("test_price.py", TESTED), Say(REPORT)]
    script = {"plan": [Say(PLAN)], "build": build, "review": [Say(CLEAN)]}
    with MockModel(lambda prompt: script["".join(re.findall(r"for the (\w+) step", prompt)[:1]) or "build"]) as model:
        table = project.kaizen("eval", tasks, "--agent", "codex", env=host_env(["codex"], model, home))
    turn = INPUT_TOKENS + OUTPUT_TOKENS
    assert re.search(rf"halve +bare +1 of 1 +{3 * turn:,} ", table)
    assert re.search(rf"halve +kaizen +1 of 1 +{5 * turn:,} ", table)


@pytest.mark.slow
def test_a_failed_login_stops_it_and_fails_no_task(project, tasks, home):
    with MockModel(lambda _prompt: [HttpError(401)]) as model:
        env = host_env(["codex"], model, home)
        result = project.kaizen("eval", tasks, "--agent", "codex", "--json", env=env, code=4)
    assert result["tries"] == [] and "401" in result["stopped"]
