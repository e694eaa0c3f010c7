"""A segment lists, for some files, the lines on which each term stands. Once written, it never changes.

A term is known by its checksum alone, so a segment holds no word of the code. Two terms can share a checksum:
whoever cites a line reads that line first.
"""

import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graftwork.text.terms import terms

Numbers = NDArray[np.int64]
NOTHING: Numbers = np.empty(0, np.int64)
USES_PER_SHARD = 8000
LINE_END = b"\0"
"""Stands among a file's words for each line break. Stored text never has it."""
ONLY_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_\n" else ord(" ") for byte in range(256))


class Segment(NamedTuple):
    """Its lines are numbered from 0, through all of its files."""

    paths: list[str]
    fingerprints: list[str]
    heights: list[int]
    """How many lines each file has."""
    lengths: list[int]
    """How many terms each file has."""
    shards: int
    """How many rows its terms are spread over. A look-up reads one."""


class Shard(NamedTuple):
    checksums: Numbers
    bounds: Numbers
    """Where each term's steps start, and where the last one's end."""
    steps: NDArray[np.uint32]
    """From each use's line to the next one's."""

    def lines(self, checksum: int) -> Numbers:
        """In order, and once for each use."""
        position = int(self.checksums.searchsorted(checksum))
        if position == len(self.checksums) or self.checksums[position] != checksum:
            return NOTHING
        return self.steps[self.bounds[position] : self.bounds[position + 1]].cumsum(dtype=np.int64)


def checksum_of(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


def shard_of(checksum: int, shards: int) -> int:
    return checksum * shards >> 32


def build(texts: Mapping[str, str], fingerprints: Mapping[str, str]) -> tuple[Segment, list[str]]:
    """The segment for these files, and its shards as they are stored."""
    checksums, lines = _uses(list(texts.values()))
    heights = [text.count("\n") + 1 for text in texts.values()]
    lengths = np.diff(lines.searchsorted(np.cumsum(heights)), prepend=0).tolist()
    segment = Segment(
        list(texts), [fingerprints[path] for path in texts], heights, lengths, len(lines) // USES_PER_SHARD + 1
    )
    uses = np.sort(checksums.astype(np.uint64) << 32 | lines.astype(np.uint64))
    checksums = (uses >> 32).astype(np.int64)
    lines = (uses & 0xFFFFFFFF).astype(np.int64)
    cuts = (checksums * segment.shards >> 32).searchsorted(np.arange(1, segment.shards))
    return segment, list(map(_packed, np.split(checksums, cuts), np.split(lines, cuts)))


def unpacked(row: str) -> Shard:
    planes = np.frombuffer(zlib.decompress(b64decode(row)), np.uint8).reshape(4, -1)
    numbers = np.stack(list(planes), axis=1).view("<u4").ravel()
    checksums, counts, steps = np.split(numbers[1:], [numbers[0], 2 * numbers[0]])
    return Shard(checksums.astype(np.int64), np.append(0, counts.cumsum(dtype=np.int64)), steps)


def _packed(checksums: Numbers, lines: Numbers) -> str:
    distinct, firsts, counts = np.unique(checksums, return_index=True, return_counts=True)
    steps = np.diff(lines, prepend=0)
    steps[firsts] = lines[firsts]
    numbers = np.concatenate([[len(distinct)], distinct, counts, steps]).astype("<u4")
    # The numbers are mostly small, so their high bytes, kept together, compress to almost nothing.
    planes = numbers.view(np.uint8).reshape(-1, 4).T
    return b64encode(zlib.compress(planes.tobytes(), 1)).decode()


def _uses(texts: list[str]) -> tuple[Numbers, Numbers]:
    """The checksum and the line of every use of a term. Each distinct word is split and stemmed only once."""
    vocabulary = defaultdict[bytes, int](count(1).__next__, {LINE_END: 0})
    numbered = [NOTHING]
    for text in texts:
        spaced = f"{text}\n".encode(errors="replace").translate(ONLY_WORDS).replace(b"\n", b" %b " % LINE_END)
        numbered.append(np.fromiter(map(vocabulary.__getitem__, spaced.split()), np.int64))
    words = np.concatenate(numbered)
    meanings = [terms(word.decode()) for word in vocabulary]
    checksums = np.fromiter(map(checksum_of, chain.from_iterable(meanings)), np.int64)
    sizes = np.fromiter(map(len, meanings), np.int64)
    repeats = sizes[words]
    # A word's terms lie side by side in `checksums`, as they will in the result: the two differ by one offset.
    offsets = sizes.cumsum()[words] - repeats.cumsum()
    positions = np.repeat(offsets, repeats) + np.arange(repeats.sum())
    return checksums[positions], np.repeat((words == 0).cumsum(), repeats)
