"""Vectors are unit length, stored as float16 and computed with as float32."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One vector, or one per row."""


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def pack(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: Sequence[bytes]) -> Vectors:
    if not packed:
        return np.empty((0, 0), np.float32)
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)
