"""The work inside the worktree: the tests, the agent, the guards, the tests again, and one more try."""

import shlex
from typing import NamedTuple

from graftwork.core import clock
from graftwork.core.settings import Settings
from graftwork.evolution.attempts import commands, environment, suite, texts
from graftwork.evolution.attempts.agents import Agent
from graftwork.evolution.attempts.guards import Guard
from graftwork.evolution.attempts.log import Log
from graftwork.evolution.attempts.options import Options
from graftwork.evolution.attempts.shapes import Status, Tests
from graftwork.evolution.attempts.worktree import Worktree
from graftwork.evolution.shapes import Shown

COMMITTED: tuple[Status, ...] = ("ready", "untested", "tests_failed")


class Outcome(NamedTuple):
    status: Status
    reason: str
    tree: str = ""
    """The snapshot of what the agent did, if one was taken."""
    comparison: suite.Comparison | None = None
    tests_passed: bool | None = None


class Trial:
    def __init__(self, settings: Settings, options: Options, agent: Agent, worktree: Worktree, log: Log) -> None:
        self._settings = settings
        self._options = options
        self._agent = agent
        self._worktree = worktree
        self._log = log
        self._seconds = clock.duration(options.timeout)
        self._python_path = worktree.python_path()
        self._test_command = options.test and worktree.adapted(options.test)
        self._before: suite.Run | None = None
        self.tries = 0

    def carry_out(self, idea: Shown) -> Outcome:
        if self._test_command:
            self._before = self._run_tests("Tests, before the change")
        guard = Guard(self._worktree, environment.secret_values(self._settings))
        brief = texts.brief(idea, self._test_command_for_agent())
        first = self._guarded_try(brief, guard)
        if first.status != "tests_failed" or not first.comparison:
            return first
        second = self._guarded_try(
            texts.second_brief(brief, first.comparison.new_failures, self._log.stage_text()), guard
        )
        return first if second.status == "agent_failed" else second

    def tests(self, outcome: Outcome) -> Tests | None:
        if self._before is None:
            return None
        tests = Tests(
            command=self._options.test,
            before="passed" if self._before.passed else "failed",
            after=None,
            new_failures=[],
            old_failures=[],
        )
        if outcome.comparison:
            tests["after"] = "passed" if outcome.tests_passed else "failed"
            tests["new_failures"] = outcome.comparison.new_failures[: texts.MOST_LISTED]
            tests["old_failures"] = outcome.comparison.old_failures[: texts.MOST_LISTED]
        return tests

    def _guarded_try(self, brief: str, guard: Guard) -> Outcome:
        try:
            outcome = self._try(brief, guard)
        finally:
            tampering = guard.restore_git()  # the tests ran the agent's code, and Ctrl-C may have cut either short
        return _refused(tampering, outcome.tree) if tampering else outcome

    def _try(self, brief: str, guard: Guard) -> Outcome:
        exit_status = self._run_agent(brief)
        if tampering := guard.restore_git():  # before git reads the worktree, and so obeys its config
            return _refused(tampering)
        tree = self._worktree.snapshot()
        if refusals := guard.refusals(tree):
            return _refused(refusals, tree)
        if exit_status is None:
            return Outcome("agent_failed", f"The agent was stopped at its time limit, {self._options.timeout}.", tree)
        if exit_status:
            return Outcome("agent_failed", f"The agent exited with status {exit_status}.", tree)
        if not self._worktree.changes(tree):
            return Outcome("no_change", "The agent changed nothing; the log may say why.", tree)
        if self._before is None:
            return Outcome("untested", "No test command was given.", tree)
        after = self._run_tests("Tests, after the change")
        comparison = suite.compare(self._before, after, self._test_command)
        return Outcome(comparison.status, comparison.reason, tree, comparison, after.passed)

    def _run_agent(self, brief: str) -> int | None:
        self.tries += 1
        self._log.stage("The agent" if self.tries == 1 else "The agent, on its second try")
        variables = environment.for_command(self._settings, self._options.pass_env, self._agent.own_keys)
        repository = self._worktree.repository
        variables = environment.without_push(variables, repository.remote_urls().values(), repository.push_urls())
        variables["TMPDIR"] = str(self._worktree.temporary)

        def on_line(line: str) -> None:
            if readable := self._agent.readable(line):
                self._log.add(readable)

        command = self._worktree.adapted(self._agent.command)
        return commands.run(command, self._worktree.folder, variables, self._seconds, on_line, brief)

    def _run_tests(self, title: str) -> suite.Run:
        self._log.stage(title)
        variables = environment.for_command(self._settings, self._options.pass_env)
        if self._python_path:
            variables["PYTHONPATH"] = self._python_path
        run = suite.Run()

        def on_line(line: str) -> None:
            run.read(self._log.masked(line))
            self._log.add(line)

        run.exit_status = commands.run(self._test_command, self._worktree.folder, variables, self._seconds, on_line)
        if run.exit_status is None:
            self._log.add(f"Stopped at the time limit, {self._options.timeout}.")
        self._worktree.undo_side_effects()
        return run

    def _test_command_for_agent(self) -> str:
        """The agent itself does not get this PYTHONPATH, since it may be written in Python."""
        if self._test_command and self._python_path:
            return f"export PYTHONPATH={shlex.quote(self._python_path)}; {self._test_command}"
        return self._test_command


def _refused(refusals: list[str], tree: str = "") -> Outcome:
    return Outcome("refused", f"Nothing was kept, since {'; '.join(refusals[: texts.MOST_LISTED])}.", tree)
