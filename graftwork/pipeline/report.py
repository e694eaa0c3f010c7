"""The account of an ingest: every item is in exactly one count."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from graftwork.pipeline.items import Outcome

MOST_ERRORS = 200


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


def new_report() -> Report:
    return Report(added=0, updated=0, unchanged=0, skipped=0, failed=0, errors=[], skipped_because={}, notes=[])


def count(report: Report, outcomes: Iterable[Outcome]) -> Report:
    """An outcome that counts zero times is a note to the user."""
    for status, item, reason, times, _ in outcomes:
        report[status] += times
        if not times:
            report["notes"].append(f"{item}: {reason}")
        elif status == "skipped":
            report["skipped_because"][reason] = report["skipped_because"].get(reason, 0) + times
        elif status == "failed" and len(report["errors"]) < MOST_ERRORS:
            report["errors"].append(Failure(item=item, reason=reason))
    return report


def total(report: Report) -> int:
    return report["added"] + report["updated"] + report["unchanged"] + report["skipped"] + report["failed"]
