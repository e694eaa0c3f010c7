"""Parses and links files on every core, while this process writes.

The children are new interpreters that talk over pipes. A fork would be unsafe beside a server's threads, and the
standard library's process pools refuse to start inside a Celery worker.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import graftwork
from graftwork.code.messages import LINK, PARSE, RESULT, Job, Parsed, Relinked, Stored, Unlinked, restore

T = TypeVar("T")
R = TypeVar("R")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_CHILDREN = 6
"""About as many as one writer can keep up with."""
CHUNKS_AHEAD = 16
CHUNK_BYTES = 200_000
FILE_BYTES = 1000
"""What a file costs beside its text, in bytes of text."""
SAFE_BYTES = 150_000
"""Broken text can take a parser quadratic time. A larger file goes to a child, which can be stopped."""
LEAST_CHUNKS = 4
LEAST_LINKED_FILES = 200
"""Less work than this is not worth the start of an interpreter."""


class Children:
    """They start when there is enough to do, and serve one sync. Each is tended by a thread of its own."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._pool: ThreadPoolExecutor | None = None
        self._running: dict[int, subprocess.Popen[bytes]] = {}

    def parse(self, jobs: Sequence[Job]) -> Iterator[list[Parsed]]:
        chunks = list(_chunks(jobs))
        if len(chunks) >= LEAST_CHUNKS or any(job.size >= SAFE_BYTES for job in jobs):
            yield from self._in_order(self._parse_chunk, chunks)
        elif chunks:
            from graftwork.code import parsing

            for chunk in chunks:
                yield [parsing.parse(job) for job in chunk]

    def link(self, stored: Stored, pages: Iterable[list[Unlinked]], count: int) -> Iterator[list[Relinked]]:
        """`count` is the number of files on all the pages."""
        is_worthwhile = count >= (LEAST_LINKED_FILES // 4 if self._pool else LEAST_LINKED_FILES)
        if is_worthwhile and CORES > 1:
            yield from self._in_order(partial(self._link_page, stored), pages)
        elif count:
            from graftwork.code.linking.library import Library
            from graftwork.code.linking.patches import link_files

            library = Library(stored)
            for page in pages:
                yield link_files(library, page)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        for child in self._running.values():
            _stop(child)

    def _in_order(self, work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """Never far ahead of the caller."""
        self._pool = self._pool or ThreadPoolExecutor(min(CORES, MOST_CHILDREN), "code")
        running: deque[Future[R]] = deque()
        for task in tasks:
            running.append(self._pool.submit(work, task))
            if len(running) > CHUNKS_AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def _parse_chunk(self, jobs: list[Job]) -> list[Parsed]:
        """If the child dies, each file is tried alone."""
        parsed: list[Parsed] | None = self._run(PARSE, jobs, None)
        if parsed is not None:
            return parsed
        if len(jobs) == 1:
            return [Parsed(jobs[0].path, failed="the parser crashed on it, or took too long")]
        return [self._parse_chunk([job])[0] for job in jobs]

    def _link_page(self, stored: Stored, page: list[Unlinked]) -> list[Relinked]:
        linked: list[Relinked] | None = self._run(LINK, page, stored)
        if linked is not None:
            return linked
        if len(page) == 1:
            return [Relinked(page[0].path, failed="its calls could not be linked (the process ended)")]
        return [self._link_page(stored, [file])[0] for file in page]

    def _run(self, task: str, files: Sequence[Any], stored: Stored | None) -> Any:
        """Hand a task to this thread's child, and answer its questions until it is done. None if it dies."""
        thread = threading.get_ident()
        if thread not in self._running:
            self._running[thread] = self._start()
        message: Any = task, files
        while reply := _exchange(self._running[thread], message):
            word, content = reply
            if word == RESULT:
                restore(content)
                return content
            message = getattr(stored, word)(*content)
        _stop(self._running.pop(thread))
        return None

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            return self._start_with(pipe_bytes=1 << 20)
        except PermissionError:  # the system allows no pipe so large, and its usual one is only slower
            return self._start_with(pipe_bytes=-1)

    def _start_with(self, pipe_bytes: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "graftwork.code.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment(self._root),
            pipesize=pipe_bytes,
        )


def child_environment(root: str) -> dict[str, str]:
    """For `python -P`: Graftwork can be imported, and nothing of the project at `root` can."""
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]
    outside = [entry for entry in entries if not Path(entry).resolve().is_relative_to(root)]
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(graftwork.__file__).parent.parent), *outside])}


def _chunks(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    chunk = []
    size = 0
    for job in jobs:
        chunk.append(job)
        size += job.size + FILE_BYTES
        if size >= CHUNK_BYTES:
            yield chunk
            chunk = []
            size = 0
    if chunk:
        yield chunk


def _exchange(child: subprocess.Popen[bytes], message: Any) -> tuple[str, Any] | None:
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        child.stdin.flush()
        reply: tuple[str, Any] = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return None
    return reply


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()
