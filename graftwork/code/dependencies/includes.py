"""The files that lists of requirements include with `-r` or `-c`. They may have any name, and name any index."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from graftwork.code.manifests import origins
from graftwork.code.manifests.requirements import searched_index

INCLUDE = re.compile(r"""(?m)^[ \t]*(?:-[rc]|--(?:requirement|constraint))[ \t=]*(?:"([^"]+)"|'([^']+)'|(\S+))""")


def included_indexes(lists: Collection[Path], read: Callable[[Path], str]) -> Iterator[str]:
    """The origins that they add. A list's own index counts already, but only in its folder and below."""
    waiting = list(lists)
    seen = set(lists)
    while waiting:
        file = waiting.pop()
        for name in map("".join, INCLUDE.findall(read(file))):
            if "://" in name:
                yield origins.of_index(name)
                continue
            included = Path(os.path.normpath(file.parent / name))
            if included not in lists or not file.is_relative_to(included.parent):
                yield searched_index(read(included))
            if included not in seen:
                seen.add(included)
                waiting.append(included)
