import shlex
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaizen.errors import KaizenError
from kaizen.hooks.shell import MAX_CHARACTERS, MAX_DEPTH, commands, mentions, options, written


@pytest.mark.parametrize("script", ["git", "/bin/git push", "g'i't x", "g\\it x", "gi\\\nt x", r"$'\x67it' x"])
def test_a_word_is_mentioned_however_it_is_quoted(script):
    assert mentions(script, "git")


@pytest.mark.parametrize("script", ["", "npm test", "cat .gitignore .github/digits"])
def test_the_start_of_a_longer_word_is_no_mention(script):
    assert not mentions(script, "git")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", []),
        ("A=1 # b", []),
        ("a 1 && b | c; (d) &", ["a 1", "b", "c", "d"]),
        ("a >out 1 2>&1 2", ["a 1 2"]),
        ("a | b | c\nd >out", ["a", "b", "c", "d"]),
        ('a "$(b <(c))"', ["c", "b <(c)", "a $(b <(c))"]),
        ("for x in $(a); do b $x; done", ["a", "b $x"]),
        ("for ((i=0; i<3; i++)); do a; done", ["a"]),
        ("case $x in a|b) c;; *) d;; esac", ["c", "d"]),
        ("function f { a; }; f", ["a", "f"]),
        ("bash run.sh -c a", ["bash run.sh -c a"]),
        ("python run.py -m a", ["python run.py -m a"]),
        ("uv pip install a", ["uv pip install a"]),
        ("a | xargs -n1 b", ["a", "b {}"]),
        ("a | xargs -I{} b {} c", ["a", "b {} c"]),
        (r"find -exec a {} \; -ok b {} +", ["find -exec a {} ; -ok b {} +", "a {}", "b {}"]),
        ("cat <<E | sh\na\nE\nb", ["cat", "a", "b"]),
        ("cat <<E|sh\na\nE\nb", ["cat", "a", "b"]),
        ("cat <<E; a\nb\nE\nc=$(d)\necho e | sh", ["cat", "a", "d", "echo e", "e"]),
        ("cat <<E>out\na\nE\nb", ["cat", "b"]),
    ],
)
def test_commands_are_found_through_the_shells_syntax(script, expected):
    assert [" ".join(words) for words in commands(script)] == expected


@pytest.mark.parametrize(
    "prefix",
    [
        "./bin/",
        "A=1 env -u B C=2 ",
        "env -S ",
        "sudo -Eu bob -- ",
        "command exec -a name ",
        "time -p nice -n 5 nohup ",
        "timeout --signal KILL 5 ",
        "eval ",
        "uv --directory a run --with b --no-sync ",
        "uv tool run ",
        "uvx --from kaizen-runner ",
        "pipx run --spec kaizen-runner ",
        "python3.12 -X utf8 -um ",
        "uv run python -m",
    ],
)
def test_wrappers_are_taken_off(prefix):
    assert commands(f"{prefix}kaizen approve -m x") == [["kaizen", "approve", "-m", "x"]]


def test_words_are_those_that_bash_passes():
    line = r"""printf '%s\0' a\ b 'c\'"d\"\e\$" $'\t\x41\'é' '' {} x#y é😀 "1""" + '\n2" long\\\ner'
    printed = subprocess.run(["bash", "-c", line], check=True, capture_output=True, text=True).stdout
    assert commands(line)[0][2:] == printed.split("\0")[:-1]


@given(st.lists(st.text(st.characters(exclude_characters="\0")) | st.text("'\"\\$` \n#;"), max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert commands(shlex.join(["show", *words])) == [["show", *words]]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a >b 2>>c &>d >|e <f >b", ["b", "c", "d", "e"]),
        ("a >/dev/null 2>&1 >&2 3>&- > >(b)", []),
        ("[[ a > b ]]; (( a > c )); echo '> d' $((a > e))", []),
        ("cat <<E >'a b'\n> c\nE", ["a b"]),
        ("a | sudo tee -a b /c", ["b", "/c"]),
        ("sed s/a/b/ c; sed -Ei.safe s/a/b/ d; sed -i '' -e s/a/b/ e", ["d", "e"]),
        ("cp -r a b; cp c/d e/; cp f g h; cp -t i j", ["b", "e/d", "h/f", "h/g", "i/j"]),
        ("mv a b", ["b", "a"]),
        ("rm -rf a -- -b; touch -r c d", ["a", "-b", "d"]),
        ("cd a && touch b && cd .. && touch c", ["a/b", "c"]),
        ("(cd a; touch b); bash -c 'cd c; touch d'; touch e", ["a/b", "c/d", "e"]),
        ("touch $a; cd $b; touch c /d; ls | xargs rm", ["/d"]),
    ],
)
def test_plain_writes_are_found(script, expected):
    assert written(script) == expected


def test_a_tilde_is_the_home_folder(home):
    assert written("touch ~/a; cd; touch b") == [str(home / "a"), str(home / "b")]


def test_options_are_split_as_getopt_does():
    args = ["-ab1", "x", "--lon", "2", "-c", "--", "-d"]
    assert options(args, "-b") == ([("-a", ""), ("-b", "1")], args[1:])
    assert options(["- an item", "-"], anywhere=True) == ([], ["- an item", "-"])
    assert options(args, "-b -c? --long", anywhere=True) == (
        [("-a", ""), ("-b", "1"), ("--lon", "2"), ("-c", "")],
        ["x", "-d"],
    )


def test_a_long_word_that_starts_with_a_dash_is_split_in_linear_time():
    started = time.process_time()
    options(["-a long text" * 40_000])
    assert time.process_time() - started < 2


def test_a_long_script_is_read_whole():
    assert len(commands("a 'b' && " * 5_000 + "c")) == 5_001


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("a" * (MAX_CHARACTERS + 1), "is longer than"),
        ("env " * (MAX_DEPTH + 1) + "a", "is nested"),
        ("$(" * 1_000 + "a" + ")" * 1_000, "is nested"),
        ("cd folder; " * 1_000, "names a path"),
        ('eval "$(' * 15 + "a" + ')"' * 15, "seconds to read"),
    ],
    ids=["size", "wrappers", "substitutions", "path", "time"],
)
def test_a_script_past_a_limit_is_refused(script, cause):
    with pytest.raises(KaizenError, match=cause):
        commands(script)
