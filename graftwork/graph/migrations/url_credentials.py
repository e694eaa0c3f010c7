"""Only a watch's own record keeps the credentials in its address. Format 1 had them wherever that address went."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from graftwork.graph.model import Node, Patch
from graftwork.graph.store import Store
from graftwork.text.credentials import credentials_in, sealed, secrets_in, without_credentials, without_secrets
from graftwork.text.json_strings import map_strings

ADDRESSES = ("source", "url", "links")
RECORDS_OF_RUNS = ("job_ended", "workflow_run")
PAGE = 500


def run(store: Store) -> None:
    watches = store.states("watch")
    secrets = _known_secrets(store, [watch["ref"]["location"] for watch in watches.values()])
    scrub = partial(without_credentials, secrets=secrets)
    store.put("watch", {id: map_strings(watch, scrub) | {"ref": watch["ref"]} for id, watch in watches.items()})
    _scrub_open_jobs(store, watches, scrub)
    for kind in RECORDS_OF_RUNS:
        _scrub_rows(store, kind, "", scrub)
    _scrub_rows(store, "local", "agent-run:", scrub)
    _scrub_rows(store, "pin", "", partial(without_secrets, secrets=secrets))
    store.put("cache", dict.fromkeys(store.states("cache", "receipt:")))  # the next reading makes them again
    _scrub_graph(store, secrets)


def _known_secrets(store: Store, watched: list[str]) -> list[str]:
    """Those of the watches, and of the addresses that items were read from."""
    addresses = set(watched)
    for nodes in store.scan(fields=["source"]):
        addresses.update(str(node.props.get("source", "")) for node in nodes)
    secrets: set[str] = set()
    for address in addresses:
        secrets.update(secrets_in(address))
    return sorted(secrets, key=len, reverse=True)


def _scrub_open_jobs(store: Store, watches: dict[str, Any], scrub: Callable[[str], str]) -> None:
    """What a job has yet to read keeps its credentials, as placeholders if a watch has them."""
    for id, job in store.states("job").items():
        watch = watches.get(job["watch"])
        address = watch["ref"]["location"] if watch else ""
        loads = {}
        for key, load in store.states("job_load", f"{id}/").items():
            is_items = any(isinstance(row, dict) and "text" in row for row in load)
            loads[key] = [_scrubbed_item(row, address) for row in load] if is_items else sealed(load, address)
        store.put("job_load", loads)
        store.put("job", {id: _scrubbed_row(job, scrub)})


def _scrubbed_item(row: dict[str, Any], address: str) -> dict[str, Any]:
    scrubbed: dict[str, Any] = map_strings(row, partial(without_secrets, secrets=secrets_in(address)))
    return _without_addresses(scrubbed) | {"props": _without_addresses(scrubbed["props"])}


def _scrub_rows(store: Store, kind: str, prefix: str, scrub: Callable[[str], str]) -> None:
    rows = store.states(kind, prefix)
    scrubbed = {key: _scrubbed_row(row, scrub) for key, row in rows.items()}
    store.put(kind, {key: row for key, row in scrubbed.items() if row != rows[key]})


def _scrubbed_row(row: Any, scrub: Callable[[str], str]) -> Any:
    scrubbed = map_strings(row, scrub)
    if isinstance(row, dict) and "repeatable" in row and scrubbed["first"] != row["first"]:
        scrubbed["repeatable"] = False
    return scrubbed


def _scrub_graph(store: Store, secrets: Collection[str]) -> None:
    if not secrets and not _has_credentials(store):
        return
    owners = store.owner_ids()
    for start in range(0, len(owners), PAGE):
        patches = store.patches(owners[start : start + PAGE])
        scrubbed = [_scrubbed_patch(patch, secrets) for patch in patches]
        store.apply([after for before, after in zip(patches, scrubbed, strict=True) if after != before])


def _has_credentials(store: Store) -> bool:
    nodes = chain.from_iterable(store.scan(fields=ADDRESSES))
    return any(credentials_in(repr(node.props)) for node in nodes)


def _scrubbed_patch(patch: Patch, secrets: Collection[str]) -> Patch:
    """The project's own files are left as they are written."""
    if patch.owner.startswith("file:"):
        return patch
    blank = partial(without_secrets, secrets=secrets)
    nodes = [Node(node.id, node.label, map_strings(_without_addresses(node.props), blank)) for node in patch.nodes]
    passages = [passage._replace(title=blank(passage.title), text=blank(passage.text)) for passage in patch.passages]
    state = {key: map_strings(value, blank) for key, value in patch.state.items()}
    return replace(patch, nodes=nodes, passages=passages, state=state)


def _without_addresses(props: dict[str, Any]) -> dict[str, Any]:
    return props | {key: map_strings(props[key], without_credentials) for key in ADDRESSES if key in props}
