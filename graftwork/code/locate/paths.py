"""What a file's path says of whether a text concerns it."""

import posixpath
import re
from collections.abc import Sequence

import numpy as np

from graftwork.code.index import distinct, rarity
from graftwork.code.index.segments import Numbers
from graftwork.code.index.windows import Scores
from graftwork.code.locate.query import Query
from graftwork.text.terms import WORD, parts

RUN = 4
FOLDERS_OWN = {"__init__", "mod", "index"}
"""A file of this name goes by its folder's."""
DOTTED = re.compile(r"\w+(?:(?:\.|::|/)\w+)+")
MOST_PARTS = 2
BETWEEN_WORDS = re.compile(r"[^\w\n]+|_+")


class Paths:
    """Compares by runs of letters, since file names join and shorten words: `tmpdir`, `memusage`."""

    def __init__(self, paths: Sequence[str]) -> None:
        """An empty path matches nothing."""
        self._count = len(paths)
        self._known = sum(map(bool, paths))
        runs, files = _runs([posixpath.splitext(path)[0].removesuffix("__init__") for path in paths])
        self._keys = distinct(np.sort(runs * self._count + files))
        sizes = np.bincount(self._keys % max(1, self._count), minlength=self._count)
        self._damping = 1.6 + 0.6 * sizes * self._known / max(1, sizes.sum())

    def likeness(self, text: str) -> Scores:
        scores = np.zeros(self._count)
        for run in np.unique(_runs([text.replace("\n", " ")])[0]).tolist():
            first, last = self._keys.searchsorted([run * self._count, (run + 1) * self._count])
            scores[self._keys[first:last] % self._count] += rarity(last - first, self._known)
        return scores / self._damping


def named_share(path: str, query: Query) -> float:
    """How much of the file's own name the text has, each word by its weight."""
    words = parts(_module(path)[-1])
    weights = [query.terms[word].weight for word in words if word in query.terms]
    return sum(weights) / len(words) / max(term.weight for term in query.terms.values()) if weights else 0.0


def written_parts(path: str, text: str) -> int:
    """How many of the last parts of the file's module the text writes before a name, as in `utils.request.to_curl`."""
    module = _module(path)
    dotted = " ".join(f".{'.'.join(WORD.findall(name))}" for name in DOTTED.findall(text))
    sizes = range(1, min(len(module), MOST_PARTS) + 1)
    return sum(f".{'.'.join(module[-size:])}." in dotted for size in sizes)


def _module(path: str) -> list[str]:
    *folders, name = posixpath.splitext(path)[0].split("/")
    return folders if folders and name in FOLDERS_OWN else [*folders, name]


def _runs(texts: list[str]) -> tuple[Numbers, Numbers]:
    """Each run of a word's bytes as a number, with the text that it is in. A space marks a word's start and end."""
    spaced = BETWEEN_WORDS.sub(" ", " \n ".join(["", *texts, ""]).lower())
    data = np.frombuffer(spaced.encode(errors="replace").ljust(RUN), np.uint8).astype(np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(data, RUN)
    in_one_word = (windows[:, 1] > ord(" ")) & (windows[:, 2] > ord(" "))
    numbers = windows @ 256 ** np.arange(RUN)
    owners = np.cumsum(windows[:, 0] == ord("\n")) - 1
    return numbers[in_one_word], owners[in_one_word]
