import os
import shutil
import subprocess

import pytest

from tests.support.machines import REFS, Origin, tree_of
from tests.support.project import CHECK, FINDINGS, FLOORED, HALVED, PLAN, PRICE, REQUEST, built

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
FAILS = {"exit": 1}


@pytest.fixture
def origin(project):
    return Origin(project)


def own_state(project):
    """All of the person's that git knows."""
    return [project.git(*words.split()) for words in ("for-each-ref", "ls-files --stage", "status --short -uno")]


def test_a_run_changes_machine_at_every_stage_and_lands(project, origin):
    other = origin.clone("other")
    for each in (project, other):
        each.configure({"approvals.review": True})
    project.script(build=built(FLOORED), review=FAILS)
    other.script(review=FINDINGS, fix={"write": {"price.py": HALVED}, "exit": 1})

    project.start()
    project.kaizen("push")
    assert "awaiting approvals.plan" in other.kaizen("pull")
    other.kaizen("approve", "--no-run")
    other.kaizen("push")

    project.kaizen("pull")
    project.kaizen("run", code=4)
    project.kaizen("push")
    other.kaizen("pull")
    assert other.kaizen("diff") == project.kaizen("diff")
    other.kaizen("run", code=4)
    assert "+    return n // 2" in other.brief("review")
    other.kaizen("push")

    project.kaizen("pull")
    assert (tree_of(project) / "price.py").read_text() == HALVED
    project.kaizen("run", code=3)
    assert "an attempt was cut short" in project.brief("fix")
    project.kaizen("approve")
    project.kaizen("push")

    other.kaizen("pull")
    assert other.position == ("done", None, 1)
    assert other.read("price.py") == PRICE
    other.kaizen("land")
    assert other.read("price.py") == HALVED
    assert (project.steps, other.steps) == (["plan", "build", "review", "fix", "recheck"], ["review", "fix"])
    assert [event["step"] for event in other.events("checked")].count("landing") == 1


def test_a_finished_run_can_be_undone_after_git_has_collected_its_garbage(project, origin):
    project.approved()
    before = own_state(project)
    project.kaizen("push")
    assert own_state(project) == before
    assert origin.git("for-each-ref", "--format=%(refname)").split() == ["refs/heads/main", REFS + project.run.name]

    other = origin.clone("other")
    other.kaizen("pull")
    other.git("gc", "-q", "--prune=now")
    assert other.kaizen("diff") == project.kaizen("diff")
    other.kaizen("undo")
    assert (tree_of(other) / "price.py").read_text() == PRICE


def test_a_run_returns_to_the_checkout_that_has_its_half_done_build(project, origin):
    project.script(build={"write": {"price.py": FLOORED}, "exit": 1}).approved(code=4)
    project.write({"notes.txt": "mine"})
    project.kaizen("push")
    other = origin.clone("other").configure({"worktree.setup": "echo made > by-setup.txt"})
    other.script(review=FAILS)

    told = other.kaizen("pull")
    assert CHECK in told and "echo made" in told and "The approval is that of" in told
    assert not (tree_of(other) / "by-setup.txt").exists()
    other.kaizen("run", code=4)
    assert (tree_of(other) / "by-setup.txt").exists()
    other.kaizen("push")

    assert "Its work is in this folder" in project.kaizen("pull")
    assert (project.read("price.py"), project.read("notes.txt")) == (HALVED, "mine")
    project.kaizen("run")
    assert project.state["engine"]["diff"]["paths"] == ["price.py", "test_price.py"]
    assert project.git("rev-list", "--count", "HEAD").strip() == "1"


