"""Whether a change is to tests or to code. Documentation is neither."""

import re

from kaizen.evidence.audit import FileChange
from kaizen.evidence.weakening import is_test_file

_FIXTURES = r"(?:^|/)(?:testdata|__snapshots__|__mocks__)/|\.feature$"
_DOCUMENTS = r"(?i)\.(?:md|rst|adoc)$|(?:^|/)(?:readme|changelog|changes|news)(?:\.txt)?$"


def materials(change: FileChange) -> set[str]:
    if change.path.endswith(".rs") and not is_test_file(change.path):  # its tests are at the end of the same file
        old, new = ((content or b"").partition(b"#[cfg(test)]") for content in (change.old, change.new))
        return {name for name, part in (("code", 0), ("tests", 2)) if old[part].strip() != new[part].strip()}
    if re.search(_DOCUMENTS, change.path):
        return set()
    return {"tests"} if is_test_file(change.path) or re.search(_FIXTURES, change.path) else {"code"}
