"""GitHub, through its REST API: searches, and single repositories."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar
from urllib.parse import quote

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.core.settings import secret
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import politeness, receipts
from graftwork.pipeline.sources.fetcher import Refused, fetch, retry_after
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.ids import github_repository, host_of, repository_id
from graftwork.pipeline.sources.repository import describe

PAGE = 100
MOST_RESULTS = 1000
"""The API gives no more."""


@dataclass(frozen=True)
class Github:
    SECTION: ClassVar[str] = "github"
    api: str = "https://api.github.com"
    token: str = ""
    results: int = 20


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    if name := github_repository(ref.location):
        about = ref.data.get("about") or _get(engine, f"repos/{name}")
        if about is None or (about.get("private") and engine.actor.remote):  # the token is the operator's
            raise SourceError("GitHub has no such repository, or it is private (see the setting github.token)")
        yield from receipts.once(
            engine, replace(ref, data=ref.data | {"about": 0}), _version(about), _one(engine, ref, about)
        )
    else:
        yield from _search(engine, ref, ref.location.partition(":")[2])


def _version(about: dict[str, Any]) -> list[Any]:
    return [about.get(key) for key in ("pushed_at", "description", "topics")]


def _search(engine: Engine, ref: Ref, query: str) -> Iterator[Found]:
    """By best match; under a watch, the most recently updated, since the best matches seldom change."""
    wanted = min(engine.settings.read(Github).results, MOST_RESULTS)
    asked: dict[str, Any] = {"q": query, "per_page": min(PAGE, wanted)} | ({"sort": "updated"} if ref.watch else {})
    count = total = 0
    for number in range(1, -(-wanted // PAGE) + 1):
        page = _get(engine, "search/repositories", asked | {"page": number}) or {}
        total, hits = page.get("total_count", 0), page.get("items", [])[: wanted - count]
        if page.get("incomplete_results"):
            yield Outcome("skipped", ref.location, "GitHub's search ran out of time, so results may be missing", 0)
        for hit in (hit for hit in hits if not (hit.get("private") and engine.actor.remote)):
            about = {key: hit.get(key) for key in ("full_name", "description", "topics", "pushed_at", "default_branch")}
            yield Ref("github", f"https://github.com/{hit['full_name']}", True, True, {"about": about})
        count += len(hits)
        if not hits or count >= total:
            break
    if not count or count < total:
        why = f"the first {count} of {total:,} results were read (github.results)" if count else "it found nothing"
        yield Outcome("skipped", ref.location, why, times=0)


def _one(engine: Engine, ref: Ref, about: dict[str, Any]) -> Iterator[Item]:
    name = about["full_name"]
    readme = _get(engine, f"repos/{name}/readme") or {}
    tree = (
        _get(engine, f"repos/{name}/git/trees/{quote(about.get('default_branch') or 'HEAD')}", {"recursive": 1}) or {}
    )
    paths = [entry["path"] for entry in tree.get("tree", ()) if entry["type"] == "blob"]
    id, url = repository_id("github.com", name), f"https://github.com/{name}"
    item = describe(id, name, b64decode(readme.get("content") or ""), paths, ref, url, about.get("description") or "")
    item.props |= {"url": url, "topics": about.get("topics") or None, "published_at": stamp_of(about.get("pushed_at"))}
    yield item


def _get(engine: Engine, path: str, params: dict[str, Any] | None = None) -> Any:
    """The JSON answer, or None for what is missing or empty."""
    settings = engine.settings.read(Github)
    headers = {"accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28"}
    if settings.token:
        headers["authorization"] = f"Bearer {secret(settings.token)}"
    try:
        return fetch(engine, f"{settings.api.rstrip('/')}/{path}", params=params, headers=headers, service=True).json()
    except Refused as refusal:
        response = refusal.response
        if response.status in (404, 409):
            return None
        if (wait := retry_after(response)) is not None:
            politeness.leave_alone(engine, host_of(settings.api), wait)
            remedy = "" if settings.token else "; the setting github.token raises it"
            raise TransientError(f"GitHub's rate limit is reached for {wait:.0f} s{remedy}", wait) from refusal
        said = response.json().get("message", "") if response.body.startswith(b"{") else ""
        raise SourceError(f"GitHub answered {response.status}: {said}".rstrip(": ")) from refusal
