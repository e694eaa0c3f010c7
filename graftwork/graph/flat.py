"""Properties as Cypher sees them. Neo4j holds only scalars and lists of one kind, so anything else is JSON text."""

from typing import Any

import orjson

from graftwork.graph.model import Props

HIDDEN = "_gw_"
"""Starts the name of each property that a store adds for itself."""
ENCODED = f"{HIDDEN}json"


def flatten(props: Props) -> Props:
    """With the keys of the encoded values listed under `ENCODED`."""
    nested = [key for key, value in props.items() if type(value) not in (str, float, bool) and not _is_flat(value)]
    if not nested:
        return props
    encoded = {key: orjson.dumps(props[key], option=orjson.OPT_SORT_KEYS).decode() for key in nested}
    return props | encoded | {ENCODED: nested}


def visible(flat: Props) -> Props:
    return {key: value for key, value in flat.items() if not key.startswith(HIDDEN) and value is not None}


def restore(flat: Props) -> Props:
    props = visible(flat)
    return props | {key: orjson.loads(props[key]) for key in flat.get(ENCODED) or () if key in props}


def _is_flat(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(set(map(type, value))) < 2 and all(map(_is_scalar, value))
    return _is_scalar(value)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | float) or (isinstance(value, int) and value < 2**63)
