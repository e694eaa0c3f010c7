"""Runs the agent or the tests: streamed, within a time limit, and with nothing left running afterwards."""

import os
import re
import selectors
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from graftwork.evolution.attempts import tether

LONGEST_LINE = 1 << 20
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def run(
    command: str,
    folder: Path,
    variables: Mapping[str, str],
    seconds: float,
    on_line: Callable[[str], None],
    stdin: str = "",
) -> int | None:
    """The command's exit status, or None if its time ran out."""
    lifeline, our_end = os.pipe()
    with open(lifeline, "rb"), open(our_end, "wb") as held, tempfile.TemporaryFile() as given:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        with subprocess.Popen(
            [sys.executable, "-I", "-S", tether.__file__, str(lifeline), command],
            cwd=folder,
            env={**variables, "PWD": str(folder)},
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lifeline],
            start_new_session=True,
        ) as process:
            try:
                for line in _lines(process, time.monotonic() + seconds):
                    on_line(COLOUR.sub("", line.decode(errors="replace")).rstrip())
                return process.wait()
            except TimeoutError:
                return None
            finally:
                held.close()
                process.wait()


def _lines(process: subprocess.Popen[bytes], deadline: float) -> Iterator[bytes]:
    """Its output, until it ends. Raises TimeoutError at the deadline."""
    assert process.stdout
    unfinished = b""
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            has_ended = process.poll() is not None
            is_readable = bool(selector.select(0.2))
            if not is_readable and not has_ended:
                continue
            chunk = os.read(process.stdout.fileno(), 1 << 16) if is_readable else b""
            *whole, unfinished = (unfinished + chunk).split(b"\n")
            yield from whole
            if unfinished and (not chunk or len(unfinished) > LONGEST_LINE):
                yield unfinished
                unfinished = b""
            if not chunk:
                return
    raise TimeoutError
