"""How like a text each file's path is. It goes by runs of letters, since names join and shorten words: `tmpdir`."""

import posixpath
import re
from collections.abc import Sequence

import numpy as np

from graftwork.code.index import distinct, rarity
from graftwork.code.index.segments import Numbers
from graftwork.code.index.windows import Scores

RUN = 4
BETWEEN_WORDS = re.compile(r"[^\w\n]+|_+")


class Paths:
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


def _runs(texts: list[str]) -> tuple[Numbers, Numbers]:
    """Each run of a word's bytes as a number, with the text that it is in. A space marks a word's start and end."""
    spaced = BETWEEN_WORDS.sub(" ", " \n ".join(["", *texts, ""]).lower())
    data = np.frombuffer(spaced.encode(errors="replace").ljust(RUN), np.uint8).astype(np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(data, RUN)
    in_one_word = (windows[:, 1] > ord(" ")) & (windows[:, 2] > ord(" "))
    numbers = windows @ 256 ** np.arange(RUN)
    owners = np.cumsum(windows[:, 0] == ord("\n")) - 1
    return numbers[in_one_word], owners[in_one_word]
