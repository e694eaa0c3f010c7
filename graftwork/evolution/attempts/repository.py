"""The user's git repository, as an attempt finds it."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from graftwork.errors import GraftworkError, UsageError
from graftwork.evolution.attempts import environment

NO_HOOKS = "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"


class GitFailed(GraftworkError):
    pass


def git(folder: Path, *arguments: str, variables: Mapping[str, str] | None = None, stdin: str = "") -> str:
    """Run git with the user's own config, such as their name and filters, but with no hook."""
    done = subprocess.run(
        ["git", *NO_HOOKS, *arguments],
        cwd=folder,
        env=environment.for_git() | {"GIT_OPTIONAL_LOCKS": "0", **(variables or {})},
        input=stdin.encode(errors="replace"),
        capture_output=True,
    )
    if done.returncode:
        raise GitFailed(f"git {arguments[0]}: {' '.join(done.stderr.decode(errors='replace').split())}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def split(listing: str) -> list[str]:
    """The entries of a listing that was made with `-z`."""
    return listing.split("\0")[:-1]


@dataclass(frozen=True)
class Repository:
    root: Path
    """The project's folder, which may lie below the top of the repository."""
    top: Path
    git_folder: Path
    """The one that all its worktrees share."""
    head: str

    @classmethod
    def around(cls, root: Path) -> "Repository":
        try:
            found = git(root, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "HEAD")
        except FileNotFoundError as error:
            raise UsageError(f"implement needs git and the project's folder; {error.filename} is missing") from error
        except GitFailed as error:
            raise UsageError(f"implement needs a git repository with a commit, at {root}; {error}") from error
        top, git_folder, head = found.split("\n")
        return cls(root.resolve(), Path(top).resolve(), Path(git_folder), head)

    def git(self, *arguments: str) -> str:
        return git(self.top, *arguments)

    def config(self, *options: str) -> list[tuple[str, str]]:
        """Keys and values, in order. A key may repeat. What `NO_HOOKS` sets is left out."""
        entries = split(self.git("config", "--list", "-z", "--show-scope", *options))
        found = []
        for scope, entry in zip(entries[::2], entries[1::2], strict=True):
            key, has_value, value = entry.partition("\n")
            if scope != "command":
                found.append((key, value if has_value else "true"))
        return found

    def remote_urls(self) -> dict[str, str]:
        keys = [(key.split("."), value) for key, value in self.config()]
        return {".".join(key[1:-1]): value for key, value in keys if key[0] == "remote" and key[-1] == "url"}

    def push_urls(self) -> list[str]:
        """Those of the remotes that are pushed to at another address than they are fetched from."""
        return [url for key, url in self.config() if key.startswith("remote.") and key.endswith(".pushurl") and url]

    def has_uncommitted_changes(self) -> bool:
        return bool(self.git("status", "--porcelain", "--untracked-files=no"))

    def unused_branch(self, stem: str, number: int) -> str:
        """A name for the attempt with this number that no branch has, here or on a remote."""
        refs = self.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split("\n")
        prefix = "graftwork-" if "refs/heads/graftwork" in refs else "graftwork/"  # a name cannot also be a folder
        while True:
            name = f"{prefix}{stem}" if number == 1 else f"{prefix}{stem}-{number}"
            if not any(ref.endswith(f"/{name}") for ref in refs):
                return name
            number += 1
