"""Steps that follow one another: a workflow's own, a unit's or a fix round's."""

from dataclasses import dataclass

from kaizen.workflows.outline import Entry


@dataclass
class Line:
    entries: list[Entry]
    after: str  # where the last one leads
    head: str = ""  # the card, if this is a unit
    mending: bool = False  # it mends earlier work, so a step that changes nothing is no surprise

    def following(self, at: int) -> str:
        return self.entries[at + 1].name if at + 1 < len(self.entries) else self.after

    def last_check_after(self, at: int) -> int:
        """Of those that directly follow that step; with none, the step itself."""
        while at + 1 < len(self.entries) and self.entries[at + 1].step.verifies:
            at += 1
        return at

    def first_check_before(self, at: int) -> int:
        """Of those that lead up to that step, and that an edit would call into question."""
        while at and self.entries[at - 1].step.must_hold:
            at -= 1
        return at

    def writer_before(self, at: int) -> Entry | None:
        """A unit is closed, so none of its steps can be sent for."""
        latest = next((entry for entry in reversed(self.entries[:at]) if entry.changes_files), None)
        return latest if latest and not latest.body else None

    def checks_of_the_whole(self) -> list[Entry]:
        """Those that come after the last edit."""
        last = max((at for at, entry in enumerate(self.entries) if entry.changes_files), default=-1)
        return [entry for entry in self.entries[last + 1 :] if entry.step.must_hold]

    def find(self, label: str, at: int) -> int | None:
        """The nearest of that name: looking back from `at`, and then ahead."""
        order = [*range(at, -1, -1), *range(at + 1, len(self.entries))]
        return next((each for each in order if self.entries[each].label == label), None)
