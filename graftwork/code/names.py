"""From a name as people write it to the symbols that it may mean."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from graftwork.code.facts import split_id, unnumbered
from graftwork.graph.model import where

if TYPE_CHECKING:
    from graftwork.graph.store import Store

SEPARATOR = re.compile(r"::|\.|\b#")


def name_key(qualname: str) -> str:
    """Stands, among what links depend on, for every symbol with this last name."""
    return f"\t{SEPARATOR.split(qualname)[-1]}"


def symbols_named(store: "Store", names: Collection[str]) -> dict[str, list[str]]:
    """The ids for each of `run`, `Job.run` or `pkg.jobs.Job.run`. A whole qualname wins over the end of one."""
    candidates = defaultdict(list)
    for node in store.named({SEPARATOR.split(name)[-1] for name in names}, where("Class", "Function")):
        path, key = split_id(node.id)
        candidates[node.name].append((node.id, unnumbered(key).split("."), path.rpartition(".")[0].split("/")))
    found = {}
    for name in names:
        words = SEPARATOR.split(name)
        fitting = {id: len(key) for id, key, module in candidates[words[-1]] if _fits(words, key, module)}
        longest = max((length for length in fitting.values() if length <= len(words)), default=0)
        whole = [id for id, length in fitting.items() if length == longest]
        found[name] = whole if whole and (len(words) > 1 or words[0][:1].isupper()) else list(fitting)
    return found


def _fits(words: list[str], qualname: list[str], module: list[str]) -> bool:
    """The words end like the qualname, and any before those are parts of the file's path."""
    shared = min(len(words), len(qualname))
    return words[-shared:] == qualname[-shared:] and set(words[:-shared]) <= set(module)
