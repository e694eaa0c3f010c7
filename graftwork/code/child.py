"""A child process: it parses and links what its parent sends, and ends when the parent's pipe closes."""

import gc
import pickle
import signal
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from graftwork.code.messages import PARSE, RESULT, Job, Parsed, Relinked, Unlinked, flatten

if TYPE_CHECKING:
    from graftwork.code.linking.library import Library

SECONDS = 3
SECONDS_PER_MEGABYTE = 5
"""The processor time that one file is allowed: over ten times what real code takes."""
MOST_UNCOLLECTED = 500_000
"""Of objects. Few of them are in cycles, so a collection after each task would find little."""


class Parent:
    """Stands for the store, which only the parent opens."""

    def layout(self) -> Any:
        return _ask("layout")

    def facts(self, paths: Collection[str]) -> dict[str, str]:
        found: dict[str, str] = _ask("facts", paths)
        return found

    def functions(self, names: Collection[str]) -> list[tuple[str, str]]:
        found: list[tuple[str, str]] = _ask("functions", names)
        return found


def _serve() -> None:
    gc.disable()
    with suppress(EOFError):
        while True:
            task, files = pickle.load(sys.stdin.buffer)
            results = _parse(files) if task == PARSE else _link(files)
            flatten(results)
            _send(RESULT, results)
            del results
            if gc.get_count()[0] > MOST_UNCOLLECTED:
                gc.collect(0)


def _parse(jobs: Sequence[Job]) -> list[Parsed]:
    from graftwork.code.parsing import parse

    parsed = []
    for job in jobs:
        _allow(SECONDS + SECONDS_PER_MEGABYTE * job.size / 1e6)
        parsed.append(parse(job))
    _allow(0)
    return parsed


def _allow(seconds: float) -> None:
    """Nothing handles the timer's signal, so it ends this process. Zero stops the timer."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def _link(files: Sequence[Unlinked]) -> list[Relinked]:
    from graftwork.code.linking.patches import link_files

    return link_files(_library(), files)


@cache
def _library() -> "Library":
    from graftwork.code.linking.library import Library

    return Library(Parent())


def _ask(question: str, *arguments: Any) -> Any:
    _send(question, arguments)
    return pickle.load(sys.stdin.buffer)


def _send(word: str, content: Any) -> None:
    sys.stdout.buffer.write(pickle.dumps((word, content), pickle.HIGHEST_PROTOCOL))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
