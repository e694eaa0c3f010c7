"""Takes credentials out of what a reader yields, before any of it is queued, stored or reported."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from graftwork.core.items import Found, Item, Outcome, Ref, Remember
from graftwork.graph.model import Edge, Node, Props
from graftwork.text.credentials import without_credentials, without_secrets
from graftwork.text.json_strings import map_strings, strings_in

ADDRESSES = ("source", "url", "links")
"""The properties that hold nothing but URLs."""


def redacted(found: Found, secrets: Collection[str]) -> Found:
    """`secrets` are the credentials that it was read with, which its source may repeat anywhere."""
    if isinstance(found, Item):
        _redact_item(found, secrets)
    elif secrets and isinstance(found, Outcome):
        return found._replace(
            item=without_credentials(found.item, secrets), reason=without_credentials(found.reason, secrets)
        )
    elif secrets and isinstance(found, Remember) and any(secret in repr(found.value) for secret in secrets):
        return found._replace(value=None)
    return found


def _redacted_props(props: Props, secrets: Collection[str]) -> Props:
    for key in ADDRESSES:
        if key in props:
            props = props | {key: map_strings(props[key], without_credentials)}
    if secrets:
        props = map_strings(props, partial(without_secrets, secrets=secrets))
    return props


def _redact_item(item: Item, secrets: Collection[str]) -> None:
    """In place, so that the reader's receipt names the item as it is stored."""
    item.source = without_credentials(item.source, secrets)
    item.props = _redacted_props(item.props, secrets)
    if not secrets:
        return
    blank = partial(without_secrets, secrets=secrets)
    item.places = [(len(blank(item.text[:start])), blank(name)) for start, name in item.places]
    item.title = blank(item.title)
    item.text = blank(item.text)
    item.follow = [_redacted_ref(ref, secrets) for ref in item.follow]
    item.shared = [node for node in item.shared if not _repeats(node, secrets)]
    item.edges = [edge for edge in item.edges if not _repeats(edge, secrets)]


def _repeats(part: Node | Edge, secrets: Collection[str]) -> bool:
    """Whether blanking would change it, as it would an author who is given as an address. Ids are in lower case."""
    folded = [secret.casefold() for secret in secrets]
    return any(without_secrets(text, folded) != text for text in map(str.casefold, strings_in(part)))


def _redacted_ref(ref: Ref, secrets: Collection[str]) -> Ref:
    return replace(ref, location=without_secrets(ref.location, secrets))
