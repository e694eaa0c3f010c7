"""Runs a shell command, and ends all that it started when it exits or when Graftwork lets go of a pipe.

This is a process of its own, so that it also does its work when Graftwork is killed. It is run by its path, as
`tether.py DESCRIPTOR COMMAND`, and imports nothing of the package.
"""

import ctypes
import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 3.0
PATIENCE_SECONDS = 10.0
"""A process that runs as another user cannot be ended, and is not waited for."""
POLL_SECONDS = 0.02


def main(lifeline: int, command: str) -> int:
    if sys.platform == "linux":  # a daemon that leaves its session then becomes our child, rather than init's
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(lifeline, False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ
    shell = os.posix_spawn("/bin/sh", ["sh", "-c", command], os.environ, setpgroup=0, setsigdef=ignored_by_python)
    try:
        return _wait(shell, lifeline)
    finally:
        _end_all(shell)


def _wait(shell: int, lifeline: int) -> int:
    closing = select.poll()
    closing.register(lifeline)
    while not closing.poll(POLL_SECONDS * 1000):
        ended = _reap()
        if shell in ended:
            code = os.waitstatus_to_exitcode(ended[shell])
            return code if code >= 0 else 128 - code
    return 128 + signal.SIGTERM


def _end_all(group: int) -> None:
    """Ask each process once, and kill those that are left after the grace."""
    started = time.monotonic()
    asked: set[int] = set()
    while (waited := time.monotonic() - started) < PATIENCE_SECONDS:
        _reap()
        left = {target for target in (-group, *_children()) if _send(target, 0)}
        if not left:
            return
        for target in left - asked:
            _send(target, signal.SIGTERM)
        asked |= left
        if waited > GRACE_SECONDS:
            for target in left:
                _send(target, signal.SIGKILL)
        time.sleep(POLL_SECONDS)


def _send(target: int, number: int) -> bool:
    """Signal a process or, with a negative id, a group. Returns whether it exists."""
    try:
        os.kill(target, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _reap() -> dict[int, int]:
    """The wait status of each child that has ended."""
    ended = {}
    with suppress(ChildProcessError):
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = child[1]
    return ended


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # it has ended meanwhile
            after_name = (stat / "stat").read_bytes().rpartition(b")")[2].split()
            if int(after_name[1]) == os.getpid():
                found.append(int(stat.name))
    return found


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2]))
