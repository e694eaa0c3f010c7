"""Bounds for an annotation, for the modules that every command loads.

`annotated_types` does the same, but takes a tenth of such a command's time to import.
"""

from collections.abc import Iterator


class Bounds:
    """pydantic reads it as it reads the group `annotated_types.Interval`."""

    __is_annotated_types_grouped_metadata__ = True

    def __init__(self, *, ge: float | None = None, le: float | None = None, min_length: int | None = None) -> None:
        self.ge = ge
        self.le = le
        self.min_length = min_length

    def __iter__(self) -> Iterator[object]:
        from annotated_types import Interval, MinLen

        yield from Interval(ge=self.ge, le=self.le)
        if self.min_length is not None:
            yield MinLen(self.min_length)
