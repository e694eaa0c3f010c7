"""Users' queries run in processes of their own, since an engine that runs out of memory takes its process with it."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from graftwork.errors import GraftworkError, StoreError
from graftwork.graph import cypher

MOST_AT_ONCE = 2
"""Further queries wait for their turn."""


class Sandbox:
    """One process, in which a module's class `Answerer` lives."""

    def __init__(self, module: str) -> None:
        self.version: Any = None
        """What the caller wants to remember of what it has loaded."""
        command = [sys.executable, "-P", "-m", "graftwork.graph.cypher.confined", module]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return self._ask((method, arguments, None))
        except EOFError as error:
            raise StoreError("the process that answers Cypher ended while it was loading the graph") from error

    def query(self, query: str, params: dict[str, Any], seconds: float, limit: int) -> list[dict[str, Any]]:
        """Answer within the limits on time and memory."""
        started = time.monotonic()
        try:
            rows: list[dict[str, Any]] = self._ask(("answer", (query, params, seconds, limit), seconds))
        except EOFError as error:
            is_late = time.monotonic() - started > seconds
            raise (cypher.too_slow(seconds) if is_late else cypher.too_large()) from error
        return rows

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)  # closes the pipes
        self._process.wait()

    def _ask(self, request: tuple[str, Any, float | None]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()
            reply = pickle.load(self._process.stdout)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError | pickle.UnpicklingError):
                raise EOFError from error
            raise
        if isinstance(reply, GraftworkError):
            raise reply
        return reply


class Sandboxes:
    """They are started when needed, and kept for the next query."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._idle: list[Sandbox] = []
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(MOST_AT_ONCE)

    @contextmanager
    def borrowed(self) -> Iterator[Sandbox]:
        with self._turns:
            sandbox = self._take()
            try:
                yield sandbox
            finally:
                with self._lock:
                    self._idle.append(sandbox)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> Sandbox:
        with self._lock:
            while self._idle:
                sandbox = self._idle.pop()
                if sandbox.is_running:
                    return sandbox
                sandbox.close()
        return Sandbox(self._module)
