"""The part of a report that tells of kept files and of the Keeper."""

from kaizen.engine.prose import bullets, first, paragraphs, section
from kaizen.engine.run import Run
from kaizen.project import keeper

_FILES = 30


def outcome(run: Run) -> str:
    state = run.state
    kept = state.kept | ({keeper.RECORD: "written"} if state.verdict else {})
    files = [f"`{path}` {fate}" for path, fate in kept.items()]
    onward = f"{keeper.MEND} {keeper.SKIP}" if state.gaps else "`kaizen task start` starts the first task."
    verdict = paragraphs(f"Verdict: {state.verdict}", bullets(state.gaps), onward if run.ending else "")
    return paragraphs(
        section("Files, for you to commit", bullets(first(files, _FILES))),
        section("The Keeper", verdict if state.verdict else ""),
    )
