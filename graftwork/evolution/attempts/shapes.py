"""The shape of an attempt, as it is stored and as the tools return it."""

from typing import Literal

from typing_extensions import TypedDict

Status = Literal["ready", "untested", "tests_failed", "no_change", "refused", "agent_failed", "running", "interrupted"]
"""A call of `implement` never returns the last two."""
SUCCEEDED: tuple[Status, ...] = ("ready", "untested")


class Tests(TypedDict):
    command: str
    before: Literal["passed", "failed"]
    after: Literal["passed", "failed"] | None
    """Null if there was no change to test."""
    new_failures: list[str]
    old_failures: list[str]
    """Those that also failed before the change."""


class Attempt(TypedDict):
    id: str
    idea: str
    item: str
    status: Status
    failed: bool
    reason: str
    """One sentence on why it has this status."""
    branch: str | None
    """Null if nothing was committed."""
    commit: str | None
    base: str
    """The commit that it started from."""
    subject: str
    """The first line of the commit's message."""
    files: list[str]
    tests: Tests | None
    """Null if there was no test command."""
    tries: int
    pr: str | None
    notes: list[str]
    started_at: str
    log: str
