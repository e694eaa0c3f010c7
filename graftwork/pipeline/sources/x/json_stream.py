"""JSON values from a text of any size, read a piece at a time. A broken one is reported with its line."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

import orjson

LARGEST_VALUE = 16 << 20
"""Characters. A page of 500 posts with every expansion has about a quarter of that."""
PIECE = 1 << 20
TOO_LARGE = f"it is longer than {LARGEST_VALUE >> 20} MB"
BETWEEN = re.compile(r"[\s,;\[\]]*")
_decode = json.JSONDecoder().raw_decode


class Broken(NamedTuple):
    reason: str


def lines(file: TextIO, having: str = "") -> Iterator[tuple[int, Any]]:
    """One value a line. A broken line costs only itself. With `having`, lines that lack that text are passed over."""
    for number, line in enumerate(iter(lambda: file.readline(LARGEST_VALUE), ""), 1):
        if len(line) == LARGEST_VALUE and line[-1] != "\n":
            while (rest := file.readline(PIECE)) and rest[-1] != "\n":
                pass
            yield number, Broken(TOO_LARGE)
        elif having in line and not line.isspace():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError:
                yield number, _leniently(line)


def objects(file: TextIO, text: str = "") -> Iterator[tuple[int, Any]]:
    """The objects of a list, or objects one after another, in any layout. `text` has been read already.

    Nothing after a broken object can be trusted, so the reading ends there.
    """
    at, line, ended = 0, 1, False
    while True:
        start = BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        try:
            value, end = _decode(text, at)
        except (ValueError, RecursionError) as error:
            if not ended and len(text) - at < LARGEST_VALUE and isinstance(error, json.JSONDecodeError):
                more = file.read(max(PIECE, len(text) - at))
                text, at, ended = text[at:] + more, 0, not more
                continue
            if at < len(text):
                cut_off = not ended and isinstance(error, json.JSONDecodeError) and _at_the_end(error)
                yield line, Broken(f"{TOO_LARGE if cut_off else _fault(error)}; nothing after it was read")
            return
        yield line, value
        line, at = line + text.count("\n", at, end), end


def _at_the_end(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos > len(error.doc) - 10


def _leniently(line: str) -> Any:
    """X cuts texts in the middle of a surrogate pair, which only the standard parser accepts."""
    try:
        line.encode()
        return json.loads(line.lstrip("\ufeff"))
    except UnicodeEncodeError:
        return Broken("it is not saved as UTF-8")
    except (ValueError, RecursionError) as error:
        return Broken(_fault(error))


def _fault(error: Exception) -> str:
    return (
        "it is nested too deeply"
        if isinstance(error, RecursionError)
        else f"it is not JSON: {getattr(error, 'msg', error)}"
    )
