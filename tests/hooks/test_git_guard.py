"""The verdicts of the spellings below are model-labelled."""

import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.hooks.git_guard import judge
from tests.support.folders import lay_out
from tests.support.programs import git


def spellings(text):
    """One script a line; ⏎ is a line break within it."""
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


HARMLESS = spellings(r"""
git
git --version
git -C push status
git -c user.name=commit log
git --git-dir commit show
git --help push
git help reset
git push --help
git commit -h
git reset --hard -h
git push --dry-run --force
git push -fn origin topic
git push --dry
git commit --dry-run -am x
git commit --short
git clean -ndx
git clean -f --dry-run
git restore -S a.py
git restore --sta --source HEAD~2 a.py
git reset
git reset --soft HEAD~1
git reset HEAD -- --hard
git reset --keep HEAD~1
git checkout -b fix/a.py origin/main
git checkout -bfix
git checkout release/1.2
git checkout v2.x
git checkout -
git checkout topic --
git checkout --track origin/topic
git checkout "$BRANCH"
git checkout $(git rev-parse HEAD~1)
git checkout topic 2>&1 | tail -1
git switch -c fix
git switch -cfix
git branch --delete topic
git branch -m old new
git branch --format '%(refname)' --merged
git branch --sort -committerdate
git stash
git stash pop
git stash -m drop
git stash show -p stash@{1}
git worktree remove ../other
git worktree add -f ../other
git reflog
git reflog expire --dry-run --all
git gc
git gc --prune=never
git prune -n
git rm -rf --cached build
git rm old.py
git tag -a v1 -m -d
git merge --abort
git merge-base main topic
git rebase --abort
git cherry-pick -n abc123
git revert --no-commit HEAD
git fetch --prune
git add -f a.log
git log --grep 'reset --hard'
git log -S'git push' --merges
git config alias.p 'push --force'
git -c alias.s=status s
git -c alias.p='push -f' status
git submodule foreach git status
gh pr view 3 --json mergeable
gh pr merge --help
gh pr create --title merge --body 'then git push'
rg 'git reset --hard' .
echo git push
echo '$(git push)'
echo "\$(git push) \`git push\`"
printf '%s\n' 'git clean -f' > steps.txt
ls # && git push
# git reset --hard⏎ls
cat <<EOF⏎git reset --hard⏎EOF
cat <<'EOF' > notes.md⏎Run `git push` or $(git clean -f).⏎EOF
python3 - <<'EOF'⏎print("git push")⏎EOF
bash -c 'echo git push'
bash -n -c 'git push'
echo 'git push' | bash log.sh
command -v git push
man git push
for word in git push; do echo $word; done
words=(git push -f)
NEXT='git push' make
case $1 in git) echo push;; esac
rm -f .git/index.lock
rm -rf .github .gitignore vendor.git
rm .git/hooks/pre-commit
legit push
find . -name .git -prune -o -name '*.pyc' -exec rm {} +
find .git -name '*.lock' -delete
""")
CONSENT = spellings(r"""
git commit
git commit -nm x
git commit -m --dry-run
git commit -m -h
git commit -am'--help'
git commit --mess --dry-run
git commit --amend --no-edit
git commit --dry-run --no-dry-run
git commit -Skeyhash -m x
git commit -uno -m x
git commit -F - <<EOF⏎Explain git push -f⏎EOF
git commit -m "$(cat <<'EOF'⏎Don't (ever) run `git clean -f`⏎⏎1) git reset --hard⏎EOF⏎)"
git --no-pager -c a.b=c -C x commit
git --git-dir=x/.git --work-tree x commit
git push origin HEAD:refs/heads/topic
git push origin :
git push --follow-tags
git push --force-if-includes
git push -o -f origin
git push --force --no-force
git push origin fix-f 2>&1 | tail
git merge topic
git merge --ff-only topic
git merge -m --abort topic
git pull
git pull -n --rebase
git rebase main
git rebase --continue
git cherry-pick abc123
git revert HEAD
git am fix.patch
git subtree push --prefix docs origin pages
git -c alias.c=commit c -m x
gh pr merge 3 --squash
gh -R a/b pr merge
/usr/bin/git push
"git" 'push'
g\it pu""sh
gi\⏎t push
$'\x67it' push
ls⏎\git push
GIT_TRACE=1 git push
env -i A=1 git push
sudo -u bob git push
timeout -s KILL 5 git push
time { git push; }
! git push
git push &
echo "$(git push)"
echo `date` `git push`
out=$(git push 2>&1)
diff <(git push) a
if git diff --quiet; then :; else git commit -a; fi
ship() { git push; }; ship
ls | sort | head⏎git push >log
cat <<EOF > notes.md⏎Now run `git push`.⏎EOF
cat <<EOF⏎  $(git push)⏎EOF
cat <<EOF >a && git push⏎text⏎EOF
cat <<EOF >a; git push⏎text⏎EOF
cat <<EOF; git push⏎text⏎EOF
[ -f a ] && git push
""")
DESTRUCTIVE = spellings(r"""
git reset --har
git reset HEAD~3 --hard
git reset -q --merge
git -C a -C b -c x.y=z reset --hard
git --work-tree=. --git-dir .git reset --hard
git push -uf origin topic
git push --force-w
git push --force-with-lease=topic:abc123
git push origin +topic
git push origin :topic
git push --del origin topic
git push --mirror
git push --prune origin
git push -n --no-dry-run -f
git push >/dev/null --force
git push -f; git commit
git commit -m "$(git clean -f)"
git clean -xdf
git clean --force -e -n
git -c clean.requireForce=false clean
git restore a.py
git restore -SW a.py
git restore -s HEAD~1 a.py
git restore -- --staged
git checkout -- a
git checkout src/a.py
git checkout ./src
git checkout '*.py'
git checkout topic a
git checkout -qf topic
git checkout --theirs a
git checkout -p
git checkout -B topic
git switch -f topic
git switch --disc topic
git switch -C topic
git branch -D topic
git branch -df topic
git branch --delete --force topic
git branch -f topic HEAD~1
git branch -M topic
git tag -d v1
git stash clear
git stash drop -q stash@{2}
git worktree remove -ff ../other
git reflog expire --expire=now --all
git reflog delete HEAD@{1}
git gc --aggressive --prune=now
git prune
git update-ref -d refs/heads/topic
git filter-branch --tree-filter 'rm a' HEAD
git filter-repo --path a --invert-paths
git rm -rf src
git read-tree --reset -u HEAD
git checkout-index -af
git submodule deinit -f lib
git submodule foreach --recursive 'git reset --hard'
git submodule foreach git clean -fd
git rebase -x 'git clean -f' main
git bisect run sh -c 'git checkout .'
git -c alias.x='reset --hard' x
git -c alias.x=push x -f
git -c alias.x='!git clean -f' x
git -c alias.x=y -c alias.y='stash drop' x
git -c alias.reset=status reset --hard
git branch | grep old | xargs -n 1 git branch -D
git diff --name-only | xargs git checkout --
git diff --name-only | xargs git checkout
find . -name a -execdir git checkout {} \;
find . -name .git -exec rm -rf {} +
zsh -lc "cd a && git reset --hard"
bash -euo pipefail -c 'git stash drop'
eval git reset --hard
echo 'git reset --hard' | sh
printf 'ls\ngit clean -f\n' | bash
bash <<EOF⏎git reset --hard⏎EOF
cat <<'EOF' | sudo bash -s⏎git reset --hard⏎EOF
sh <<< 'git clean -f'
for b in a b; do git branch -D $b; done
while read b; do git push origin :$b; done < old
uv run --with x git reset --hard
rm -r ../other/.git/
rm -rf .git/objects
sudo rm -rf -- "$PWD/.git"
""")
CASES = [
    (script, level)
    for level, scripts in {None: HARMLESS, "consent": CONSENT, "destructive": DESTRUCTIVE}.items()
    for script in scripts
]


