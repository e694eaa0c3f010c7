"""X API v2: posts by id, and recent search. Each post that it gives is paid for from the daily budget."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graftwork.access import spend
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, SourceError, TransientError, reason
from graftwork.pipeline.sources import fetcher
from graftwork.pipeline.sources.x import v2
from graftwork.pipeline.sources.x.post import MALFORMED, Post
from graftwork.pipeline.sources.x.query import Query
from graftwork.pipeline.sources.x.settings import X

FIELDS = {
    "tweet.fields": "article,author_id,conversation_id,created_at,entities,in_reply_to_user_id,note_tweet,"
    "public_metrics,referenced_tweets",
    "expansions": "author_id,referenced_tweets.id,referenced_tweets.id.author_id",
    "user.fields": "name,username",
}
PAGE = 25
"""X allows 100, but a call reserves its worst case, and that of 100 posts is more than the default budget."""
SMALLEST_PAGE = 10
MOST_PER_ENTRY = 3
"""A post can come with the one that it quotes and the one that it replies to."""


class Answer(NamedTuple):
    ids: list[str]
    """Of the posts asked for or found."""
    posts: list[Post]
    """Those, and the ones that came with them."""
    absent: dict[str, tuple[bool, str]]
    next_token: str


class StaleCursor(SourceError):
    """Recent search reaches back a week, and refuses an older `since_id` or `until_id`."""


def lookup(engine: Engine, token: str, ids: Sequence[str]) -> Answer:
    return _get(engine, token, "/2/tweets", {"ids": ",".join(ids)}, len(ids))


def search(engine: Engine, token: str, query: Query, wanted: int, position: Mapping[str, str]) -> Answer:
    """One page, newest first. `position` holds any of since_id, until_id and next_token."""
    size, text = max(SMALLEST_PAGE, min(wanted, PAGE)), query.text
    if query.allowed:
        text = f"({text}) ({' OR '.join(f'from:{handle}' for handle in query.allowed)})"
    elif query.excluded:
        text = f"({text}) {' '.join(f'-from:{handle}' for handle in query.excluded)}"
    times = {key: clock.stamp(at) for key, at in (("start_time", query.start), ("end_time", query.end)) if at}
    return _get(
        engine, token, "/2/tweets/search/recent", {"query": text, "max_results": size, **times, **position}, size
    )


def _get(engine: Engine, token: str, path: str, params: Mapping[str, str | int], most: int) -> Answer:
    config = engine.settings.read(X)
    with spend.charge(engine, most * MOST_PER_ENTRY * config.usd_per_post, "X API") as cost:
        try:
            url, headers = config.api_url.rstrip("/") + path, {"Authorization": f"Bearer {token}"}
            response = fetcher.fetch(
                engine, url, service=True, headers=headers, params={**params, **FIELDS}, check=False
            )
        except GraftworkError as error:
            cost.usd *= "did not finish" in str(error)  # only an answer that was under way can have been billed
            raise
        if response.status != 200:
            cost.usd = 0
            raise _refusal(response)
        try:
            page = v2.Page(body := response.json())
            cost.usd = len({entry["id"] for entry in page.entries} | page.included.keys()) * config.usd_per_post
            if not page.entries and "meta" not in body and not v2.absences(body):
                raise SourceError(_words(body) or "there is no post in it")
            posts = [page.posts(entry) for entry in page.entries]
            for post in (post for some in posts for post in some if not post.bare):
                post.cut = False  # the whole text was asked for, so an ellipsis is the author's own
            next_token = str(body.get("meta", {}).get("next_token") or "")
            return Answer(
                [some[0].id for some in posts], [p for some in posts for p in some], v2.absences(body), next_token
            )
        except MALFORMED as error:
            raise SourceError(f"X's answer cannot be used: {reason(error)}") from error


def _refusal(response: fetcher.Response) -> GraftworkError:
    try:
        words = _words(response.json())
    except MALFORMED:
        words = ""
    said = f"X answered {response.status}" + (f": {words}" if words else "")
    if response.status == 429 and "cap" in words.lower():
        return SourceError(f"{said} (the account's usage cap, which waiting a few minutes does not lift)")
    if response.status == 429:
        reset = response.headers.get("x-rate-limit-reset", "")
        wait = min(max(1.0, int(reset) - time.time()), 86400) if reset.isdecimal() else fetcher.retry_after(response)
        return TransientError(f"{said}; try again in {wait or 900:.0f} s", wait or 900)
    if response.status >= 500:
        return TransientError(said, fetcher.retry_after(response))
    if response.status == 401:
        return SourceError(f"{said}; check the bearer token")
    return (
        StaleCursor(said)
        if response.status == 400 and ("since_id" in words or "until_id" in words)
        else SourceError(said)
    )


def _words(body: Any) -> str:
    told = [str(error.get("message") or error.get("detail") or "") for error in body.get("errors") or ()]
    return " ".join(dict.fromkeys(filter(None, told or [body.get("title"), body.get("detail")])))[:300]
