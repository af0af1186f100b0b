"""Whether a change is to tests or to code. Documentation is neither."""

import re

from kaizen.evidence.audit import FileChange
from kaizen.evidence.suites.languages import is_test_file

_FIXTURES = r"(?:^|/)(?:testdata|__snapshots__|__mocks__)/|\.feature$"
_DOCUMENTS = r"(?i)\.(?:md|rst|adoc)$|(?:^|/)(?:readme|changelog|changes|news)(?:\.txt)?$"


def materials(change: FileChange) -> set[str]:
    if change.path.endswith(".rs") and not is_test_file(change.path):  # its tests are at the end of the same file
        old_code, _, old_tests = (change.old or b"").partition(b"#[cfg(test)]")
        new_code, _, new_tests = (change.new or b"").partition(b"#[cfg(test)]")
        parts = {"code": (old_code, new_code), "tests": (old_tests, new_tests)}
        return {name for name, (old, new) in parts.items() if old.strip() != new.strip()}
    if re.search(_DOCUMENTS, change.path):
        return set()
    return {"tests"} if is_test_file(change.path) or re.search(_FIXTURES, change.path) else {"code"}