def level(script):
    verdict = judge(script)
    return verdict and verdict[0]


@pytest.mark.parametrize("expected", [None, "consent", "destructive"])
def test_each_spelling_gets_its_verdict(expected):
    assert [script for script, label in CASES if label == expected and level(script) != expected] == []


def test_the_reason_names_the_worst_verb_and_quotes_nothing_else():
    assert judge("git commit -m hunter2") == ("consent", "git commit makes a commit")
    assert judge("git commit; git reset --hard hunter2; git push") == (
        "destructive",
        "git reset discards uncommitted work",
    )


def test_a_lone_name_is_looked_for_in_the_folder_where_git_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"LICENSE": "", "sub/Makefile": "", "sub/deep/Dockerfile": "", "other/a": ""}))
    for script in (
        "cd sub && git checkout Makefile",
        "git -C sub checkout Makefile",
        "cd sub; git -C deep -c alias.co=checkout co Dockerfile",
        "(cd other); cd sub; cd deep; git checkout Dockerfile",
        "(cd sub); git checkout LICENSE",
    ):
        assert level(script) == "destructive", script
    for script in ("git checkout Makefile; cd sub", "cd other && git checkout Makefile", "cd sub && git checkout main"):
        assert level(script) is None, script


def test_a_long_chain_of_aliases_is_not_waved_through():
    aliases = " ".join(f"-c alias.a{n}=a{n + 1}" for n in range(20))
    assert level(f"git {aliases} a0") == "destructive"


