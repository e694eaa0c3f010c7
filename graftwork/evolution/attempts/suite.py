"""Reads a test run's output, and tells the failures that a change caused from those that were there before."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from graftwork.evolution.attempts.shapes import Status

FAILED_TEST = re.compile(
    "|".join(
        [
            r"(?:FAILED|ERROR) ([^\s(\[]+\.py(?:::[^\s\[]+(?:\[.*?\](?= - |$))?)?)",  # pytest
            r"(?:FAIL|ERROR): (\w+ \(.+)",  # unittest
            r"\s*--- FAIL: (\S+)",  # go test
            r"FAIL\s+(\S+ \[(?:build|setup) failed\])",
            r"test (.+?)(?: \(line \d+\))? \.\.\. FAILED",  # cargo test
            r"---- (.+?)(?: \(line \d+\))? stdout ----",
            r"\s*● (?!Console$)(.+)",  # Jest
            r"\s*FAIL\s+(\S+ [>\[].+)",  # Vitest
            r"\s*not ok \d+ (?:- )?(?!.*# TODO)(.+)",  # TAP, and node --test into a pipe
            r"\s*✖ (?!failing tests:)(.+?) \([\d.]+m?s\)$",  # node --test
            r"\s+\d+\) (.+)",  # Mocha and RSpec
            r"\[ERROR\] (\S+)(?: --)?\s+Time elapsed.*<<< (?:FAILURE|ERROR)",  # Maven
            r"(\S+ > .+) FAILED$",  # Gradle
        ]
    )
)
COMPLAINT = re.compile(r"(?i)\b(?:fail(?:ed|ures?|s)?|\w*error|\w*exception|panic(?:ked)?|fatal)\b")
VARYING = re.compile(r"0x[0-9a-f]+|/tmp/\S+|\d+")
"""Addresses, temporary paths, times and line numbers differ between two runs of one failure."""
SOME_PASSED = re.compile(
    r"\b[1-9]\d* pass(?:ed|ing)\b|^\s*ok\s|^\s*--- PASS|^\W+pass [1-9]|\.\.\. ok$|^(?=.*\.)[.FEsx]+(?:\s+\[ *\d+%\])?$"
)
STOPPED_EARLY = re.compile(
    r"!!! (?:Interrupted|stopping after)|\[(?:build|setup) failed\]|error: test failed, to rerun|Failed to import test"
    r"|Test suite failed to run"
)
MOST_FAILURES = 5000


@dataclass
class Run:
    exit_status: int | None = None
    """None if its time ran out."""
    failed_tests: set[str] = field(default_factory=set)
    complaints: set[str] = field(default_factory=set)
    """Lines that report trouble, for a runner whose format is not known."""
    some_passed: bool = False
    stopped_early: bool = False

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    def read(self, line: str) -> None:
        line = line[:500]
        self.some_passed |= bool(SOME_PASSED.search(line))
        self.stopped_early |= bool(STOPPED_EARLY.search(line))
        if failed := FAILED_TEST.match(line):
            self.failed_tests.add(failed[failed.lastindex or 0])
        elif COMPLAINT.search(line) and len(self.complaints) < MOST_FAILURES:
            self.complaints.add(VARYING.sub("N", line.strip()))


class Comparison(NamedTuple):
    status: Status
    reason: str
    new_failures: list[str]
    old_failures: list[str]


def compare(before: Run, after: Run, command: str) -> Comparison:
    if after.passed:
        return Comparison("ready", "The tests pass.", [], [])
    failed_before = set() if before.passed else before.failed_tests
    new = sorted(after.failed_tests - failed_before)
    old = sorted(after.failed_tests & failed_before)
    if worsening := _worsening(before, after):
        return Comparison("tests_failed", worsening, new, old)
    # After a failure, the rest of a chain of commands does not run.
    ran_to_the_end = after.exit_status is not None and not after.stopped_early and "&&" not in command
    if old and after.some_passed and ran_to_the_end:
        return Comparison("ready", "The only tests that fail also failed before the change.", new, old)
    return Comparison("untested", "The tests failed before too, and may not have reached the change.", new, old)


def _worsening(before: Run, after: Run) -> str:
    """How a run that failed is worse than the one before the change; empty if nothing shows that it is."""
    if after.exit_status is None and before.exit_status is not None:
        return "With the change, the tests ran out of time."
    if before.passed or after.failed_tests - before.failed_tests:
        return "Tests fail that did not fail before."
    if not after.failed_tests and (before.failed_tests or after.complaints - before.complaints):
        return "The tests fail in another way than before."
    if after.exit_status not in (None, before.exit_status):
        return "The tests end with another exit status than before."
    return ""
