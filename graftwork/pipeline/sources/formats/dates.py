"""Dates as people and programs write them. One that could mean two days, or names no day, is not guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import takewhile

from graftwork.core import clock

ZONES = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
PERIOD = re.compile(r"[12]\d{3}([-/]\d\d?)?|[A-Za-z]{3,9}\.?,? [12]\d{3}")
REWRITES = [
    (re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"), r"\1-\2-\3 "),
    (re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)"), ""),  # dateutil would turn this offset's sign round
    (re.compile(r" ?\([^()]*\)$"), ""),
    (re.compile(r"^[^\W\d]{1,10}\.?, (?=\d\d? [^\W\d])"), ""),  # a weekday, in any language
    (re.compile(r"^(\d\d? [A-Za-z]{3} )([0-6]\d \d\d?:)"), r"\g<1>20\2"),  # RFC 822's short years
    (re.compile(r"^(\d\d? [A-Za-z]{3} )([7-9]\d \d\d?:)"), r"\g<1>19\2"),
]
UNSET = ("0001-01-01", "1601-01-01", "1900-01-01", "1904-01-01", "1970-01-01", "1969-12-31")
"""What programs write where they have no date."""


def stamp_of(written: object) -> str | None:
    """The time as it is stored, or None where it cannot be told."""
    text = str(written or "").strip()
    if len(text) > 80 or PERIOD.fullmatch(text):
        return None
    return _stamp(text)


@lru_cache(4096)
def _stamp(text: str) -> str | None:
    try:
        moment = _moment(text)
        stamp = clock.stamp(moment) if moment else None
    except (ValueError, OverflowError, OSError):
        return None
    return None if stamp and stamp.startswith(UNSET) else stamp


def period_of(written: object) -> str:
    """The text itself, if it names only a year or a month."""
    text = str(written or "").strip()
    return text if PERIOD.fullmatch(text) else ""


def _moment(text: str) -> datetime | None:
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}|\d{16}", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text)
    return _spelled(text) if re.search(r"(?<!\d)[12]\d{3}(?!\d)", text) else None


def _spelled(text: str) -> datetime | None:
    """The one moment that the text means, whatever is assumed for the parts that it leaves out."""
    from dateutil.parser import parse

    readings = set()
    for day_first in _day_orders(text):
        for default in datetime(2000, 1, 1), datetime(2004, 3, 2):
            readings.add(parse(text, default=default, dayfirst=day_first, tzinfos=_zone))
    return readings.pop() if len(readings) == 1 else None


def _day_orders(text: str) -> list[bool]:
    """The year comes first only in year-month-day order, and dots are used only in day-month-year order."""
    if re.match(r"\d{4}", text):
        return [False]
    if re.match(r"\d\d?\.", text):
        return [True]
    return [False, True]


def _zone(name: str | None, offset: int | None) -> int:
    return offset if offset is not None else 3600 * ZONES.get(name or "", 0)


def date_from_parts(parts: Sequence[object]) -> str:
    """`2021-06-03`, `2021-06` or `2021`, from as many of the year, month and day as are given."""
    numbers = list(takewhile(re.compile(r"0?[1-9]\d{0,3}").fullmatch, (str(part).strip() for part in parts[:3])))
    return "-".join(number.zfill(2) for number in numbers) if numbers and len(numbers[0]) == 4 else ""