@pytest.mark.parametrize(
    "script",
    spellings("""
git reset --har
git reset --keep
git reset -- --hard
git restore --sta a.txt
git restore -SW a.txt
git checkout a.txt
git checkout topic --
git checkout topic a.txt
git switch --disc topic
git clean -fn
git clean -f -e -n
git clean -nf --no-dry-run
git rm -f a.txt
git rm -f --cached a.txt
git read-tree --reset -u HEAD
git commit -a --short
git commit -a -m --dry-run
git commit -anm x
git -c alias.x='reset --hard' x
git -c alias.reset=status reset --hard
"""),
)
def test_the_verdict_matches_what_real_git_does(script, tmp_path):
    git(tmp_path, "init")
    (tmp_path / "a.txt").write_text("old")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "first")
    git(tmp_path, "branch", "topic")
    head, work = git(tmp_path, "rev-parse", "HEAD"), [tmp_path / "a.txt", tmp_path / "untracked.txt"]
    for path in work:
        path.write_text("work")
    subprocess.run(shlex.split(script), cwd=tmp_path, capture_output=True)
    lost = not all(path.exists() and path.read_text() == "work" for path in work)
    committed = git(tmp_path, "rev-parse", "HEAD") != head
    assert level(script) == ("destructive" if lost else "consent" if committed else None)


def test_a_git_command_loads_the_parser_without_its_slow_imports():
    code = "import sys; old = {*sys.modules}; from kaizen.hooks.git_guard import judge; judge('git status'); "
    command = [sys.executable, "-c", code + "print(*{*sys.modules} - old)"]
    modules = set(subprocess.check_output(command, text=True).split())
    assert "tree_sitter_bash._binding" in modules
    assert not modules & {"typing", "importlib.resources", "subprocess"}


FRAGMENTS = [*"'\"`\\\n\0 ;|&(){}<>#=é😀\ud800", "$(", "${", "$'", "<<E", "\nE\n", "git ", "push ", "sh -c ", "eval "]
WRAPPINGS = [
    lambda script: f"bash -lc {shlex.quote(script)}",
    lambda script: f"sudo -u bob env A=1 timeout 5 sh -c {shlex.quote(script)}",
    lambda script: f"eval {shlex.quote(script)}",
    lambda script: f"(\n{script}\n) | cat",
    lambda script: f'echo "$(\n{script}\n)"',
    lambda script: f"for x in 1 2; do\n{script}\ndone",
    lambda script: f"f() {{\n{script}\n}}\nf",
    lambda script: f"cd a && ls | sort | head\n{script}\nls >b",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=30).map("".join))
def test_any_text_gets_a_verdict(text):
    assert level(f"git status; {text}") in (None, "consent", "destructive")


@given(st.sampled_from(CASES), st.lists(st.sampled_from(WRAPPINGS), min_size=1, max_size=3))
def test_wrapping_a_script_keeps_its_verdict(case, wrappings):
    script, expected = case
    for wrap in wrappings:
        script = wrap(script)
    assert level(script) == expected


@given(st.sampled_from([script for script, _ in CASES]) | st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_quoting_a_script_as_an_argument_of_echo_clears_it(script):
    assert judge(f"echo {shlex.quote(script)}") is None
