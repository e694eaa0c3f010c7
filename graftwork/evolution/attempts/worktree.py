"""The temporary worktree in which an attempt is made."""

import fcntl
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from graftwork.code.kinds import is_test
from graftwork.evolution.attempts.repository import GitFailed, Repository, git, split

SCRATCH_PREFIX = "graftwork-attempt-"
LEFTOVERS = "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".coverage", ".aider.*", "node_modules"
"""What agents and their tools leave behind. It is not committed, even where the project does not ignore it."""
PYTHON_MANIFESTS = "pyproject.toml", "setup.py", "setup.cfg"
FALLBACK_IDENTITY = {"NAME": "Graftwork", "EMAIL": "graftwork@localhost"}


class Change(NamedTuple):
    path: str
    """From the top of the repository."""
    mode: str
    """Git's, after the change."""


class Worktree:
    def __init__(self, repository: Repository, top: Path, branch: str) -> None:
        self.repository = repository
        self.top = top
        self.branch = branch
        self.folder = top / repository.root.relative_to(repository.top)
        self.git_folder = Path(git(top, "rev-parse", "--absolute-git-dir"))
        self.temporary = top.parent / "tmp"
        """The agent's temporary folder. Its sandbox lets it write there."""
        self.temporary.mkdir()
        self.commit: str | None = None
        # The agent may stage, commit, or rewrite `.git`. Our view of its work depends on none of that.
        index = top.parent / "index"
        shutil.copy2(self.git_folder / "index", index)
        self._variables = {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(top), "GIT_INDEX_FILE": str(index)}

    def git(self, *arguments: str, stdin: str = "") -> str:
        return git(self.top, *arguments, variables=self._variables, stdin=stdin)

    def snapshot(self) -> str:
        """The id of a tree with the files as they are now."""
        self.git("add", "--update")
        new = self.git("ls-files", "-z", "--others", "--exclude-standard", *(f"--exclude={name}" for name in LEFTOVERS))
        self.git("update-index", "--add", "-z", "--stdin", stdin=new.replace("/\0", "\0"))
        return self.git("write-tree")

    def undo_side_effects(self) -> None:
        """Go back to the last snapshot, so that what the tests wrote is not taken for the agent's work."""
        self.git("checkout", "--quiet", "--", ".")
        self.git("clean", "--quiet", "--force", "-d", "--exclude=node_modules")

    def changes(self, tree: str) -> list[Change]:
        entries = split(self.git("diff-tree", "-r", "-z", "--no-renames", self.repository.head, tree))
        return [Change(path, modes.split()[1]) for modes, path in zip(entries[::2], entries[1::2], strict=True)]

    def diff(self, tree: str) -> str:
        return self.git("diff-tree", "-r", "--patch", self.repository.head, tree)

    def added_text(self, tree: str) -> str:
        """The added lines, also of the files that git takes for binary."""
        lines = self.git("diff-tree", "-r", "--patch", "--text", self.repository.head, tree).split("\n")
        return "\n".join(line.removeprefix("+") for line in lines if line.startswith("+"))

    def ignored(self) -> set[str]:
        """The ignored files. A folder that is ignored whole is one entry."""
        return set(split(self.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")))

    def keep(self, tree: str, message: str) -> str:
        """Make the one commit that the branch will hold, whatever the agent has committed itself."""
        identity: dict[str, str] = {}
        try:
            self.git("var", "GIT_COMMITTER_IDENT")
        except GitFailed:
            for key, value in FALLBACK_IDENTITY.items():
                identity |= {f"GIT_AUTHOR_{key}": value, f"GIT_COMMITTER_{key}": value}
        head = self.repository.head
        self.commit = git(self.repository.top, "commit-tree", tree, "-p", head, variables=identity, stdin=message)
        return self.commit

    def adapted(self, command: str) -> str:
        """A program such as `.venv/bin/pytest` is not in git, so it is taken from the user's own folder."""
        program = command.split()[0]
        is_only_there = (self.repository.root / program).is_file() and not (self.folder / program).exists()
        if "/" in program and is_only_there:
            return shlex.quote(str(self.repository.root / program)) + command.removeprefix(program)
        return command

    def python_path(self) -> str:
        """The worktree's packages. Without them, an editable install would have the tests import the unchanged code."""
        folders = []
        for path in map(PurePosixPath, split(self.git("ls-files", "-z", *(f"*{name}" for name in PYTHON_MANIFESTS)))):
            is_package = path.name in PYTHON_MANIFESTS and not is_test(str(path)) and len(path.parts) <= 3
            if is_package and not (self.top / path.parent / "__init__.py").exists():
                source = self.top / path.parent / "src"
                folders.append(source if source.is_dir() else source.parent)
        folders.sort(key=lambda folder: len(folder.parts))
        inherited = [self._mirrored(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
        return os.pathsep.join(dict.fromkeys(map(str, [*folders, *inherited])))

    def _mirrored(self, entry: str) -> Path:
        """The same folder in the worktree, if it has one."""
        if not Path(entry).is_relative_to(self.repository.top):
            return Path(entry)
        mirrored = self.top / Path(entry).relative_to(self.repository.top)
        return mirrored if mirrored.exists() else Path(entry)


@contextmanager
def opened(repository: Repository, branch: str) -> Iterator[Worktree]:
    """A worktree on a new branch from HEAD. Afterwards only the branch is left, and only if something was kept."""
    _remove_abandoned(repository)
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX)).resolve()
    top = scratch / "work"
    with open(scratch / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            repository.git("worktree", "add", "--quiet", "--no-track", "-b", branch, str(top), repository.head)
        except BaseException:
            _remove(repository, top)
            raise
        worktree = None
        try:
            # Node looks in the folders above, and an `npm install` in the worktree then leaves the user's alone.
            (scratch / "node_modules").symlink_to(repository.root / "node_modules")
            worktree = Worktree(repository, top, branch)
            yield worktree
        finally:
            _remove(repository, top)
            if worktree and worktree.commit:
                repository.git("update-ref", "--no-deref", f"refs/heads/{branch}", worktree.commit)
            else:
                repository.git("update-ref", "--no-deref", "-d", f"refs/heads/{branch}")


def _remove(repository: Repository, top: Path) -> None:
    shutil.rmtree(top.parent, ignore_errors=True)
    with suppress(GitFailed):  # it was never added
        repository.git("worktree", "remove", "--force", "--force", str(top))


def _remove_abandoned(repository: Repository) -> None:
    """Clear away the worktrees of attempts whose process was killed, and their branches if those hold nothing new."""
    for entry in repository.git("worktree", "list", "--porcelain").split("\n\n"):
        facts = dict(line.partition(" ")[::2] for line in entry.splitlines())
        top = Path(facts.get("worktree", ""))
        if not top.parent.name.startswith(SCRATCH_PREFIX) or not _is_abandoned(top.parent):
            continue
        _remove(repository, top)
        branch = facts.get("branch", "").removeprefix("refs/heads/")
        if branch.startswith("graftwork"):
            with suppress(GitFailed):  # git keeps a branch that is not merged
                repository.git("branch", "--delete", branch)


def _is_abandoned(scratch: Path) -> bool:
    """A folder with no lock file is not an attempt's, whatever its name."""
    try:
        with open(scratch / "lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except FileNotFoundError:
        return not scratch.exists()
    except OSError:
        return False
    return True
