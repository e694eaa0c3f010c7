"""Holds each source's checkpoints until it is known whether all that came through that source has landed."""

from dataclasses import dataclass, field
from typing import Any

from graftwork.core.items import Checkpoint

CALLER = "caller"
"""The source of whatever no reader yielded."""
EVERY_SOURCE = "*"


@dataclass
class Checkpoints:
    """A cursor must not move past something that a second try could still read."""

    held: list[tuple[str, Checkpoint]] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)
    """The sources of which something failed that might work another time."""

    def due(self) -> list[Checkpoint]:
        if EVERY_SOURCE in self.incomplete:
            return []
        return [checkpoint for source, checkpoint in self.held if source not in self.incomplete]

    def add(self, other: "Checkpoints") -> None:
        self.held += other.held
        self.incomplete |= other.incomplete

    def to_json(self) -> dict[str, Any]:
        return {
            "held": [[source, *checkpoint] for source, checkpoint in self.held],
            "incomplete": sorted(self.incomplete),
        }

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Checkpoints":
        held = [(source, Checkpoint(*parts)) for source, *parts in row["held"]]
        return cls(held, set(row["incomplete"]))
