"""A search of X, as the user states it."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from graftwork.errors import UsageError

MOST_HANDLES = 20


@dataclass(frozen=True)
class Query:
    text: str
    limit: int
    allowed: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    from_date: date | None = None
    to_date: date | None = None
    """Both days are included, as UTC days."""

    def __post_init__(self) -> None:
        """xAI's client checks none of this, and would charge for the call."""
        object.__setattr__(self, "text", self.text.strip())
        object.__setattr__(self, "allowed", _bare(self.allowed))
        object.__setattr__(self, "excluded", _bare(self.excluded))
        handles = self.allowed + self.excluded
        if not self.text:
            raise UsageError("a search of X needs words to look for")
        if self.allowed and self.excluded:
            raise UsageError("give allowed_x_handles or excluded_x_handles, not both")
        if len(handles) > MOST_HANDLES:
            raise UsageError(f"a search takes at most {MOST_HANDLES} handles")
        if wrong := [handle for handle in handles if not re.fullmatch(r"[a-z0-9_]{1,15}", handle)]:
            raise UsageError(f"{wrong[0]!r} is not a handle on X")
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise UsageError("from_date is after to_date")

    @property
    def start(self) -> datetime | None:
        return datetime.combine(self.from_date, time(), UTC) if self.from_date else None

    @property
    def end(self) -> datetime | None:
        """None where the last day is not over yet, since X refuses an end in the future."""
        if not self.to_date or self.to_date >= datetime.now(UTC).date():
            return None
        return datetime.combine(self.to_date + timedelta(1), time(), UTC)

    def admits(self, author: str) -> bool:
        return author not in self.excluded and (not self.allowed or author in self.allowed)


def _bare(handles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(handle.strip().removeprefix("@").lower() for handle in handles)
