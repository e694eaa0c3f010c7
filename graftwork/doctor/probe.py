"""One thing to try, and what came of it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from graftwork.errors import GraftworkError, StoreError, reason

STORE_FIX = "start the server or correct --store; for a folder, check its permissions and free space"


class Probe(NamedTuple):
    subject: str
    attempt: Callable[[], str]
    """Says what it found in order, or raises."""
    fix: str
    """For a failure whose message names none after a semicolon."""


class Caution(GraftworkError):
    """It works, but deserves a look."""


class Finding(TypedDict):
    check: str
    subject: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str


def finding(check: str, probe: Probe) -> Finding:
    try:
        return Finding(check=check, subject=probe.subject, status="ok", detail=probe.attempt(), fix="")
    except Exception as error:  # whatever is broken, the other checks still run
        detail = reason(error)
        fix = ""
        if isinstance(error, GraftworkError):
            detail, _, fix = detail.partition("; ")
        fix = fix or (STORE_FIX if isinstance(error, StoreError) else probe.fix)
        status: Literal["warn", "fail"] = "warn" if isinstance(error, Caution) else "fail"
        return Finding(check=check, subject=probe.subject, status=status, detail=detail, fix=fix)
