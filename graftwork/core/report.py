"""The account of an ingest: every item is in exactly one count."""

import re
from collections.abc import Iterable

from typing_extensions import TypedDict

from graftwork.core.items import Outcome, Status, clean
from graftwork.graph import tables
from graftwork.graph.store import Store

MOST_ERRORS = 200
SCORED_LOW = "it scored too low; it is kept, and can be restored"
FORGOTTEN = "it was forgotten"
STATUSES: tuple[Status, ...] = "added", "updated", "unchanged", "skipped", "failed"
CREDENTIALS = re.compile(r"(?i)(https?://|://(?=[^/?#\s@]*:))[^/?#\s]*@")
"""On the web a user's name alone may be a token; elsewhere, as in `ssh://git@`, only a password is a secret."""


class Failure(TypedDict):
    item: str
    reason: str


class Report(TypedDict):
    added: int
    updated: int
    unchanged: int
    skipped: int
    failed: int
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
        errors=[],
        skipped_because={},
        notes=[],
        judge_calls=0,
        judge_usd=0,
    )


def count(report: Report, outcomes: Iterable[Outcome]) -> Report:
    """An outcome that counts zero times is a note to the user."""
    for status, item, reason, times, _ in outcomes:
        report[status] += times
        if not times:
            report["notes"].append(shown(f"{item}: {reason}"))
        elif status == "skipped":
            why = shown(reason)
            report["skipped_because"][why] = report["skipped_because"].get(why, 0) + times
        elif status == "failed" and len(report["errors"]) < MOST_ERRORS:
            report["errors"].append(Failure(item=shown(item), reason=shown(reason)))
    return report


def shown(text: str) -> str:
    """Fit for a report: without a URL's credentials, or the bytes of a file's name that are not text."""
    return CREDENTIALS.sub(r"\1", clean(text))


def total(report: Report) -> int:
    return sum(report[status] for status in STATUSES)


def record_totals(store: Store, report: Report) -> None:
    """Add to the store's running counts, which the server's metrics show."""
    store.atomically(
        lambda: [tables.ITEM_COUNTS.increment(store, f"items:{s}", report[s]) for s in STATUSES if report[s]]
    )
