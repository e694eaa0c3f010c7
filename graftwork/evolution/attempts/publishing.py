"""`--pr`: pushes an attempt's branch, and opens a draft pull request through `gh`."""

import shutil
import subprocess

from graftwork.code import secrets
from graftwork.errors import GraftworkError, UsageError
from graftwork.evolution.attempts import environment, texts
from graftwork.evolution.attempts.repository import Repository
from graftwork.evolution.attempts.shapes import Attempt
from graftwork.evolution.shapes import Shown

SECONDS = 600


def check(repository: Repository, remote: str) -> None:
    """Refuse now what would otherwise fail after the agent has been paid."""
    if not shutil.which("gh"):
        raise UsageError("a pull request needs GitHub's command gh on the PATH")
    if remote not in repository.remote_urls():
        raise UsageError(f"a pull request needs the git remote {remote}; add it, or set remote under [implement]")


def base_branch(repository: Repository, remote: str) -> str:
    """The current branch if the remote has it. Otherwise empty, which leaves the choice to `gh`."""
    current = repository.git("branch", "--show-current")
    refs = repository.git("for-each-ref", "--format=%(refname)", f"refs/remotes/{remote}/").split("\n")
    return current if f"refs/remotes/{remote}/{current}" in refs else ""


def unpushed_commits(repository: Repository, remote: str) -> int:
    return int(repository.git("rev-list", "--count", repository.head, "--not", f"--remotes={remote}"))


def open_draft(repository: Repository, remote: str, base: str, idea: Shown, attempt: Attempt) -> str:
    """Returns the pull request's address."""
    branch = str(attempt["branch"])
    summary = repository.git("diff-tree", "-r", "--stat=100,70,50", attempt["base"], str(attempt["commit"]))
    body = texts.pull_request(idea, attempt, summary)
    _run(repository, "git", "push", "--no-follow-tags", "--", remote, f"refs/heads/{branch}:refs/heads/{branch}")
    options = ["--draft", "--head", branch, "--title", attempt["subject"], "--body", body]
    if base:
        options += ["--base", base]
    return _run(repository, "gh", "pr", "create", *options).strip().rpartition("\n")[2]


def _run(repository: Repository, *command: str) -> str:
    """As the user, with their credentials and their own pre-push hook."""
    name = " ".join(command[:2])
    try:
        done = subprocess.run(
            command,
            cwd=repository.top,
            env=environment.for_git() | {"GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GraftworkError(f"{name} did not finish in {SECONDS} seconds") from None
    if done.returncode:
        raise GraftworkError(f"{name} failed: {secrets.mask(' '.join(done.stderr.split()))[-500:]}")
    return done.stdout
