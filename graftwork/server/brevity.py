"""Cuts an answer down to fit a context window. What is left has the shape that the tool declares."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

BYTES_PER_TOKEN = 3.5
SHORTEST_TEXT = 280
"""Texts are cut down to this before any list loses an entry."""
PROSE = re.compile(r"\s|[^\x00-\x7f]|.{2000}")
"""An id or address is of no use once cut."""


def fit(answer: dict[str, Any], tokens: int) -> dict[str, Any]:
    """Long texts lose their ends first, and then long lists. The answer says so under `shortened`."""
    whole = len(orjson.dumps(answer))
    room = int(tokens * BYTES_PER_TOKEN)
    if whole <= room:
        return answer
    lists = sorted(_lists(answer, "result"), reverse=True)
    characters, entries = max(room, SHORTEST_TEXT), min(room, lists[0][0] if lists else 1) or 1
    while True:
        losers = dict.fromkeys(name for length, name in lists if length > entries)
        note = (
            f"Texts that end in … were cut{f', and these lists to {entries}: ' if losers else ''}{', '.join(losers)}."
        )
        advice = f"Ask for less, or pass answer_tokens, up to {int(whole / BYTES_PER_TOKEN) + 1} for all of it."
        cut: dict[str, Any] = _cut(answer, characters, entries) | {"shortened": f"{note} {advice}"}
        if len(orjson.dumps(cut)) <= room or (characters, entries) == (SHORTEST_TEXT, 1):
            return cut
        if characters > SHORTEST_TEXT:
            characters = max(SHORTEST_TEXT, characters * 3 // 4)
        else:
            entries = entries * 7 // 8


def _cut(value: Any, characters: int, entries: int) -> Any:
    if isinstance(value, str):
        return value[:characters] + "…" if len(value) > characters and PROSE.search(value) else value
    if isinstance(value, list):
        return [_cut(entry, characters, entries) for entry in value[:entries]]
    if not isinstance(value, dict):
        return value
    cut = {key: _cut(entry, characters, entries) for key, entry in value.items()}
    if "truncated" in cut and any(isinstance(entry, list) and len(entry) > entries for entry in value.values()):
        cut["truncated"] = True
    return cut


def _lists(value: Any, name: str) -> Iterator[tuple[int, str]]:
    """The length and key of every list inside."""
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _lists(entry, key)
    elif isinstance(value, list):
        yield len(value), name
        for entry in value:
            yield from _lists(entry, name)
