"""How a step's arguments take in the task and earlier results: `${task}`, `${search.posts.0.url}`.

Only a plan's own text is searched for references. What they bring in is data, and is never searched again.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from graftwork.errors import GraftworkError
from graftwork.text.json_strings import map_strings, strings_in

TASK = "task"
ITEM = "item"
REFERENCE = re.compile(r"\$(\$?)\{([\w-]+(?:\.(?:[\w-]+|\*))*)\}")


def roots(template: Any) -> set[str]:
    """The first word of each reference."""
    found = set()
    for text in strings_in(template):
        for escaped, path in REFERENCE.findall(text):
            if not escaped:
                found.add(path.partition(".")[0])
    return found


def filled(template: Any, values: Mapping[str, Any]) -> Any:
    """A text that is one reference becomes that value, of whatever type. `$${a}` is the text `${a}`."""

    def value_of(match: re.Match[str]) -> Any:
        try:
            return match[0][1:] if match[1] else _follow(values, match[2].split("."))
        except (LookupError, TypeError, ValueError) as error:
            raise GraftworkError(f"there is nothing at {match[0]}") from error

    def fill(text: str) -> Any:
        if whole := REFERENCE.fullmatch(text):
            return value_of(whole)
        return REFERENCE.sub(lambda match: as_text(value_of(match)), text)

    return map_strings(template, fill)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _follow(value: Any, path: Sequence[str]) -> Any:
    if not path:
        return value
    if not isinstance(value, list):
        return _follow(value[path[0]], path[1:])
    return [_follow(each, path[1:]) for each in value] if path[0] == "*" else _follow(value[int(path[0])], path[1:])
