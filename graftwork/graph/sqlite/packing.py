"""Long JSON values, such as a file's source, are stored compressed. Short ones stay text."""

import threading
from functools import cache

SHORTEST_COMPRESSED = 400


class _Codec(threading.local):
    """Making a context costs more than using it on most values, and one cannot be shared between threads."""

    def __init__(self) -> None:
        import zstandard

        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = cache(_Codec)


def stored(json: bytes) -> str | bytes:
    return json.decode() if len(json) < SHORTEST_COMPRESSED else _codec().compress(json)


def json_of(value: str | bytes) -> str | bytes:
    return value if isinstance(value, str) else _codec().decompress(value)
