import random
import string

import pytest

from kaizen.evidence.credentials import find_credential, redact


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = [noise(64), noise(65)[:64], noise(10) + "=="]


@pytest.mark.parametrize(
    ("kind", "token"),
    [
        ("AWS access key", "AKIA" + noise(16).upper()),
        ("GitHub token", "ghp_" + noise(36)),
        ("GitHub token", f"github_pat_{noise(22)}_{noise(59)}"),
        ("GitLab token", "glpat-" + noise(20)),
        ("Anthropic API key", "sk-ant-api03-" + noise(95)),
        ("OpenAI API key", "sk-proj-" + noise(120)),
        ("API key", "sk-" + noise(48)),
        ("Google API key", "AIza" + noise(35)),
        ("Slack token", f"xoxb-{noise(12, string.digits)}-{noise(24)}"),
        ("Stripe live key", "sk_live_" + noise(24)),
        ("npm token", "npm_" + noise(36)),
        ("PyPI token", "pypi-AgE" + noise(90)),
        ("Hugging Face token", "hf_" + noise(34)),
        ("SendGrid key", f"SG.{noise(22)}.{noise(43)}"),
        *(("private key", gap.join([BEGIN, *BODY, END])) for gap in ("\n", "\\n", "\n+", "\n-", '\\n"\n  "')),
    ],
    ids=lambda value: value[:8],
)
def test_a_credential_is_named_and_redacted(kind, token):
    assert find_credential(f'key = "{token}"') == kind
    assert redact(f'a = "{token}"\nb={token} c') == f'a = "[{kind} removed]"\nb=[{kind} removed] c'


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        "sk-ant-" + "api03-your-key-here-and-nowhere-else-please",
        "task-" + noise(40),
        f'if line == "{BEGIN}": parse(line)',
        f"{BEGIN}\n...\n{END.lower()}",
    ],
)
def test_a_placeholder_is_left_alone(text):
    assert find_credential(text) is None
    assert redact(text) == text


def test_a_key_that_is_cut_off_at_either_end_is_redacted():
    assert redact("\n".join([BEGIN, *BODY[:2], "2 failed"])) == "[private key removed]\n2 failed"
    assert redact("\n".join([*BODY, END, "2 failed"])) == "[private key removed]\n2 failed"
