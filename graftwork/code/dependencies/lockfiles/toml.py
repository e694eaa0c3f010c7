"""The `[[package]]` tables that the lockfiles of uv, Poetry, PDM and Cargo have in common."""

import re
import tomllib
from itertools import chain, repeat
from typing import Any

from graftwork.code.manifests.entries import Lines
from graftwork.text.blanking import blanked

FILE_LIST = re.compile(r"(?m)^(?:wheels|files) = \[\n(?:[ \t]+\{.*\n)*+\]$")


def packages(text: str, key: str = "package") -> list[tuple[int, dict[str, Any]]]:
    """Each package's table, with the line of its name."""
    # The lists of files are nine tenths of the text, and the parser is slow.
    text = blanked(text, FILE_LIST)
    tables = tomllib.loads(text).get(key, [])
    lines = [line + 1 for line, _ in Lines(text).each(rf"^[ \t]*\[\[{key}\]\]")]
    return list(zip(chain(lines, repeat(1)), tables, strict=False))
