"""`x:QUERY`: finds posts through Grok or else the API's recent search, and pays for none of them twice.

What has been paid for waits in the store until it has landed. So a crash loses nothing, and an ingest that follows a
look at the same search costs nothing.
"""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import UTC, date, datetime
from typing import Any

from graftwork.access.spend import BudgetSpent
from graftwork.core.engine import Engine
from graftwork.core.items import Checkpoint, Found, Outcome, Ref
from graftwork.errors import Denied, SourceError, TransientError, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest
from graftwork.graph.store import Store
from graftwork.pipeline.sources.x import api, grok, lookup, urls
from graftwork.pipeline.sources.x.nodes import stored_posts
from graftwork.pipeline.sources.x.post import Post
from graftwork.pipeline.sources.x.query import Query
from graftwork.pipeline.sources.x.retrieval import Retrieval
from graftwork.pipeline.sources.x.settings import Services, X, allowed_services

Cursor = dict[str, Any]
HELD_SECONDS = 900
REMEMBERED = 1000
NOT_CONFIGURED = (
    "X search is not configured: set XAI_API_KEY (with the extra graftwork[llm]) or X_BEARER_TOKEN, "
    "or bearer_token under [x] in config.toml"
)
NO_KEY_NAMED = (
    "X search is not configured: a key in the environment alone is not used here; "
    "name it in config.toml, as bearer_token under [x] or as api_key under [xai]"
)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    query, services = _request(ref, engine)
    retrieval = find(engine, services, query, ref.watch, reuse=True)
    yield from landing(engine, ref, query, retrieval, ref.watch)


def preview(ref: Ref, engine: Engine) -> Iterator[Found]:
    query, services = _request(ref, engine)
    config = engine.settings.read(X)
    usd = 0.0
    if services.token:
        usd += query.limit * (config.usd_per_post + config.usd_per_user)
    if services.grok_search:
        usd += grok.most_usd(engine, grok.SEARCH_CALLS)
    yield Outcome("unchanged", ref.location, f"not searched in a dry run; it would cost about ${usd:.2f}", 0)


def _request(ref: Ref, engine: Engine) -> tuple[Query, Services]:
    try:
        return Query(ref.location[2:], engine.settings.read(X).search_limit), search_services(engine)
    except UsageError as error:  # one target's fault, which must not end the ingest of the others
        raise SourceError(str(error)) from error


def search_services(engine: Engine, asked: bool = True) -> Services:
    """The services that a search may use. Raises if there is none."""
    if "spend" not in engine.actor.rights:
        raise Denied("a search of X needs the spend right")
    services = allowed_services(engine, asked)
    if not (services.token or services.grok_search):
        raise UsageError(NOT_CONFIGURED if asked else NO_KEY_NAMED)
    return services


def landing(engine: Engine, ref: Ref, query: Query, retrieval: Retrieval, watch: str = "") -> Iterator[Found]:
    yield from retrieval.found(engine, replace(ref, discovered=True))
    yield Checkpoint(*tables.X_HELD.at(_key(query, watch)), None)


def find(engine: Engine, services: Services, query: Query, watch: str = "", reuse: bool = False) -> Retrieval:
    """With `reuse`, what the same search found a moment ago and has not stored is the answer."""
    store = engine.store
    key = _key(query, watch)
    retrieval = Retrieval()
    held = _held(store, key) if reuse else None
    if held:
        retrieval.add(held["ids"], [Post(**post) for post in held["posts"]])
    cursor: Cursor = {}
    if watch:
        cursor = tables.X_CURSORS.get(store, watch) or {}
    elif held and held["complete"]:
        return retrieval
    elif held:  # it was stopped part of the way, and goes on from there
        cursor = held.get("cursor", {})
        query = replace(query, limit=max(1, query.limit - len(retrieval.ids)))
    search = _by_grok if services.grok_search else _by_api
    try:
        for reached in search(engine, services, query, retrieval, cursor):
            cursor = reached
            _hold(store, key, watch, retrieval, cursor, complete=False)
    except (SourceError, TransientError, BudgetSpent) as error:
        if not retrieval.ids:
            raise
        retrieval.fail(f"x:{query.text}", error)
    _hold(store, key, watch, retrieval, cursor, complete=not any(outcome.transient for outcome in retrieval.outcomes))
    return retrieval


def _key(query: Query, watch: str) -> str:
    return tables.X_HELD.prefix + digest(watch or query)


def _held(store: Store, key: str) -> dict[str, Any] | None:
    held = tables.X_HELD.get(store, key)
    return None if held is None or _has_lapsed(held) else held


def _has_lapsed(held: dict[str, Any]) -> bool:
    return not held["watch"] and held["until"] < time.time()


