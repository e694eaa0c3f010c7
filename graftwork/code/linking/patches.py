"""From the stored body of a file of code to the patch of its links."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b

import orjson

from graftwork.code.facts import LINKS_GROUP, Body, api_id, file_id, links_owner
from graftwork.code.languages import family_of
from graftwork.code.linking.library import Library
from graftwork.code.linking.links import Linked, links_of
from graftwork.code.messages import Relinked, Unlinked
from graftwork.errors import StoreError, reason
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch


def link_files(library: Library, files: Sequence[Unlinked]) -> list[Relinked]:
    library.read_ahead([file.path for file in files])
    return [_link(library, file) for file in files]


def _link(library: Library, file: Unlinked) -> Relinked:
    try:
        linked = links_of(library, file.path, Body(*orjson.loads(file.body)))
    except StoreError:
        raise
    except Exception as error:  # one file never sinks the others
        return Relinked(file.path, failed=f"its calls could not be linked ({reason(error)})")
    fingerprint = blake2b(orjson.dumps(tuple(linked)), digest_size=10).hexdigest()
    return Relinked(file.path, None if fingerprint == file.stored else _patch(linked, fingerprint))


def _patch(linked: Linked, fingerprint: str) -> Patch:
    patch = Patch(links_owner(linked.path), fingerprint, group=LINKS_GROUP)
    super_calls = set(linked.super_calls)
    patch.edges = [Edge(*link, {"super": True} if link in super_calls else None) for link in linked.links]
    patch.state[tables.CODE_NEEDS.at(linked.path)] = linked.needs
    if linked.usages:
        _add_uses(patch, linked)
    return patch


def _add_uses(patch: Patch, linked: Linked) -> None:
    path = linked.path
    lines: dict[str, set[int]] = defaultdict(set)
    unsure = set()
    for name, _, sure, places in linked.usages:
        if sure:
            lines[name].update(places[1::2])
        else:
            unsure.add(name)
    family = family_of(path)
    source = file_id(path)
    for name, used_at in lines.items():
        api = api_id(family, name)
        patch.shared.append(Node(api, "OutsideApi", {"name": name, "language": family}))
        patch.edges.append(Edge(source, "USES", api, {"lines": sorted(used_at)}))
    patch.state[tables.CODE_USED_NAMES.at(path)] = [sorted(lines), sorted(unsure - lines.keys()), linked.modules]
    patch.state[tables.CODE_USES.at(path)] = orjson.dumps([linked.keys, linked.tests, linked.usages]).decode()
