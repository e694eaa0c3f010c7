"""An idea is implemented once its commit reaches the default branch.

The commit is known by its trailer, `Graftwork: ID`. Where a squash has lost that, an attempt is known by its change.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from graftwork.core.items import Outcome
from graftwork.errors import NotFound, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import Node, where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import history, states
from graftwork.pipeline.candidates.decisions import decide, record_of
from graftwork.pipeline.candidates.naming import find_idea
from graftwork.pipeline.candidates.shapes import CANDIDATE

TRAILER = re.compile(r"^[ \t]*Graftwork:[ \t]*(\S.*)$", re.IGNORECASE | re.MULTILINE)
"""`git merge --squash` indents the messages that it gathers."""
ID = re.compile(r"(?:idea:)?[0-9a-f]{4,12}|(?:social|article|repository|pack):\S+")
PULL_REQUEST_NUMBER = re.compile(r" \([#!]\d+\)$")
MOST_COMPARED = 100
"""Of the new commits that change an attempt's files."""
MOST_PATHS = 50


def mark_implemented(store: Store, root: Path) -> Iterator[Outcome]:
    """Read the commits since the last look. An id that this store lacks may be a colleague's, and is passed over."""
    in_git = any((folder / ".git").exists() for folder in (root, *root.parents))
    if not in_git or not store.select(where(CANDIDATE), limit=1, fields=["name"]):
        return
    from subprocess import SubprocessError

    try:
        _read_new_commits(store, root)
    except (OSError, SubprocessError) as error:
        yield Outcome("skipped", str(root), f"git could not list the commits, for their trailers: {reason(error)}")


def _read_new_commits(store: Store, root: Path) -> None:
    tips = history.default_tips(root)
    seen = (tables.LAST_COMMIT.get(store) or "").split()
    if not tips or tips == seen:
        return
    for commit in history.commits(root, tips, seen):
        for id in _ids_in(commit.message):
            _mark(store, id, commit.hash)
    for attempt in _unmerged_attempts(store):
        if squash := _squash_of(attempt, root, tips, seen):
            _mark(store, attempt.props["idea"], squash)
    tables.LAST_COMMIT.set(store, " ".join(tips))


def _ids_in(message: str) -> Iterator[str]:
    for line in TRAILER.findall(message):
        yield from filter(ID.fullmatch, re.split(r"[,\s]+", line))


def _unmerged_attempts(store: Store) -> list[Node]:
    fields = ["idea", "base", "commit", "branch", "subject", "files"]
    attempts = store.select(where("Attempt").having("commit", ">", ""), fields=fields)
    ideas = states.load(store, {attempt.props["idea"] for attempt in attempts})
    waiting = {id for id, idea in ideas.items() if idea.status in ("accepted", "closed")}
    return [attempt for attempt in attempts if attempt.props["idea"] in waiting]


def _squash_of(attempt: Node, root: Path, tips: Sequence[str], seen: Sequence[str]) -> str | None:
    """A new commit to the attempt's files that has its subject, its change, or the change that its branch now holds."""
    base = attempt.props["base"]
    commits = history.commits(root, tips, [*seen, base], attempt.props["files"][:MOST_PATHS])[:MOST_COMPARED]
    if not commits:
        return None
    versions = attempt.props["commit"], f"refs/heads/{attempt.props['branch']}"
    changes = {history.fingerprint(root, base, version) for version in versions} - {""}
    for commit in commits:
        subject = PULL_REQUEST_NUMBER.sub("", commit.message.partition("\n")[0])
        if subject == attempt.props["subject"] or history.fingerprint(root, f"{commit.hash}^", commit.hash) in changes:
            return commit.hash
    return None


def _mark(store: Store, id: str, commit: str) -> None:
    try:
        named = find_idea(store, id)
    except (NotFound, UsageError):
        return
    why = f"commit {commit[:12]}"
    is_implemented = named.candidate is not None and named.candidate.status == "implemented"
    was_undone = any(entry["reason"] == why for entry in record_of(store, named.address))
    if not is_implemented and not was_undone:
        # The commit may be older than some of an upgrade's advisories. Those that it does settle close by its version.
        decide(store, id, "implemented", why, whole_upgrade=False)
