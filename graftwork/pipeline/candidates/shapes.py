"""The states of a candidate, and the decisions that are recorded on it."""

from typing import Literal

from typing_extensions import TypedDict

Status = Literal["pending", "analyzed", "merged", "set_aside", "accepted", "dismissed", "implemented"]
Choice = Literal["accept", "dismiss", "implemented"]


class Decision(TypedDict):
    decision: Choice
    reason: str
    at: str


class Entry(TypedDict):
    """A line of an item's record. An `undo` takes back the last decision that still stands."""

    decision: Choice | Literal["undo"]
    reason: str
    at: str
