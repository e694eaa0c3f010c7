"""The lines that have a name letter for letter. The index narrows them down, and each is then read."""

import re
from collections.abc import Iterator

import numpy as np

from graftwork.code.index import Index
from graftwork.code.index.roles import Role
from graftwork.code.index.segments import Numbers
from graftwork.text.terms import WORD, terms_of

PAGE = 24


def candidates(index: Index, name: str) -> Numbers:
    """The lines that may have the name, in any case and with or without the marks between its parts."""
    return index.lines_with([term for word in WORD.findall(name) for term in terms_of(word)[-1:]])


def by_role(index: Index, lines: Numbers) -> Numbers:
    """The code's lines first and the tests' last, and then by how many their file has. Plans are left out."""
    files = index.files_of(lines)
    roles = index.roles[files]
    crowd = files.searchsorted(files, "right") - files.searchsorted(files)
    return lines[np.lexsort((-crowd, roles))][: np.count_nonzero(roles != Role.ASIDE)]


def whole(name: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Matches the name, but not within a longer one."""
    edge = r"[\w-]" if "-" in name else r"\w"
    return re.compile(rf"(?<!{edge}){re.escape(name)}(?!{edge})", re.IGNORECASE if ignore_case else 0)


def matching(index: Index, lines: Numbers, pattern: re.Pattern[str]) -> Iterator[int]:
    """Those of the lines that match. Their files are read a few at a time, since a caller may want only the first."""
    for start in range(0, len(lines), PAGE):
        page = lines[start : start + PAGE]
        files = index.files_of(page)
        texts = index.texts(files.tolist())
        for line, file, position in zip(
            page.tolist(), files.tolist(), (page - index.starts[files]).tolist(), strict=True
        ):
            if position < len(texts[file]) and pattern.search(texts[file][position]):
                yield line
