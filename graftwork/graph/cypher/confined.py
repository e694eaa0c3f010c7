"""The program that a sandbox runs. It serves calls from standard input until that is closed."""

import faulthandler
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any

from graftwork.errors import GraftworkError, reason
from graftwork.graph import cypher

GRACE_SECONDS = 1
"""An engine that minds its own time limit stops first, and the process is spared."""


def serve(answerer: Any) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is no reply
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        replies.write(_reply(answerer, *pickle.load(sys.stdin.buffer)))
        replies.flush()


def _reply(answerer: Any, method: str, arguments: tuple[Any, ...], seconds: float | None) -> bytes:
    try:
        with nullcontext() if seconds is None else _time_limit(seconds), _memory_limit(seconds is not None):
            reply = pickle.dumps(getattr(answerer, method)(*arguments))
    except GraftworkError as error:
        return pickle.dumps(error)
    except MemoryError:
        os._exit(1)  # the answerer may be in any state
    except BaseException as error:  # a panic in kglite is no Exception
        return pickle.dumps(GraftworkError(f"the query failed: {reason(error)}"))
    if len(reply) > cypher.LARGEST_ANSWER:
        return pickle.dumps(cypher.answer_too_large())
    return reply


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """This watchdog needs neither Python's lock nor a parent that is still alive."""
    faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


@contextmanager
def _memory_limit(applies: bool) -> Iterator[None]:
    """On top of what the graph takes. Only Linux enforces one."""
    if sys.platform != "linux" or not applies:
        yield
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    before, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with open("/proc/self/statm") as sizes:
        _, resident, _, _, _, reserved, _ = (int(pages) * resource.getpagesize() for pages in sizes.read().split())
    # The limit counts what an allocator has reserved, and that may be far more than it uses.
    limit = max(resident + cypher.MOST_MEMORY, reserved + cypher.MOST_MEMORY // 4)
    if before != resource.RLIM_INFINITY:
        limit = min(limit, before)
    resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (before, hard))


if __name__ == "__main__":
    serve(import_module(sys.argv[1]).Answerer())
