"""The changes that an attempt may not make."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from graftwork.code.listing import KEY_FILE
from graftwork.evolution.attempts.worktree import Change, Worktree

GUARDED = {
    "a CI file": (
        r"\.(?:github|gitlab|gitea|forgejo|circleci|ci|buildkite|woodpecker|teamcity|semaphore|tekton|builds)(?:/.*)?"
        r"|\.azure-pipelines/.*|Jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml|azure-pipelines[^/]*\.ya?ml"
        r"|\.?(?:travis|drone|cirrus|woodpecker|appveyor|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml"
    ),
    "a git hook or setting": (
        r"\.(?:husky|githooks|git-hooks|lefthook)(?:/.*)?|\.pre-commit-config\.ya?ml|\.?lefthook[^/]*|\.gitmodules"
    ),
    "an agent's or editor's own setting": (
        r"\.(?:claude|codex|cursor|gemini|graftwork)(?:/.*)?|\.mcp\.json|\.aider\.conf\.yml|\.vscode/tasks\.json"
    ),
}
GUARDED_PATHS = {kind: re.compile(rf"(?is)(?:.*/)?(?:{pattern})") for kind, pattern in GUARDED.items()}
SAMPLE_FILE = re.compile(r"(?i).*[._-](?:example|sample|template|dist)")
EVERYDAY_CONFIG = re.compile(
    r"branch\..*|gui\..*|user\.(?:name|email)|remote\..*\.(?:fetch|gh-resolved)|lfs\.(?:.*\.access|repositoryformat.*)"
)
"""The user's own work writes these meanwhile, and none of them starts a program."""
NEW_REMOTE = re.compile(r"remote\.[^=]+\.url=(?:(?:https?|ssh)://\w|\w[\w.-]*@\w[\w.-]*:)\S*")
"""Nor does adding a remote with an ordinary address."""
LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class Content(NamedTuple):
    data: bytes
    """For a link, its target."""
    mode: int | None
    """None for a link."""


class Guard:
    """Remembers git's own files as they were before the agent ran."""

    def __init__(self, worktree: Worktree, secret_values: Sequence[str]) -> None:
        self._worktree = worktree
        self._repository = worktree.repository
        self._secret_values = secret_values
        hooks_path = dict(self._repository.config()).get("core.hookspath") or ".git/hooks"
        self._hooks = self._repository.top / Path(hooks_path).expanduser()
        self._files = self._git_files()
        self._config = self._own_config()
        self._ignored = worktree.ignored()

    def refusals(self, tree: str) -> list[str]:
        """What is wrong with the files of this snapshot; empty if nothing is."""
        changes = self._worktree.changes(tree)
        changes += [Change(path.rstrip("/"), "") for path in sorted(self._worktree.ignored() - self._ignored)]
        found = [f"{change.path} is {kind}" for change in changes if (kind := self._guarded_kind(change))]
        added = self._worktree.added_text(tree)
        if any(value in added for value in self._secret_values):
            found.append("the change holds a secret from the environment")
        return found

    def restore_git(self) -> list[str]:
        """Put git's hooks and config back as they were, since every worktree shares them. Says what had changed."""
        return [*self._restore_files(), *self._restore_config()]

    def _guarded_kind(self, change: Change) -> str:
        name = PurePosixPath(change.path).name
        for kind, pattern in GUARDED_PATHS.items():
            # An agent may leave its own notes in an ignored folder such as `.claude`.
            if pattern.fullmatch(change.path) and (change.mode or "." in name[1:]):
                return kind
        if (self._repository.top / change.path).is_relative_to(self._hooks):
            return "a git hook"
        if KEY_FILE.fullmatch(name) and not SAMPLE_FILE.fullmatch(name):
            return "a key file"
        if change.mode == SUBMODULE_MODE:
            return "another repository"
        target = Path(os.path.realpath(self._worktree.top / change.path))
        if change.mode == LINK_MODE and not target.is_relative_to(self._worktree.top):
            return "a link to outside the project"
        return ""

    def _git_files(self) -> dict[Path, Content]:
        own = self._worktree.git_folder
        shared = self._repository.git_folder
        paths = [self._worktree.top / ".git", own / "commondir", *(shared / "hooks").rglob("*"), *self._hooks.glob("*")]
        # Claude Code's sandbox makes these as empty files, in order to mount them read-only.
        configs = own / "config.worktree", shared / "config.worktree"
        paths += [path for path in configs if path.exists() and path.stat().st_size]
        return {path: content for path in paths if (content := _content(path))}

    def _restore_files(self) -> Iterator[str]:
        now = self._git_files()
        for path in sorted(now.keys() | self._files.keys()):
            if now.get(path) == self._files.get(path):
                continue
            if self._is_in_working_tree(path):
                yield f"the hook {path} was changed during the attempt, and is left as it is"
                continue
            # The user may have made this change themselves, so it is moved aside and not deleted.
            aside = self._repository.git_folder / "graftwork-refused" / self._worktree.top.parent.name / path.name
            if path in now:
                _write(aside, Content(now[path].data, 0o600))
                path.unlink()
            if path in self._files and not path.exists():
                _write(path, self._files[path])
            yield f"git's {path.name} was changed, and has been put back (what replaced it is in {aside.parent})"

    def _is_in_working_tree(self, path: Path) -> bool:
        is_gits_own = path.is_relative_to(self._repository.git_folder) or path.is_relative_to(self._worktree.top)
        return path.is_relative_to(self._repository.top) and not is_gits_own

    def _own_config(self) -> dict[str, list[str]]:
        values: dict[str, list[str]] = {}
        for key, value in self._repository.config("--local"):
            if not EVERYDAY_CONFIG.fullmatch(key):
                values.setdefault(key, []).append(value)
        return values

    def _restore_config(self) -> Iterator[str]:
        now = self._own_config()
        for key in sorted(now.keys() | self._config.keys()):
            if now.get(key) == self._config.get(key):
                continue
            if key not in self._config and all(NEW_REMOTE.fullmatch(f"{key}={value}") for value in now[key]):
                continue
            if key in now:
                self._repository.git("config", "--local", "--unset-all", key)
            for value in self._config.get(key, ()):
                self._repository.git("config", "--local", "--add", key, value)
            yield f"git's setting {key} was changed to {', '.join(now.get(key, ['nothing']))}, and has been put back"


def _content(path: Path) -> Content | None:
    if path.is_symlink():
        return Content(os.fsencode(os.readlink(path)), None)
    return Content(path.read_bytes(), path.stat().st_mode) if path.is_file() else None


def _write(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if content.mode is None:
        path.symlink_to(os.fsdecode(content.data))
    else:
        path.write_bytes(content.data)
        path.chmod(content.mode)
