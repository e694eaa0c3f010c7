"""Dates as people and programs write them. One that could mean two days is not guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from graftwork.core import clock

ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def stamp_of(written: object) -> str | None:
    """The time as it is stored, or None where it cannot be told."""
    text = str(written or "").strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
            return clock.stamp(datetime.fromtimestamp(int(text[:10]), UTC))
        if re.fullmatch(r"[12]\d{3}(-\d\d)?", text):
            text = f"{text}-01-01"[:10]
        with suppress(ValueError):
            return clock.stamp(datetime.fromisoformat(text))
        if 6 <= len(text) <= 60 and re.search(r"(?<!\d)[12]\d{3}(?!\d)", text):
            return _spelled(text)
    return None


def _spelled(text: str) -> str | None:
    from dateutil.parser import parse

    # The year comes first only in year-month-day order, and dots are used only in day-month-year order.
    orders = [False] if re.match(r"\d{4}", text) else [True] if re.match(r"\d\d?\.", text) else [False, True]
    readings = {
        parse(text, default=datetime(year, 1, 1), dayfirst=order, tzinfos=_zone)
        for order in orders
        for year in (2000, 2004)
    }
    return clock.stamp(readings.pop()) if len(readings) == 1 else None


def _zone(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else 3600 * ZONES.get(name or "", 0)
