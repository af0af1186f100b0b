"""The guards' rules, and what each answers."""

DENY, ASK, WARN = "deny", "ask", "warn"

# The gravest first: the answer where the person can be asked, and where not.
RULES = {
    "run-files": (DENY, DENY),
    "no-edits": (DENY, DENY),
    "credential": (ASK, DENY),
    "destructive": (ASK, DENY),
    "decision": (ASK, DENY),
    "unreadable": (ASK, DENY),
    "consent": (ASK, WARN),
    "manifest": (ASK, WARN),  # the runner makes a finding of it afterwards
    "each-file": (ASK, ""),  # the runner asks afterwards
}
MAX_REASON = 600


class Verdict:
    def __init__(self, rule: str, reason: str, advice: str = "") -> None:
        """`advice` is for the agent, where the person is not asked."""
        self.rule, self.reason, self.advice = rule, reason, advice
        self.rank = list(RULES).index(rule)

    def answer(self, can_ask: bool) -> str:
        attended, unattended = RULES[self.rule]
        return attended if can_ask else unattended

    def words(self, can_ask: bool) -> str:
        """They may name a path or a run, and a host shows them in a terminal."""
        advice = "" if self.answer(can_ask) == ASK else self.advice
        return printable(f"kaizen: {self.reason[:MAX_REASON]} {advice}".rstrip())


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
