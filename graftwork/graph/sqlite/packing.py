"""Long JSON values, such as a file's source, are stored compressed. Short ones stay text."""

SHORTEST_COMPRESSED = 400


def stored(json: bytes) -> str | bytes:
    if len(json) < SHORTEST_COMPRESSED:
        return json.decode()
    import zstandard

    return zstandard.compress(json, level=1)


def json_of(value: str | bytes) -> str | bytes:
    if isinstance(value, str):
        return value
    import zstandard

    return zstandard.decompress(value)
