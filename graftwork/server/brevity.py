"""Cuts an answer down to fit a context window. What is left has the shape that the tool declares."""

import re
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
    need = int(whole / BYTES_PER_TOKEN) + 1
    note = f"Cut to about {tokens} tokens. Ask for less, or pass answer_tokens={need} for all of it."
    characters, entries = max(room, SHORTEST_TEXT), room
    while True:
        cut: dict[str, Any] = _cut(answer, characters, entries) | {"shortened": note}
        if len(orjson.dumps(cut)) <= room or entries == 1:
            return cut
        if characters > SHORTEST_TEXT:
            characters = max(SHORTEST_TEXT, characters * 3 // 4)
        else:
            entries = max(1, min(entries, _longest(answer)) * 7 // 8)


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


def _longest(value: Any) -> int:
    if isinstance(value, dict):
        return max(map(_longest, value.values()), default=0)
    return max([len(value), *map(_longest, value)]) if isinstance(value, list) else 0