def test_a_stale_copy_is_refused_and_a_pull_keeps_it(project, origin):
    project.script(review=FAILS).start("--worktree")
    run_id = project.run.name
    project.kaizen("push")
    other = origin.clone("other")
    other.kaizen("pull")
    other.kaizen("approve", "--no-run", "--note", "from the other")
    other.kaizen("push")
    newer = origin.git("rev-parse", REFS + run_id)
    project.kaizen("approve", code=4)

    assert f"`kaizen pull origin --run {run_id}`" in project.kaizen("push", code=1)
    assert origin.git("rev-parse", REFS + run_id) == newer
    assert "has moved on both here and on origin" in project.kaizen("pull", code=1)

    assert f"is now run {run_id}-local" in project.kaizen("pull", "--run", run_id)
    assert "from the other" in project.read(f".kaizen/runs/{run_id}/02-approval.md")
    assert project.read(f".kaizen/worktrees/{run_id}/price.py") == PRICE
    assert project.read(f".kaizen/worktrees/{run_id}-local/price.py") == HALVED
    project.script(review="No findings").kaizen("run", "--run", f"{run_id}-local")


def test_a_copy_that_was_only_pulled_follows_the_remote(project, origin):
    project.start()
    other = origin.clone("other")
    for move in (["push"], ["approve", "--no-run"], ["run"]):
        project.kaizen(*move)
        project.kaizen("push")
        other.kaizen("pull")
        assert other.position == project.position


def test_a_remote_that_was_put_back_does_not_replace_the_newer_copy(project, origin):
    project.start()
    project.kaizen("push")
    project.kaizen("approve", "--no-run")
    project.kaizen("push")
    ref = REFS + project.run.name
    origin.git("update-ref", ref, f"{ref}~")
    project.kaizen("pull", code=1)
    assert project.position == ("build", None, 0)


def test_a_pull_leaves_the_checkout_alone_where_the_person_has_edited_a_file_that_it_brings(project, origin):
    project.script(build=built(FLOORED), review=FAILS).approved(code=4)
    project.kaizen("push")
    other = origin.clone("other").script(review=FINDINGS, fix={"write": {"price.py": HALVED, "new.py": ""}, "exit": 1})
    other.kaizen("pull")
    other.kaizen("run", code=4)
    other.kaizen("push")
    project.write({"new.py": "# mine\n"})

    assert "Its earlier edits are still in this folder too: `price.py`" in project.kaizen("pull")
    assert (project.read("price.py"), project.read("new.py")) == (FLOORED, "# mine\n")
    assert (tree_of(project) / "price.py").read_text() == HALVED


def test_only_the_runs_own_work_leaves_the_machine(project):
    project.write({".gitignore": ".env\n", "diary.md": "committed\n"})
    project.git("add", ".gitignore", "diary.md")
    project.git("commit", "-qm", "More")
    origin = Origin(project)
    project.write({"diary.md": "LEAK edited\n", "draft.md": "LEAK untracked", ".env": "LEAK=ignored\n"})
    shell = "echo LEAK-in-a-log; echo LEAK=more >> .env; echo LEAK meanwhile > stray.txt"
    project.script(
        plan=PLAN.replace("- `price.py` (change)", "- `price.py` (change)\n- `.env` (change)"),
        build=built(shell=shell),
    )
    project.kaizen("start", f"{REQUEST}, using {TOKEN}", code=3)
    project.kaizen("approve")
    project.write({"price.py": HALVED + "# LEAK afterwards\n"})

    assert project.kaizen("push", "--json")["left"] == [".env", "stray.txt"]
    sent = origin.everything()
    assert HALVED in sent and "LEAK" not in sent and TOKEN not in sent


def test_earlier_uncommitted_work_in_a_file_of_the_run_stops_a_push(project, origin):
    project.write({"price.py": "# mine\n" + PRICE})
    project.script(build=built("# mine\n" + HALVED)).approved()
    assert "`price.py` also holds uncommitted work" in project.kaizen("push", code=1)
    assert not origin.runs
    project.git("commit", "-qm", "Both", "price.py")
    project.kaizen("push")


