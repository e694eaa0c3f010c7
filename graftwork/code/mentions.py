"""Links the project's documents to the symbols and files that they name."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from graftwork.code.facts import file_id, split_id, unnumbered
from graftwork.code.kinds import is_test
from graftwork.code.names import symbols_named

if TYPE_CHECKING:
    from graftwork.graph.store import Store

HEADERS = ".h", ".hh", ".hpp", ".hxx"
QUOTED = re.compile(r"`[~.]?([A-Za-z_][\w./:#-]{1,200})(\([^`\n]{0,200}\))?`")
CALLED = re.compile(r"(?<![\w.`])([A-Za-z_][\w.]{2,100})\(")
DIRECTIVE = re.compile(r"(?m)^[ \t]*(?:\.\. (?:py:)?(?:auto)?(?:class|function|method|exception)::|:::) +([\w.]+)")


def names_in(text: str) -> list[str]:
    """What is written as code. A plain word such as `name` counts only with its brackets: `name()`."""
    names = {name for name, brackets in QUOTED.findall(text) if brackets or not (name.isalpha() and name.islower())}
    names |= {name for name in CALLED.findall(text) if "_" in name.rpartition(".")[2] or name[0].isupper()}
    return sorted(names | set(DIRECTIVE.findall(text)))


def mentioned(store: "Store", written: Mapping[str, Sequence[str]], paths: Collection[str]) -> dict[str, list[str]]:
    """The ids that each document's names mean. A name that fits several symbols means none."""
    every = {name for names in written.values() for name in names}
    meanings = {name: file_id(name) for name in every if name in paths}
    for name, ids in symbols_named(store, every - meanings.keys()).items():
        meant = _without_doubles(ids)
        if len(meant) == 1:
            meanings[name] = meant[0]
    found = {}
    for path, names in written.items():
        found[path] = sorted({meanings[name] for name in names if name in meanings})
    return found


def _without_doubles(ids: Sequence[str]) -> list[str]:
    """Without overloads, tests, and the prototypes of what is defined."""
    first = [id for id in ids if id == unnumbered(id) and not is_test(split_id(id)[0])]
    return [id for id in first if not split_id(id)[0].endswith(HEADERS)] or first
