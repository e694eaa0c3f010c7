"""X API v2: posts by id, and recent search. Each post and user that it gives is paid for from the daily budget."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import httpcore

from graftwork.access import spend
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import GraftworkError, SourceError, TransientError, reason
from graftwork.pipeline.sources import fetcher
from graftwork.pipeline.sources.x import v2
from graftwork.pipeline.sources.x.post import MALFORMED, Post
from graftwork.pipeline.sources.x.query import Query
from graftwork.pipeline.sources.x.settings import X

Parameters = Mapping[str, str | int]
PAGE = 10
"""The smallest that a search allows. A request reserves its worst case, so a larger one would seldom fit a budget."""
MOST_PER_ENTRY = 3
"""A post can come with the one that it quotes and the one that it replies to, each with its author."""


class Vocabulary(NamedTuple):
    parameter: str
    fields: str
    context: str
    """The expansions that bring the posts which an entry refers to."""


TWEET_NAMES = Vocabulary(
    "tweet.fields",
    "article,author_id,conversation_id,created_at,entities,in_reply_to_user_id,note_tweet,public_metrics,"
    "referenced_tweets",
    "referenced_tweets.id,referenced_tweets.id.author_id",
)
"""As X's guides have them. Only these bring the author of a quoted post, so they are tried first."""
POST_NAMES = Vocabulary(
    "post.fields",
    "article,conversation_id,created_at,entities,note_post,public_metrics",
    "referenced_posts,in_reply_to_user_id",
)
"""As X's OpenAPI description has them."""


class Answer(NamedTuple):
    ids: list[str]
    """Of the posts asked for or found."""
    posts: list[Post]
    """Those, and the ones that came with them."""
    absent: dict[str, v2.Absence]
    next_token: str


class StaleCursor(SourceError):
    """Recent search reaches back a week, and refuses an older `since_id` or `until_id`."""


class NamesRefused(SourceError):
    """X does not know the fields or expansions by these names."""


class CreditsSpent(spend.BudgetSpent):
    """The account at X can pay for no more. As with our own budget, nothing is wrong with the posts asked for."""


def lookup(engine: Engine, token: str, ids: Sequence[str]) -> Answer:
    return _get(engine, token, "/2/tweets", {"ids": ",".join(ids)}, len(ids))


def search(engine: Engine, token: str, query: Query, position: Mapping[str, str]) -> Answer:
    """One page, newest first. `position` holds any of since_id, until_id and next_token."""
    parameters: dict[str, str | int] = {"query": _with_operators(query), "max_results": PAGE, **position}
    if query.start:
        parameters["start_time"] = clock.stamp(query.start)
    if query.end:
        parameters["end_time"] = clock.stamp(query.end)
    return _get(engine, token, "/2/tweets/search/recent", parameters, PAGE)


def _with_operators(query: Query) -> str:
    if query.allowed:
        authors = " OR ".join(f"from:{handle}" for handle in query.allowed)
        return f"({query.text}) ({authors})"
    if query.excluded:
        authors = " ".join(f"-from:{handle}" for handle in query.excluded)
        return f"({query.text}) {authors}"
    return query.text


def _get(engine: Engine, token: str, path: str, parameters: Parameters, entries: int) -> Answer:
    """Asks by the names that X takes, and for the posts' context only if the budget covers the most that it can be."""
    config = engine.settings.read(X)
    entries_usd = entries * (config.usd_per_post + config.usd_per_user)
    with_context = spend.left(engine) >= entries_usd * MOST_PER_ENTRY
    most_usd = entries_usd * MOST_PER_ENTRY if with_context else entries_usd

    def ask(names: Vocabulary) -> Answer:
        expansions = f"author_id,{names.context}" if with_context else "author_id"
        wanted = {names.parameter: names.fields, "expansions": expansions, "user.fields": "name,username"}
        return _paid_request(engine, token, path, {**parameters, **wanted}, most_usd)

    refused: set[Vocabulary] = engine.cached("names that X refuses", config.api_url, set)
    if TWEET_NAMES not in refused:
        try:
            return ask(TWEET_NAMES)
        except NamesRefused:
            refused.add(TWEET_NAMES)
    return ask(POST_NAMES)


def _paid_request(engine: Engine, token: str, path: str, parameters: Parameters, most_usd: float) -> Answer:
    config = engine.settings.read(X)
    url = config.api_url.rstrip("/") + path
    headers = {"Authorization": f"Bearer {token}"}
    with spend.charge(engine, most_usd, "X API") as cost:
        try:
            response = fetcher.fetch(engine, url, service=True, headers=headers, params=parameters, check=False)
        except GraftworkError as error:
            if not _may_have_been_answered(error):
                cost.usd = 0
            raise
        if response.status != 200:
            cost.usd = 0
            raise _refusal(response)
        try:
            body = response.json()
            page = v2.Page(body)
            post_ids = {entry["id"] for entry in page.entries} | page.included.keys()
            cost.usd = len(post_ids) * config.usd_per_post + len(page.users) * config.usd_per_user
            return _answer(body, page)
        except MALFORMED as error:
            raise SourceError(f"X's answer cannot be used: {reason(error)}") from error


def _may_have_been_answered(error: GraftworkError) -> bool:
    return isinstance(error.__cause__, httpcore.ReadTimeout | httpcore.ReadError | httpcore.RemoteProtocolError)


def _answer(body: Any, page: v2.Page) -> Answer:
    absent = v2.absences(body)
    if not page.entries and "meta" not in body and not absent:
        raise SourceError(_words(body) or "there is no post in it")
    answer = Answer([], [], absent, str(body.get("meta", {}).get("next_token") or ""))
    for entry in page.entries:
        posts = page.posts(entry)
        answer.ids.append(posts[0].id)
        answer.posts.extend(posts)
    for post in answer.posts:
        if not post.bare:
            post.cut = False  # the whole text was asked for, so an ellipsis is the author's own
    return answer


def _refusal(response: fetcher.Response) -> GraftworkError:
    try:
        words = _words(response.json())
    except MALFORMED:
        words = ""
    status = response.status
    said = f"X answered {status}: {words}" if words else f"X answered {status}"
    if status == 402:
        return CreditsSpent(f"{said} (the account's credits have run out; add some in X's developer console)")
    if status == 429 and "cap" in words.lower():
        return CreditsSpent(f"{said} (the account's usage cap, which waiting a few minutes does not lift)")
    if status == 429:
        wait = _seconds_to_reset(response)
        return TransientError(f"{said}; try again in {wait:.0f} s", wait)
    if status >= 500:
        return TransientError(said, fetcher.retry_after(response))
    if status == 401:
        return SourceError(f"{said}; check the bearer token")
    if status == 400 and (TWEET_NAMES.parameter in words or "referenced_tweets" in words):
        return NamesRefused(said)
    if status == 400 and ("since_id" in words or "until_id" in words):
        return StaleCursor(said)
    return SourceError(said)


def _seconds_to_reset(response: fetcher.Response) -> float:
    reset = response.headers.get("x-rate-limit-reset", "")
    if reset.isdecimal():
        return min(max(1.0, int(reset) - time.time()), 86400)
    return fetcher.retry_after(response) or 900


def _words(body: Any) -> str:
    messages = [str(error.get("message") or error.get("detail") or "") for error in body.get("errors") or ()]
    messages = messages or [body.get("title"), body.get("detail")]
    return " ".join(dict.fromkeys(filter(None, messages)))[:300]
