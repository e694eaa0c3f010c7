"""The account of an ingest: every item is in exactly one count."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from graftwork.core.items import Outcome, Status, clean
from graftwork.graph import tables
from graftwork.graph.store import Store
from graftwork.text.credentials import without_credentials

MOST_ERRORS = 200
SCORED_LOW = "it scored too low; it is kept, and can be restored"
FORGOTTEN = "it was forgotten"
STATUSES: tuple[Status, ...] = "added", "updated", "unchanged", "skipped", "failed"


class Failure(TypedDict):
    item: str
    reason: str


class Report(TypedDict):
    added: int
    updated: int
    unchanged: int
    skipped: int
    failed: int
    partial: int
    """Of the items counted above: those whose page could not be read, so that only their feed's words are kept."""
    errors: list[Failure]
    """The first failures; `failed` counts them all."""
    skipped_because: dict[str, int]
    notes: list[str]
    judge_calls: int
    """In a dry run: the calls that the LLM judge would make."""
    judge_usd: float


def new_report() -> Report:
    return Report(
        added=0,
        updated=0,
        unchanged=0,
        skipped=0,
        failed=0,
        partial=0,
        errors=[],
        skipped_because={},
        notes=[],
        judge_calls=0,
        judge_usd=0,
    )


def count(report: Report, outcomes: Iterable[Outcome]) -> Report:
    for outcome in outcomes:
        report[outcome.status] += outcome.times
        if not outcome.times:
            _note(report, outcome)
        elif outcome.status == "skipped":
            why = printable(outcome.reason)
            report["skipped_because"][why] = report["skipped_because"].get(why, 0) + outcome.times
        elif outcome.status == "failed" and len(report["errors"]) < MOST_ERRORS:
            report["errors"].append(failure_of(outcome))
    return report


def failure_of(outcome: Outcome) -> Failure:
    return Failure(item=printable(outcome.item), reason=printable(outcome.reason))


def printable(text: str) -> str:
    """Fit for a report: without a URL's credentials, or the bytes of a file's name that are not text."""
    return without_credentials(clean(text))


def total(report: Report) -> int:
    return sum(report[status] for status in STATUSES)


def record_totals(store: Store, report: Report) -> None:
    """Add to the store's running counts, which the server's metrics show."""

    def write() -> None:
        for status in STATUSES:
            if report[status]:
                tables.ITEM_COUNTS.increment(store, f"items:{status}", report[status])

    store.atomically(write, keys=[tables.ITEM_COUNTS.at(f"items:{status}") for status in STATUSES])


def _note(report: Report, outcome: Outcome) -> None:
    if outcome.status == "failed":
        report["partial"] += 1
        if report["partial"] > MOST_ERRORS:
            return
    report["notes"].append(printable(f"{outcome.item}: {outcome.reason}"))
