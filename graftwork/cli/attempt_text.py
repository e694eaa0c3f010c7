"""An attempt, as the terminal shows it."""

from collections.abc import Iterator, Sequence

from graftwork.evolution.attempts.shapes import Attempt

MOST_FILES = 8


def summary(attempt: Attempt) -> Iterator[str]:
    yield f"{attempt['status']}: {attempt['reason']}"
    if attempt["commit"]:
        yield f"  Branch   {attempt['branch']} ({attempt['commit'][:12]})"
    if files := attempt["files"]:
        more = f" and {len(files) - MOST_FILES} more" if len(files) > MOST_FILES else ""
        yield f"  Files    {', '.join(files[:MOST_FILES])}{more}"
    if tests := attempt["tests"]:
        yield from (f"  Fails    {name}" for name in tests["new_failures"])
        yield from (f"  Fails    {name} (as before)" for name in tests["old_failures"])
    if attempt["pr"]:
        yield f"  Draft    {attempt['pr']}"
    yield from (f"  {note}" for note in attempt["notes"])


def listing(attempts: Sequence[Attempt]) -> Iterator[str]:
    for attempt in attempts:
        first, *rest = summary(attempt)
        yield f"  - {attempt['started_at'][:10]} {first}"
        yield from (f"  {line}" for line in rest)


def logs(attempts: Sequence[Attempt]) -> Iterator[str]:
    for attempt in attempts:
        yield from (attempt["log"], *summary(attempt), "")
    if not attempts:
        yield "There has been no attempt at this idea."
