"""A commit with the trailer `Graftwork: ID` marks that idea implemented."""

import re
from collections.abc import Iterator
from pathlib import Path

from graftwork.code.git import git
from graftwork.core.items import Outcome
from graftwork.errors import NotFound, UsageError, reason
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.graph.store import Store
from graftwork.pipeline.candidates.decisions import decide, record_of
from graftwork.pipeline.candidates.naming import find_idea
from graftwork.pipeline.candidates.shapes import CANDIDATE

TRAILER = re.compile(r"^Graftwork:[ \t]*(\S.*)$", re.IGNORECASE | re.MULTILINE)
ID = re.compile(r"(?:idea:)?[0-9a-f]{4,12}|(?:social|article|repository):\S+")
MOST_COMMITS = 5000


def mark_implemented(store: Store, root: Path) -> Iterator[Outcome]:
    """Read the commits since the last look. An id that this store lacks may be a colleague's, and is passed over."""
    in_git = any((folder / ".git").exists() for folder in (root, *root.parents))
    if not in_git or not store.select(where(CANDIDATE), limit=1, fields=["name"]):
        return
    from subprocess import SubprocessError

    try:
        commits = _commits(root, tables.LAST_COMMIT.get(store))
    except (OSError, SubprocessError) as error:
        yield Outcome("skipped", str(root), f"git could not list the commits, for their trailers: {reason(error)}")
        return
    for commit, message in reversed(commits):
        for id in (word for line in TRAILER.findall(message) for word in re.split(r"[,\s]+", line)):
            if ID.fullmatch(id):
                _mark(store, id, f"commit {commit[:12]}")
    if commits:
        tables.LAST_COMMIT.set(store, commits[0][0])


def _mark(store: Store, id: str, why: str) -> None:
    try:
        named = find_idea(store, id)
    except (NotFound, UsageError):
        return
    if all(entry["reason"] != why for entry in record_of(store, named.address)):  # so that an undo holds
        decide(store, id, "implemented", why)


def _commits(root: Path, since: str | None) -> list[tuple[str, str]]:
    """Hash and message, newest first."""
    options = f"--max-count={MOST_COMMITS}", "--ignore-missing", "--encoding=UTF-8", "--format=%B%x00"
    listing = git(root, "rev-list", *options, "HEAD", *([f"^{since}"] if since else []), "--")
    return re.findall(r"commit ([0-9a-f]+)\n([^\x00]*)\x00", listing.decode(errors="replace"))
