"""Vectors are unit length, stored as float16 and computed with as float32."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One vector, or one per row."""
Exact = NDArray[np.float64]
"""For scores: in float32 a matrix product's last digits depend on the other rows in the batch."""
A = TypeVar("A", Vectors, Exact)


def unit(vectors: A) -> A:
    scaled: A = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def pack(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: Sequence[bytes]) -> Vectors:
    if not packed:
        return np.empty((0, 0), np.float32)
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)


def to_text(array: NDArray[Any]) -> list[Any]:
    """Any array, as a JSON value."""
    return [array.dtype.str, array.shape, b64encode(array.tobytes()).decode()]


def from_text(value: Sequence[Any]) -> NDArray[Any]:
    kind, shape, data = value
    return np.frombuffer(b64decode(data), kind).reshape(shape)
