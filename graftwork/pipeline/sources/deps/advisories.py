"""Asks OSV which advisories touch the dependencies, and fetches those that are new or have changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from graftwork.code.dependencies import Dependency, osv
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Ref
from graftwork.errors import SourceError
from graftwork.graph.model import digest
from graftwork.pipeline.sources import receipts
from graftwork.pipeline.sources.advisories import advisory_item
from graftwork.pipeline.sources.deps import note, selection
from graftwork.pipeline.sources.deps.settings import PAUSE, TARGET, Deps
from graftwork.pipeline.sources.fetcher import fetch

Query = dict[str, Any]

BATCH = 1000
"""The most queries that OSV takes at once."""
MOST_PAGES = 50
ECOSYSTEMS = {"pypi": "PyPI", "npm": "npm", "go": "Go", "maven": "Maven"}
ID_PREFIX = "article:osv:"
PAGE_URL = "https://osv.dev/vulnerability/"


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    if "query" in ref.data:
        yield from receipts.once(engine, ref, ref.data["listed"], _of_package(engine, ref))
    elif "advisory" in ref.data:
        yield _item(_ask(engine, f"vulns/{quote(ref.data['advisory'], safe='')}"), ref)
    else:
        yield from _of_project(engine, ref)


def _of_project(engine: Engine, ref: Ref) -> Iterator[Found]:
    """One batch tells which packages have advisories, and when each was last edited."""
    dependencies = selection.choose(engine, ref).public
    ranges: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
    for dependency in dependencies:
        for name in osv.GO_RUNTIME if dependency.runtime else [dependency.name]:
            ranges[dependency.ecosystem, name, dependency.version or ""].add(dependency.requirement)
    queries = [_query(*key) for key in ranges]
    listings: list[dict[str, str]] = []
    for start in range(0, len(queries), BATCH):
        listings += _listed(engine, queries[start : start + BATCH])

    for (ecosystem, name, version), query, listed in zip(ranges, queries, listings, strict=True):
        if listed:
            data = {"query": query, "listed": digest(listed), "ecosystem": ecosystem, "name": name}
            data |= {"ranges": [] if version else sorted(ranges[ecosystem, name, version])}
            yield _child(ref, f"advisories of {name} {version}".strip(), data)
    for id in _no_longer_listed(engine, dependencies, {id for listed in listings for id in listed}):
        yield _child(ref, id, {"advisory": id})
    yield note(f"OSV was asked about {len(queries)} packages, and lists advisories for {sum(map(bool, listings))}")


def _child(ref: Ref, name: str, data: dict[str, Any]) -> Ref:
    return Ref(ref.kind, f"{TARGET}: {name}", True, ref.discovered, data, group=ref.group, fresh=ref.fresh)


def _query(ecosystem: str, name: str, version: str) -> Query:
    """With no version, OSV lists every advisory of the package."""
    package = (
        {"purl": f"pkg:cargo/{name}"} if ecosystem == "cargo" else {"name": name, "ecosystem": ECOSYSTEMS[ecosystem]}
    )
    return {"package": package, "version": version.removeprefix("v")} if version else {"package": package}


def _listed(engine: Engine, queries: list[Query]) -> list[dict[str, str]]:
    """For each query, when each of its advisories was last edited. Each query has its own pages."""
    listings: list[dict[str, str]] = [{} for _ in queries]
    waiting = dict(enumerate(queries))
    for _ in range(MOST_PAGES):
        results = _ask(engine, "querybatch", {"queries": list(waiting.values())}).get("results") or []
        if len(results) != len(waiting):  # an empty answer must not pass for a clean bill of health
            raise SourceError(f"OSV answered {len(results)} of {len(waiting)} queries")
        asked = list(waiting)
        waiting = {}
        for position, result in zip(asked, results, strict=True):
            listings[position] |= {each["id"]: each.get("modified", "") for each in result.get("vulns") or ()}
            if token := result.get("next_page_token"):
                waiting[position] = queries[position] | {"page_token": token}
        if not waiting:
            return listings
    raise SourceError(f"OSV's answer goes on for more than {MOST_PAGES} pages")


def _of_package(engine: Engine, ref: Ref) -> Iterator[Found]:
    """With no version to ask about, the advisories that the declared ranges rule out are dropped here."""
    unpinned = [Dependency(ref.data["ecosystem"], ref.data["name"], None, each) for each in ref.data["ranges"]]
    records = _records(engine, ref.data["query"])
    if not records:
        raise SourceError("OSV listed advisories for it, and then gave none")
    for record in records:
        if not unpinned or _affects_any(record, unpinned):
            yield _item(record, ref)


def _records(engine: Engine, query: Query) -> list[osv.Record]:
    records: list[osv.Record] = []
    asked = query
    for _ in range(MOST_PAGES):
        page = _ask(engine, "query", asked)
        records += page.get("vulns") or ()  # a page may hold only the token of the next
        if not page.get("next_page_token"):
            return records
        asked = query | {"page_token": page["next_page_token"]}
    raise SourceError(f"OSV's answer goes on for more than {MOST_PAGES} pages")


def _no_longer_listed(engine: Engine, dependencies: list[Dependency], listed: set[str]) -> list[str]:
    """Stored advisories that still seem to apply, though OSV no longer says so: each is withdrawn or corrected."""
    ids = [id for id in engine.store.group(TARGET) if id.startswith(ID_PREFIX)]
    unlisted = engine.store.nodes([id for id in ids if id.removeprefix(ID_PREFIX) not in listed])
    records = [node.props["advisory"] for node in unlisted.values() if "advisory" in node.props]
    return [record["id"] for record in records if _affects_any(record, dependencies)]


def _affects_any(record: osv.Record, dependencies: Iterable[Dependency]) -> bool:
    return any(map(osv.parse(record).affecting, dependencies))


def _item(record: osv.Record, ref: Ref) -> Item:
    if not osv.is_record(record):
        raise SourceError("OSV answered with something that is not an advisory")
    url = PAGE_URL + quote(record["id"], safe="")
    item = advisory_item(record, ID_PREFIX + record["id"], url, ref)
    item.url = url
    return item


def _ask(engine: Engine, path: str, post: Query | None = None) -> dict[str, Any]:
    address = engine.settings.read(Deps).osv.rstrip("/")
    answer = fetch(engine, f"{address}/v1/{path}", service=True, pause=PAUSE, post=post).json()
    if not isinstance(answer, dict):
        raise SourceError("OSV's answer is not a JSON object")
    return answer