def _hold(store: Store, key: str, watch: str, retrieval: Retrieval, cursor: Cursor, complete: bool) -> None:
    """Save what has been paid for, in one transaction with the cursor that has moved past it."""
    held = {
        "ids": retrieval.ids,
        "posts": [asdict(post) for post in retrieval.posts.values()],
        "complete": complete,
        "until": time.time() + HELD_SECONDS,
        "watch": watch,
        "cursor": cursor,
    }

    def write() -> None:
        lapsed = [other for other, value in tables.X_HELD.all(store).items() if _has_lapsed(value)]
        tables.X_HELD.put(store, {**dict.fromkeys(lapsed), key: held})
        if watch:
            tables.X_CURSORS.put(store, {watch: cursor})

    store.atomically(write)


def _by_grok(engine: Engine, services: Services, query: Query, found: Retrieval, cursor: Cursor) -> Iterator[Cursor]:
    """Grok only names posts; their text comes from X.

    The cursor's `waiting` lists the posts that were named and not yet read, since Grok may never name them again.
    Its `read` lists those that were paid for, some of which are not stored, such as a forgotten person's.
    """
    today = datetime.now(UTC).date().isoformat()
    since = date.fromisoformat(cursor["since_date"]) if "since_date" in cursor else query.from_date
    cited, found.answer = grok.search(engine, replace(query, from_date=since))
    ids = _not_forgotten(engine.store, [*cited, *cursor.get("waiting", [])])
    paid_for = cursor.get("read", [])
    known = stored_posts(engine.store, ids) | found.posts
    unread = [id for id in ids if id not in known and id not in paid_for]
    yield cursor | {"since_date": today, "waiting": unread[:REMEMBERED]}

    fresh = lookup.fetch(engine, services, unread[: query.limit], wanted=False)
    paid_for = [*paid_for, *fresh.ids]
    fresh.ids = [id for id in fresh.ids if query.admits(fresh.posts[id].author)]
    lookup.complete(engine, services, fresh)
    for id in ids:
        if id in fresh.ids:
            found.add([id], fresh.with_context(id))
        elif id in known and query.admits(known[id].author):
            found.add([id], [known[id]])
    found.more = len(unread) > query.limit
    found.outcomes += fresh.outcomes
    found.deleted += fresh.deleted
    waiting = [*fresh.unanswered, *unread[query.limit :]]
    yield {"since_date": today, "read": paid_for[-REMEMBERED:], "waiting": waiting[:REMEMBERED]}


def _not_forgotten(store: Store, ids: list[str]) -> list[str]:
    forgotten = tables.TOMBSTONES.get_many(store, [urls.node_id(id) for id in ids])
    return [id for id in dict.fromkeys(ids) if urls.node_id(id) not in forgotten]


def _by_api(engine: Engine, services: Services, query: Query, found: Retrieval, cursor: Cursor) -> Iterator[Cursor]:
    """Yields the cursor after each page. Between pages it marks the gap that is still unread, below `until_id`."""
    newest = cursor.get("newest_id", "")
    bounds: dict[str, str] = {key: cursor[key] for key in ("since_id", "until_id") if key in cursor}
    paging: dict[str, str] = {}
    wanted = query.limit
    while wanted > 0:
        try:
            page = api.search(engine, services.token, query, bounds | paging)
        except api.StaleCursor:
            if not bounds:
                raise
            found.note(f"x:{query.text}", "the last search was over a week ago, and X reaches back no further")
            bounds = _without_oldest(bounds)
            paging = {}
            continue
        found.add(page.ids, page.posts)
        wanted -= len(page.ids) or api.PAGE
        newest = max([newest or bounds.get("since_id", "0"), *page.ids], key=int)
        if page.next_token and wanted > 0:
            paging = {"next_token": page.next_token}
            yield _gap(bounds, newest, page.ids)
            continue
        if page.next_token:
            found.more = True
            found.note(f"x:{query.text}", f"more posts match; only the newest {query.limit} or so were read")
        was_filling_gap = "until_id" in bounds
        bounds = {"since_id": newest} if int(newest) else {}
        paging = {}
        yield dict(bounds)
        if not was_filling_gap:
            return


def _without_oldest(bounds: dict[str, str]) -> dict[str, str]:
    oldest = "since_id" if "since_id" in bounds else "until_id"
    return {key: id for key, id in bounds.items() if key != oldest}


def _gap(bounds: dict[str, str], newest: str, just_read: list[str]) -> Cursor:
    gap = bounds | {"newest_id": newest}
    if just_read:
        gap["until_id"] = min(just_read, key=int)
    return gap
