"""Asks git about a repository without letting the repository's own config start anything."""

import os
from pathlib import Path

QUIET = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
MOST_SECONDS = 60


def git(folder: Path, *arguments: str) -> bytes:
    """Raises OSError if git is missing, refuses or takes too long.

    Only for plumbing commands, which run no hook, pager or signature checker. The file system monitor is turned off,
    and with no protocol allowed a partial clone cannot start a fetch.
    """
    import subprocess

    try:
        done = subprocess.run(
            ["git", "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | QUIET,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OSError(0, f"git took over {MOST_SECONDS} s") from None
    if done.returncode:
        raise OSError(0, done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout
