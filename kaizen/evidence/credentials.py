"""Credentials with a form of their own. A hook imports this, so `re` is loaded only once a prefix is seen."""

_BASE64 = "[A-Za-z0-9+/=]"
_INSIDE = "(?:(?!-----).)"
_END = "-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A header with no key after it is code that handles keys. Where the end is cut off, the body is what looks like one.
_PRIVATE_KEY = (
    rf"(?s:[A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_INSIDE}{{0,200}}?{_BASE64}{{40}}"
    rf"(?:{_INSIDE}*+-?{_END}|{_BASE64}*+(?:(?:\W|\\n){{1,40}}+{_BASE64}{{16,}}+)*+))"
)

# The kind, its prefixes, and what follows them.
_FORMS = (
    ("private key", ("-----BEGIN ",), _PRIVATE_KEY),
    ("AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), "[A-Za-z0-9]{36,}"),
    ("GitHub token", ("github_pat_",), r"\w{60,}"),
    ("GitLab token", ("glpat-",), r"[\w-]{20,}(?:\.[\w-]+)*"),
    ("Anthropic API key", ("sk-ant-",), r"[\w-]{32,}"),
    ("OpenAI API key", ("sk-proj-", "sk-svcacct-", "sk-admin-"), r"[\w-]{32,}"),
    ("API key", ("sk-", "sk-or-v1-"), "[A-Za-z0-9]{32,}"),
    ("Google API key", ("AIza",), r"[\w-]{35,}"),
    ("Google OAuth secret", ("GOCSPX-",), r"[\w-]{28,}"),
    ("Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"\d[A-Za-z0-9-]{20,}"),
    ("Slack webhook", ("hooks.slack.com/services/",), r"T\w{8,12}/B\w{8,12}/\w{24,}"),
    ("Stripe live key", ("sk_live_", "rk_live_"), "[A-Za-z0-9]{20,}"),
    ("npm token", ("npm_",), "[A-Za-z0-9]{36,}"),
    ("PyPI token", ("pypi-AgE",), r"[\w-]{50,}"),
    ("Hugging Face token", ("hf_",), "[A-Za-z0-9]{34,}"),
    ("SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43,}"),
    ("DigitalOcean token", ("dop_v1_",), "[a-f0-9]{64,}"),
)
_PLACEHOLDER = r"(?i)example|x{6}|[-_]x{4}|your[-_]?(?:api|key|token|secret)|[-_]your[-_]|placeholder|redacted|changeme"
_FEWEST_CHARACTERS = 7  # different ones; a random token has far more


def locate(text: str) -> list[tuple[int, int, str]]:
    """The start, end and kind of each credential, in order."""
    found = []
    for kind, prefixes, rest in _FORMS:
        for prefix in prefixes:
            if prefix not in text:
                continue
            import re

            literal = re.escape(prefix)
            # Not inside a word, though it may follow an escaped line end.
            edge = "" if kind == "private key" else rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\n{literal}))"
            for match in re.finditer(f"{literal}{edge}({rest})", text, re.ASCII):
                if kind == "private key" or not _is_placeholder(match[1]):
                    found.append((*match.span(), kind))
    return sorted(found)


def _is_placeholder(secret: str) -> bool:
    import re

    return len(set(secret)) < _FEWEST_CHARACTERS or bool(re.search(_PLACEHOLDER, secret))


def find_credential(text: str) -> str | None:
    """The kind of the first credential in `text`."""
    found = locate(text)
    return found[0][2] if found else None


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end, kind in locate(text):
        if start >= done:
            pieces += [text[done:start], f"[{kind} removed]"]
        done = max(done, end)
    text = "".join(pieces) + text[done:]
    if "PRIVATE KEY" in text:  # the end of a log, or a diff's hunk, can start in the middle of a key
        import re

        body = rf"(?m)^(?:[-+ ]?{_BASE64}++\r?\n)++([-+ ]?{_END})?"
        text = re.sub(body, lambda found: "[private key removed]" if found[1] else found[0], text)
    return text
