"""One attempt, from the accepted idea to the branch and its record."""

import os
from collections.abc import Callable
from pathlib import Path

from graftwork.code import secrets
from graftwork.core import clock, leases, project
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, UsageError, reason
from graftwork.evolution import views
from graftwork.evolution.attempts import agents, environment, options, publishing, records, texts, worktree
from graftwork.evolution.attempts.backlog import is_users_own_choice
from graftwork.evolution.attempts.log import Log
from graftwork.evolution.attempts.repository import Repository
from graftwork.evolution.attempts.shapes import SUCCEEDED, Attempt
from graftwork.evolution.attempts.trial import COMMITTED, Outcome, Trial
from graftwork.evolution.shapes import Shown
from graftwork.text.plurals import counted

MOST_FILES = 1000


def implement(engine: Engine, id: str, agent_command: str, test_command: str, timeout: str, pr: bool) -> Attempt:
    idea = _accepted(engine, id)
    repository = Repository.around(_project_folder(engine))
    chosen = options.for_call(engine, repository.root, agent_command, test_command, timeout)
    agent = agents.named(chosen.agent)
    clock.duration(chosen.timeout)
    if pr:
        publishing.check(repository, chosen.remote)
    pr_base = publishing.base_branch(repository, chosen.remote)  # now, since the user may switch branches meanwhile

    store = engine.store
    number = len(idea["attempts"]) + 1
    attempt = _new(idea, repository)
    log = Log(engine.narrate, environment.secret_values(engine.settings))
    branch = repository.unused_branch(texts.branch_stem(idea), number)

    def work() -> None:
        log.stage(f"Attempt {number} at {idea['id']}, from {repository.head[:12]}")
        with worktree.opened(repository, branch) as tree:
            trial = Trial(engine.settings, chosen, agent, tree, log)
            outcome = trial.carry_out(idea)
            attempt["tries"] = trial.tries
            attempt["tests"] = trial.tests(outcome)
            _conclude(attempt, idea, outcome, tree, log)
        if pr:
            _publish(attempt, idea, repository, chosen.remote, pr_base)

    with leases.exclusive(store, attempt["id"]):
        _recorded(work, attempt, log, lambda: records.write(store, attempt, number))
    return attempt


def _accepted(engine: Engine, id: str) -> Shown:
    idea = views.show(engine, id)
    if idea["status"] != "accepted":
        status = (idea["status"] or "unreviewed").replace("_", " ")
        raise UsageError(
            f"only an accepted idea goes to an agent, and {idea['id']} is {status}; "
            f"read it, then run `graftwork accept {idea['id']}`"
        )
    if not engine.is_direct and not is_users_own_choice(engine.store, idea["id"]):
        raise UsageError(f"an agent or a token accepted {idea['id']}; confirm it with `graftwork accept {idea['id']}`")
    return idea


def _project_folder(engine: Engine) -> Path:
    root = project.load(engine).root
    if not root:
        raise UsageError("this store has no project to change; run `graftwork init` in its folder")
    return Path(root)


def _new(idea: Shown, repository: Repository) -> Attempt:
    notes = []
    if repository.has_uncommitted_changes():
        notes.append("Your uncommitted changes are not part of it: it starts from HEAD.")
    return Attempt(
        id=f"attempt:{os.urandom(6).hex()}",
        idea=idea["id"],
        item=idea["item"],
        status="running",
        failed=False,
        reason="It is under way.",
        branch=None,
        commit=None,
        base=repository.head,
        subject=texts.subject(idea),
        files=[],
        tests=None,
        tries=0,
        pr=None,
        notes=notes,
        started_at=clock.now(),
        log="",
    )


def _recorded(work: Callable[[], None], attempt: Attempt, log: Log, write: Callable[[], None]) -> None:
    """Record the attempt before it starts, and again however it ends."""
    write()
    try:
        work()
    except BaseException as error:
        attempt["failed"] = True
        if attempt["status"] == "running":
            attempt["status"] = "interrupted"
            attempt["reason"] = f"It stopped: {reason(error)}." if isinstance(error, Exception) else "You stopped it."
        raise
    finally:
        attempt["log"] = log.text()
        write()


def _conclude(attempt: Attempt, idea: Shown, outcome: Outcome, tree: worktree.Worktree, log: Log) -> None:
    changes = tree.changes(outcome.tree) if outcome.tree else []
    if outcome.status in COMMITTED:
        attempt["commit"] = tree.keep(outcome.tree, texts.commit_message(idea))
        attempt["branch"] = tree.branch
    elif outcome.status == "agent_failed" and changes:
        log.stage("Its unfinished work, which is not kept")
        log.add(_printable(tree.diff(outcome.tree)))
    attempt["files"] = [_printable(change.path) for change in changes[:MOST_FILES]]
    attempt["status"] = outcome.status
    attempt["reason"] = secrets.mask(log.masked(_printable(outcome.reason)))
    attempt["failed"] = outcome.status not in SUCCEEDED


def _publish(attempt: Attempt, idea: Shown, repository: Repository, remote: str, base: str) -> None:
    if attempt["failed"]:
        attempt["notes"].append("Nothing was pushed, and no pull request was opened.")
        return
    unpushed = publishing.unpushed_commits(repository, remote)
    try:
        attempt["pr"] = publishing.open_draft(repository, remote, base, idea, attempt)
    except GraftworkError as error:
        attempt["failed"] = True
        attempt["notes"].append(f"The branch is kept, but no pull request was opened: {error}")
        return
    if unpushed:
        attempt["notes"].append(f"The branch also carries {counted(unpushed, 'commit')} of yours that {remote} lacked.")


def _printable(text: str) -> str:
    """Git's output may hold bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()
