"""Reads the default branch of the project's git repository. No hook runs, and nothing that its config names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from graftwork.code.git import git
from graftwork.graph.model import digest

USUAL_NAMES = ("main", "master", "trunk", "develop")
REMOTES = ("upstream", "origin")
MOST_COMMITS = 5000
HASH = re.compile(r"[0-9a-f]{40,64}")


class Commit(NamedTuple):
    hash: str
    message: str


def default_tips(root: Path) -> list[str]:
    """Where the default branch stands, here and on the remotes. Either may have a merge that the other lacks."""
    patterns = ["refs/heads", *(f"refs/remotes/{remote}" for remote in REMOTES)]
    listing = git(root, "for-each-ref", "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)", *patterns)
    rows = [line.split("\0") for line in listing.decode(errors="replace").split("\n") if line]
    tips = {ref: commit for ref, commit, _, _ in rows}
    named_by_remote = [target.split("/", 3)[-1] for ref, _, target, _ in rows if target and ref.endswith("/HEAD")]
    current = [ref.removeprefix("refs/heads/") for ref, _, _, mark in rows if mark == "*"]
    for name in (*named_by_remote, *USUAL_NAMES, *current):
        found = {tips[ref] for pattern in patterns if (ref := f"{pattern}/{name}") in tips}
        if found and not name.startswith(("graftwork/", "graftwork-")):
            return sorted(found)
    return []


def commits(root: Path, tips: Sequence[str], without: Sequence[str], paths: Sequence[str] = ()) -> list[Commit]:
    """Those that lead to the tips but to none of `without`, oldest first; with `paths`, only those that change one."""
    options = f"--max-count={MOST_COMMITS}", "--ignore-missing", "--encoding=UTF-8", "--format=%B%x00", "--reverse"
    excluded = [f"^{commit}" for commit in without if HASH.fullmatch(commit)]
    listing = git(root, "rev-list", *options, *tips, *excluded, "--", *(f":(top,literal){path}" for path in paths))
    found = re.findall(r"commit ([0-9a-f]+)\n([^\x00]*)\x00", listing.decode(errors="replace"))
    return [Commit(*pair) for pair in found]


def fingerprint(root: Path, before: str, after: str) -> str:
    """Of the lines that differ, wherever they stand in their files. Empty if none do, or if a commit is gone."""
    try:
        diff = git(root, "diff-tree", "-r", "--unified=0", "--end-of-options", before, after, "--")
    except OSError:
        return ""
    lines = [line for line in diff.decode(errors="replace").split("\n") if line.startswith(("+", "-"))]
    return digest(lines) if lines else ""
