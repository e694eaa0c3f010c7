import pytest

from graftwork.evolution.attempts import suite
from graftwork.evolution.attempts.log import Excerpt

RUNNERS = {
    "pytest": ("FAILED tests/test_a.py::{}[a - b] - assert 0.31 == 1", "1 failed, 4 passed in 0.31s"),
    "unittest": ("FAIL: {} (test_a.T.test_a)", ".F"),
    "go": ("--- FAIL: {} (0.31s)", "ok  \tm/b\t0.31s"),
    "cargo": ("test {} ... FAILED", "test good ... ok"),
    "node": ("not ok 2 - {}", "ok 1 - good"),
    "jest": ("  ● cart › {}", "Tests:       1 failed, 1 passed, 2 total"),
    "vitest": (" FAIL  a.test.js > cart > {}", "      Tests  1 failed | 1 passed (2)"),
    "mocha": ("    1) {}", "  1 passing (31ms)"),
}
OLD = "FAILED tests/test_a.py::test_old - assert False"
SOME_PASS = "1 failed, 4 passed in 0.31s"


def run(exit_status, *lines):
    result = suite.Run(exit_status)
    for line in lines:
        result.read(line)
    return result


@pytest.mark.parametrize("runner", RUNNERS)
def test_new_failures_are_told_from_old_ones_by_name(runner):
    failure, passing = RUNNERS[runner]
    before = run(1, failure.format("old"), passing)
    same = run(1, failure.format("old").replace("0.31", "0.57"), passing)
    assert suite.compare(before, same, "test").status == "ready"
    worse = suite.compare(before, run(1, failure.format("old"), failure.format("new"), passing), "test")
    assert worse.status == "tests_failed" and len(worse.new_failures) == 1 and "new" in worse.new_failures[0]


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (run(1, OLD), run(0), "ready"),
        (run(0), run(1), "tests_failed"),
        (run(1, OLD, SOME_PASS), run(None, OLD), "tests_failed"),
        (run(1, OLD, SOME_PASS), run(1, "ImportError while loading conftest"), "tests_failed"),
        (run(1, OLD, SOME_PASS), run(139, OLD, "..F"), "tests_failed"),
        (run(1, "error: a is wrong"), run(1, "error: a is wrong", "error: b is wrong"), "tests_failed"),
        (run(1, "error: line 3 is wrong"), run(1, "error: line 4 is wrong"), "untested"),
        (run(127, "sh: pytset: not found"), run(127, "sh: pytset: not found"), "untested"),
        (run(1, OLD), run(1, OLD), "untested"),
        (run(1, OLD), run(1, OLD, "!!!!! stopping after 1 failures !!!!!", SOME_PASS), "untested"),
        (run(None, OLD), run(None, OLD, SOME_PASS), "untested"),
    ],
)
def test_ready_needs_evidence_that_the_tests_reached_the_change(before, after, status):
    assert suite.compare(before, after, "test").status == status


def test_the_rest_of_a_failing_chain_never_ran():
    assert suite.compare(run(1, OLD, SOME_PASS), run(1, OLD, SOME_PASS), "pytest a && pytest b").status == "untested"


def test_a_long_log_keeps_its_start_and_its_end():
    excerpt = Excerpt(4000)
    for number in range(100_000):
        excerpt.add(f"line {number}")
    text = excerpt.text()
    assert text.startswith("line 0\n") and text.endswith("line 99999") and "lines left out" in text
    assert len(text) < 4100
