"""Parses files on every core.

The children are new interpreters that talk over pipes. A fork would be unsafe beside a server's threads, and the
standard library's process pools refuse to start inside a Celery worker.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import graftwork
from graftwork.code.parsing import Job, Parsed, parse

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_CHILDREN = 6
"""About as many as one writer can keep up with."""
CHUNK_BYTES = 200_000
FILE_BYTES = 1000
"""What a file costs beside its text, in bytes of text."""
SAFE_BYTES = 150_000
"""Broken text can take a parser quadratic time. A larger file goes to a child, which can be stopped."""
SECONDS, SECONDS_PER_MEGABYTE = 3, 5
"""The processor time that a child allows one file: over ten times what real code takes."""


def parse_all(jobs: Sequence[Job]) -> Iterator[list[Parsed]]:
    """In order, and never far ahead of the caller."""
    chunks = list(_chunks(jobs))
    if len(chunks) < 4 and all(job.size < SAFE_BYTES for job in jobs):  # not worth the start of an interpreter
        yield from ([parse(job) for job in chunk] for chunk in chunks)
        return
    children, count = _Children(jobs[0].root), min(CORES, MOST_CHILDREN, len(chunks) // 2 or 1)
    pool, running = ThreadPoolExecutor(count, "parse"), deque[Future[list[Parsed]]]()
    try:
        for chunk in chunks:
            running.append(pool.submit(children.parse, chunk))
            if len(running) > 16 + count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        children.close()


def child_environment(root: str) -> dict[str, str]:
    """For `python -P`: Graftwork can be imported, and nothing of the project at `root` can."""
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]
    outside = [entry for entry in entries if not Path(entry).resolve().is_relative_to(root)]
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(graftwork.__file__).parent.parent), *outside])}


def _chunks(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    chunk, size = [], 0
    for job in jobs:
        chunk.append(job)
        if (size := size + job.size + FILE_BYTES) >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


class _Children:
    """One child for each thread that asks."""

    def __init__(self, root: str) -> None:
        self._environment = child_environment(root)
        self._running: dict[int, subprocess.Popen[bytes]] = {}

    def parse(self, jobs: list[Job]) -> list[Parsed]:
        if (child := self._running.get(threading.get_ident())) is None:
            command = [sys.executable, "-P", "-m", __name__]
            child = self._running[threading.get_ident()] = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._environment,
                pipesize=1 << 20,
            )
        assert child.stdin and child.stdout
        try:
            pickle.dump(jobs, child.stdin)
            child.stdin.flush()
            parsed: list[Parsed] = pickle.load(child.stdout)
            return parsed
        except (OSError, EOFError, pickle.UnpicklingError):
            _stop(self._running.pop(threading.get_ident()))
        if len(jobs) == 1:
            return [Parsed(jobs[0].path, failed="the parser crashed on it, or took too long")]
        return [parsed for job in jobs for parsed in self.parse([job])]

    def close(self) -> None:
        for child in self._running.values():
            _stop(child)


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


def _parse_in_time(job: Job) -> Parsed:
    if hasattr(signal, "setitimer"):  # nothing handles its signal, so it ends this process
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS + SECONDS_PER_MEGABYTE * job.size / 1e6)
    return parse(job)


def _serve() -> None:
    """Ends when the parent does, since its pipe then closes."""
    gc.disable()
    with suppress(EOFError):
        while jobs := pickle.load(sys.stdin.buffer):
            sys.stdout.buffer.write(pickle.dumps([_parse_in_time(job) for job in jobs], pickle.HIGHEST_PROTOCOL))
            sys.stdout.buffer.flush()
            gc.collect(0)


if __name__ == "__main__":
    _serve()
