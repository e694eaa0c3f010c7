"""Times are stored as UTC text, `2027-01-02T13:00:00Z`, so that they sort and compare alike in both stores."""

import re
from datetime import UTC, datetime

from graftwork.errors import UsageError

UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def stamp(moment: datetime | float) -> str:
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, UTC)
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def now() -> str:
    return stamp(datetime.now(UTC))


def duration(text: str) -> float:
    """Seconds in `90s`, `15m`, `1h`, `7d` or `2w`."""
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not match or not float(match[1]):
        raise UsageError(f"{text!r} is not a length of time; write it like 15m, 1h, 7d or 2w")
    return float(match[1]) * UNITS[match[2]]
