"""Results go to standard output, as text or JSON; everything else goes to standard error."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import orjson

from graftwork.errors import GraftworkError, error_body

if TYPE_CHECKING:
    from rich.progress import Progress

    from graftwork.core.report import Report

T = TypeVar("T")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Without the characters by which ingested text could command a terminal."""
    return CONTROL.sub("", text)


class Terminal:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._bar: Progress | None = None

    def show(self, result: T, lines: Callable[[T], Iterable[str]]) -> None:
        self.stop_progress()
        if self.as_json:
            self.print_json(result)
        else:
            for line in lines(result):
                print(plain(line))

    def print_json(self, value: Any) -> None:
        sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
        sys.stdout.buffer.flush()

    def say(self, message: str) -> None:
        print(plain(message), file=sys.stderr)

    def fail(self, error: GraftworkError) -> None:
        self.say(f"graftwork: {error}")
        if self.as_json:
            self.print_json(error_body(error))

    def report(self, report: "Report") -> int:
        """Show an ingest's account, and give its exit status."""
        self.stop_progress()
        for line in [*report["notes"], *(f"failed: {e['item']}: {e['reason']}" for e in report["errors"])]:
            self.say(line)
        self.show(report, _report_lines)
        return 1 if report["failed"] else 0

    def progress(self, stage: str, done: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeElapsedColumn

            columns = BarColumn(), "{task.completed:,} {task.description}", TimeElapsedColumn()
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(stage, total=None)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=done)

    def stop_progress(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _report_lines(report: "Report") -> Iterable[str]:
    yield "{added} added, {updated} updated, {unchanged} unchanged, {skipped} skipped, {failed} failed".format(**report)
    for why, times in report["skipped_because"].items():
        yield f"  skipped {times}: {why}"
    if report["judge_calls"]:
        yield f"The judge would make {report['judge_calls']} calls, for about ${report['judge_usd']:.4f}."