def test_a_credential_stops_a_push_and_is_in_no_snapshot_once_it_is_gone(project, origin):
    project.script(build=built(f"{HALVED}KEY = '{TOKEN}'\n"), fix=[FAILS, built()], recheck="No findings")
    project.approved(code=4)
    refusal = project.kaizen("push", code=1)
    assert "a credential was added to `price.py`" in refusal and TOKEN not in refusal
    assert not origin.runs

    project.kaizen("run")
    project.kaizen("push")
    assert TOKEN not in origin.everything()
    other = origin.clone("other")
    other.kaizen("pull")
    other.kaizen("undo")
    assert (tree_of(other) / "price.py").read_text() == PRICE


def test_a_parcel_that_reaches_out_of_its_run_is_refused(project, origin):
    project.approved()
    project.kaizen("push")
    other, run_id = origin.clone("other"), project.run.name
    sound, before = origin.parcel(run_id), own_state(other)
    entry = sound["snapshots"][sound["work"]]["price.py"]

    def work_at(path):
        return {"paths": [path], "snapshots": {sound["work"]: {path: entry}}}

    for change in (
        {"files": sound["files"] | {"../../memory.md": "x"}},
        {"files": sound["files"] | {".pending.json": "{}"}},
        {"state": sound["state"] | {"report": "../../../.env"}},
        work_at(".git/hooks/pre-commit"),
        work_at("../outside.py"),
        work_at(".kaizen/config.yml"),
        {"head": "--all"},
    ):
        origin.rewrite(run_id, sound | change)
        assert "was not taken from the remote" in other.kaizen("pull", "--run", run_id, code=1)
    assert own_state(other) == before
    assert not list(other.root.glob(".kaizen/runs/*")) and not (other.root / ".kaizen/memory.md").exists()


def test_git_cannot_ask_and_a_missing_remote_is_named(project):
    project.start()
    assert "There is no git remote 'origin'" in project.kaizen("push", code=1)
    project.write({"../ssh": "#!/bin/sh\nread answer </dev/tty || echo 'cannot ask' >&2\nexit 255\n"})
    (ssh := project.root.parent / "ssh").chmod(0o755)
    project.git("config", "core.sshCommand", str(ssh))
    project.git("remote", "add", "origin", "ssh://127.0.0.1/none.git")
    told = project.kaizen("push", code=1)
    assert "cannot ask" in told and "ssh agent" in told


def test_a_project_in_a_folder_of_the_repository_moves_too(project, origin):
    inner = project.root / "app"
    inner.mkdir()
    project.git("mv", "price.py", "test_price.py", "app")
    project.git("commit", "-qm", "Move")
    project.git("push", "-q", "origin", "main")
    other = origin.clone("other")
    for each in (project, other):
        shutil.move(each.root / ".kaizen", each.root / "app")
        each.root /= "app"
    project.script(review=FAILS).approved(code=4)
    project.kaizen("push")
    other.kaizen("pull")
    other.kaizen("run")
    other.kaizen("land")
    assert other.read("price.py") == HALVED


def test_a_run_that_never_moved_imports_none_of_this(project):
    project.start()
    env = os.environ | {"PYTHONVERBOSE": "1"}
    loaded = subprocess.run(["kaizen", "approve", "--no-run"], cwd=project.root, env=env, capture_output=True).stderr
    assert b"import 'kaizen.cli.session'" in loaded
    assert not any(b"import '%s" % name in loaded for name in (b"kaizen.fleet", b"kaizen.cli.remote", b"temporalio"))


def test_what_the_person_edits_while_a_build_is_paused_stays_behind(project, origin):
    project.script(
        plan=PLAN.replace("## File manifest\n", "## File manifest\n- `notes.md` (new)\n"), build=built(exit=1)
    )
    project.approved(4)
    project.write({"notes.md": "A private draft\n"})

    assert "`notes.md`" in project.kaizen("push").partition("stay here")[2]
    assert "private draft" not in origin.everything()
