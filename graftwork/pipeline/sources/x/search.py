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
from graftwork.pipeline.sources.x import api, grok, lookup, urls
from graftwork.pipeline.sources.x.lookup import Haul
from graftwork.pipeline.sources.x.nodes import stored_posts
from graftwork.pipeline.sources.x.post import Post
from graftwork.pipeline.sources.x.query import Query
from graftwork.pipeline.sources.x.settings import Access, X, access

Cursor = dict[str, Any]
HELD_SECONDS = 900
REMEMBERED = 1000
NOT_CONFIGURED = (
    "X search is not configured: set XAI_API_KEY (with the extra graftwork[llm]) or X_BEARER_TOKEN, "
    "or bearer_token under [x] in config.toml"
)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    query, ways = _request(ref, engine)
    yield from landing(engine, ref, query, find(engine, ways, query, ref.watch, reuse=True), ref.watch)


def preview(ref: Ref, engine: Engine) -> Iterator[Found]:
    query, ways = _request(ref, engine)
    price = query.limit * engine.settings.read(X).usd_per_post * bool(ways.token) + grok.SEARCH_USD * ways.grok
    yield Outcome("unchanged", ref.location, f"not searched in a dry run; it would cost about ${price:.2f}", 0)


def _request(ref: Ref, engine: Engine) -> tuple[Query, Access]:
    try:
        return Query(ref.location[2:], engine.settings.read(X).search_limit), ways_to_search(engine)
    except UsageError as error:  # one target's fault, which must not end the ingest of the others
        raise SourceError(str(error)) from error


def ways_to_search(engine: Engine) -> Access:
    if "spend" not in engine.actor.rights:
        raise Denied("a search of X needs the spend right")
    if not any(ways := access(engine, asked=True)):
        raise UsageError(NOT_CONFIGURED)
    return ways


def landing(engine: Engine, ref: Ref, query: Query, haul: Haul, watch: str = "") -> Iterator[Found]:
    yield from haul.found(engine, replace(ref, discovered=True))
    yield Checkpoint(*tables.X_HELD.at(_key(query, watch)), None)


def find(engine: Engine, ways: Access, query: Query, watch: str = "", reuse: bool = False) -> Haul:
    """With `reuse`, what the same search found a moment ago and has not stored is the answer."""
    store, key, haul = engine.store, _key(query, watch), Haul()
    held = tables.X_HELD.get(store, key)
    cursor = (tables.X_CURSORS.get(store, watch) if watch else None) or {}
    if held and reuse and (watch or held["until"] > time.time()):
        haul.add(held["ids"], [Post(**post) for post in held["posts"]])
        if not watch and held["complete"]:
            return haul
        if not watch:  # it was stopped part of the way, and goes on from there
            cursor = held.get("cursor", {})
            query = replace(query, limit=max(1, query.limit - len(haul.ids)))

    def save(cursor: Cursor, complete: bool = False) -> None:
        posts = [asdict(post) for post in haul.posts.values()]
        value = {
            "ids": haul.ids,
            "posts": posts,
            "complete": complete,
            "until": time.time() + HELD_SECONDS,
            "watch": watch,
            "cursor": cursor,
        }

        def write() -> None:
            lapsed = [k for k, v in tables.X_HELD.all(store).items() if v["until"] < time.time() and not v["watch"]]
            tables.X_HELD.put(store, {**dict.fromkeys(lapsed), key: value})
            tables.X_CURSORS.put(store, {watch: cursor} if watch else {})

        store.atomically(write)

    try:
        for reached in (_by_grok if ways.grok else _by_api)(engine, ways, query, haul, cursor):
            save(cursor := reached)
    except (SourceError, TransientError, BudgetSpent) as error:
        if not haul.ids:
            raise
        haul.fail(f"x:{query.text}", error)
    save(cursor, complete=not any(outcome.transient for outcome in haul.outcomes))
    return haul


def _key(query: Query, watch: str) -> str:
    return tables.X_HELD.prefix + digest(watch or query)


def _by_grok(engine: Engine, ways: Access, query: Query, haul: Haul, cursor: Cursor) -> Iterator[Cursor]:
    """Yields the cursor whenever the haul has grown. Grok only names posts; their text comes from X."""
    today = datetime.now(UTC).date().isoformat()
    since = date.fromisoformat(cursor["since_date"]) if "since_date" in cursor else query.from_date
    cited, haul.answer = grok.search(engine, replace(query, from_date=since))
    forgotten = tables.TOMBSTONES.get_many(engine.store, [urls.node_id(id) for id in cited])
    ids = [id for id in cited if urls.node_id(id) not in forgotten]
    paid_for = cursor.get("read", [])  # some of these are not stored, such as those by a forgotten person
    known = stored_posts(engine.store, ids) | haul.posts
    fresh, unread = Haul(), [id for id in ids if id not in known and id not in paid_for]
    haul.more = len(unread) > query.limit
    lookup.fetch(engine, ways, unread[: query.limit], fresh, wanted=False)
    cursor = cursor | {"read": [*paid_for, *fresh.ids][-REMEMBERED:]}
    fresh.ids = [id for id in fresh.ids if query.admits(fresh.posts[id].author)]
    lookup.complete(engine, ways, fresh)
    old = [id for id in ids if id in known and query.admits(known[id].author)]
    haul.add([id for id in ids if id in old or id in fresh.ids], [*(known[id] for id in old), *_with_context(fresh)])
    haul.outcomes += fresh.outcomes
    haul.deleted += fresh.deleted
    yield cursor if any(outcome.transient for outcome in fresh.outcomes) else cursor | {"since_date": today}


def _with_context(haul: Haul) -> list[Post]:
    posts = [haul.posts[id] for id in haul.ids]
    return posts + [haul.posts[id] for p in posts for id in (p.reposts, p.quotes, p.replies_to) if id in haul.posts]


def _by_api(engine: Engine, ways: Access, query: Query, haul: Haul, cursor: Cursor) -> Iterator[Cursor]:
    """Yields the cursor after each page. Between pages it marks the gap that is still unread, below `until_id`."""
    newest = cursor.get("newest_id", "")
    position: dict[str, str] = {key: cursor[key] for key in ("since_id", "until_id") if key in cursor}
    wanted = query.limit
    while wanted > 0:
        try:
            page = api.search(engine, ways.token, query, wanted, position)
        except api.StaleCursor:
            if not position:
                raise
            haul.note(f"x:{query.text}", "the last search was over a week ago, and X reaches back no further")
            position = {key: id for key, id in position.items() if key == "until_id" and "since_id" in position}
            continue
        haul.add(page.ids, page.posts)
        wanted -= len(page.ids) or api.SMALLEST_PAGE
        newest = max([newest or position.get("since_id", "0"), *page.ids], key=int)
        if page.next_token and wanted > 0:
            position["next_token"] = page.next_token
            gap = {key: id for key, id in position.items() if key != "next_token"} | {"newest_id": newest}
            yield gap | {"until_id": min(page.ids, key=int)} if page.ids else gap
            continue
        if page.next_token:
            haul.more = True
            haul.note(f"x:{query.text}", f"more posts match; only the newest {query.limit} or so were read")
        filled_gap, position = "until_id" in position, {"since_id": newest} if int(newest) else {}
        yield dict(position)
        if not filled_gap:
            return
