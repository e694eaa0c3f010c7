"""Cuts a tool's result down to fit a context window. What is left has the shape that the tool declares."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

SHORT_TEXT = 280
SHORTEST_TEXT = 60
FEW = 5
"""A list keeps this many entries while each of them can still be made briefer."""
PROSE = re.compile(r"\s|[^\x00-\x7f]|.{2000}")
"""An id or address is of no use once cut."""
DETAILS = {"markdown", "headline", "excerpt", "checks", "dependents", "tests", "found", "missing"}
"""The parts of a plan that a list of ideas can do without: its quote and its targets say what it is."""


class Limits(NamedTuple):
    characters: int
    entries: int
    inner_entries: int
    """For a list inside another."""
    details: bool = True


def fit(answer: dict[str, Any], room: int, advice: str) -> dict[str, Any]:
    """The answer within `room` bytes, or as brief as it can be. It says what it has lost under `shortened`."""
    if len(orjson.dumps(answer)) <= room:
        return answer
    for limits in _ever_tighter(room):
        lost: dict[str, None] = {}
        cut: dict[str, Any] = _cut(answer, "result", limits, lost)
        lists = f", and these lists: {', '.join(lost)}" if lost else ""
        cut["shortened"] = f"Texts that end in … were cut{lists}. {advice}"
        if len(orjson.dumps(cut)) <= room:
            break
    return cut


def _ever_tighter(room: int) -> Iterator[Limits]:
    many = room // 2
    yield from (Limits(characters, many, many) for characters in _falling(room, SHORT_TEXT))
    yield from (Limits(SHORT_TEXT, entries, entries) for entries in _falling(many, FEW))
    yield from (Limits(SHORT_TEXT, FEW, inner, False) for inner in _falling(FEW, 1))
    yield from (Limits(characters, FEW, 1, False) for characters in _falling(SHORT_TEXT, SHORTEST_TEXT))
    yield from (Limits(SHORTEST_TEXT, entries, 1, False) for entries in _falling(FEW, 1))


def _falling(start: int, end: int) -> Iterator[int]:
    while start > end:
        yield start
        start = start * 5 // 6
    yield end


def _cut(value: Any, key: str, limits: Limits, lost: dict[str, None], in_plan: bool = False) -> Any:
    """Adds the key of each list that loses entries to `lost`."""
    is_dropped = in_plan and key in DETAILS and not limits.details
    if isinstance(value, str):
        length = 0 if is_dropped else limits.characters
        return value[:length] + "…" if len(value) > length and PROSE.search(value) else value
    if isinstance(value, list):
        entries = 0 if is_dropped else limits.entries
        if len(value) > entries:
            lost[key] = None
        inner = limits._replace(entries=limits.inner_entries)
        return [_cut(entry, key, inner, lost, in_plan) for entry in value[:entries]]
    if isinstance(value, dict):
        return _cut_fields(value, limits, lost, in_plan or key == "plan")
    return value


def _cut_fields(fields: dict[str, Any], limits: Limits, lost: dict[str, None], in_plan: bool) -> dict[str, Any]:
    cut = {name: _cut(part, name, limits, lost, in_plan) for name, part in fields.items()}
    lost_entries = any(isinstance(part, list) and len(part) < len(fields[name]) for name, part in cut.items())
    if lost_entries and "truncated" in cut:
        cut["truncated"] = True
    return cut
