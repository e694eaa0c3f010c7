"""GitHub, through its REST API: searches, and single repositories."""

import math
import re
import threading
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.core.settings import secret
from graftwork.errors import SourceError, TransientError
from graftwork.pipeline.sources import politeness, receipts
from graftwork.pipeline.sources.fetcher import Refused, Response, Web, fetch, retry_after
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.ids import github_repository, host_of, repository_id
from graftwork.pipeline.sources.repository import depth, overview
from graftwork.pipeline.sources.repository.selection import select
from graftwork.pipeline.sources.repository.snapshot import File, Snapshot

PAGE = 100
MOST_RESULTS = 1000
"""The API gives no more."""
ABOUT = "full_name", "description", "topics", "pushed_at", "default_branch", "private", "license"
NO_SUCH_REPOSITORY = "GitHub has no such repository, or it is private (see the setting github.token)"
LINK_MODE = "120000"
RAW_PAUSE = 0.05
THROTTLED = re.compile(r"(?i)rate limit|abuse detection")
FIRST_WAIT = 60.0
LONGEST_WAIT = 3600.0
"""Where a limit comes with no time, GitHub asks for a minute's wait, and for longer each time that it recurs."""


class RateLimited(TransientError):
    """Nothing is wrong, but GitHub takes no more requests for now."""


@dataclass(frozen=True)
class Github:
    SECTION: ClassVar[str] = "github"
    api: str = "https://api.github.com"
    raw: str = "https://raw.githubusercontent.com"
    token: str = ""
    results: int = 20


class InDepth(NamedTuple):
    """A request to read a repository's docs, changelog and modules."""

    commit: str | None
    branch: str
    is_private: bool
    is_named: bool


@dataclass
class _Standing:
    """Where this process stands with the API."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    requests_left: int | None = None
    next_wait: float = FIRST_WAIT


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    name = github_repository(ref.location)
    if not name:
        yield from _search(engine, ref, ref.location.partition(":")[2])
        return
    if "in_depth" in ref.data:
        yield from _in_depth(engine, ref, name, InDepth(**ref.data["in_depth"]))
        return
    about = ref.data.get("about") or about_repository(engine, name)
    version = [about.get(key) for key in ("pushed_at", "description", "topics")]
    however_found = replace(ref, data=ref.data | {"about": 0})
    yield from receipts.once(engine, however_found, version, _repository(engine, ref, about))


def about_repository(engine: Engine, name: str) -> dict[str, Any]:
    """Its `full_name` is the present one, if it has been renamed."""
    about = ask(engine, f"repos/{name}")
    if about is None or not _may_see(engine, about):
        raise SourceError(NO_SUCH_REPOSITORY)
    return {key: about.get(key) for key in ABOUT}


def ask(engine: Engine, path: str, params: dict[str, Any] | None = None) -> Any:
    """The API's JSON answer, or None for what is missing or empty."""
    settings = engine.settings.read(Github)
    headers = {"accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28"}
    if settings.token:
        headers["authorization"] = f"Bearer {secret(settings.token)}"
    url = f"{settings.api.rstrip('/')}/{path}"
    # One at a time, as GitHub asks, so that no request follows one that met a limit.
    with _standing(engine).lock:
        response = _fetch(engine, url, params=params, headers=headers)
        _obey_limits(engine, response)
    if response.status in (404, 409):
        return None
    try:
        return response.checked().json()
    except Refused as refusal:
        raise SourceError(f"GitHub answered {response.status}: {_message(response)}".rstrip(": ")) from refusal


def requests_left(engine: Engine) -> int | None:
    """In this hour, as the API last said."""
    return _standing(engine).requests_left


def raw_text(engine: Engine, repository: str, path: str) -> str:
    """A file on a public repository's default branch. Empty if there is none."""
    return (_raw(engine, repository, "HEAD", path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _raw(engine: Engine, repository: str, commit: str, path: str, pause: float | None = None) -> bytes | None:
    address = engine.settings.read(Github).raw.rstrip("/")
    url = f"{address}/{repository}/{quote(commit)}/{quote(path)}"
    response = _fetch(engine, url, pause=pause)
    if response.status == 404:
        return None
    if response.status == 429:
        wait = retry_after(response) or FIRST_WAIT
        politeness.leave_alone(engine, host_of(address), wait)
        raise _limit_reached(engine, wait)
    return response.checked().body


def _fetch(engine: Engine, url: str, **options: Any) -> Response:
    """Whatever the server answers. No request is made while a limit that was met earlier lasts."""
    try:
        return fetch(engine, url, service=True, check=False, **options)
    except TransientError as error:
        if error.retry_after is None:
            raise
        raise _limit_reached(engine, error.retry_after) from error


def paths_in(tree: dict[str, Any] | None) -> list[str]:
    return [entry["path"] for entry in (tree or {}).get("tree", ()) if entry["type"] == "blob"]


def _standing(engine: Engine) -> _Standing:
    return engine.cached("standing with GitHub", None, _Standing)


def _obey_limits(engine: Engine, response: Response) -> None:
    """Keep every worker away from the API while a limit lasts. Raises RateLimited if this request met one."""
    settings = engine.settings.read(Github)
    standing = _standing(engine)
    left = response.headers.get("x-ratelimit-remaining", "")
    if left.isdecimal() and response.headers.get("x-ratelimit-resource", "core") == "core":
        standing.requests_left = int(left)
    wait = retry_after(response)
    is_limited = response.status == 429
    if response.status == 403:
        is_limited = wait is not None or THROTTLED.search(_message(response)) is not None
    if not is_limited:
        standing.next_wait = FIRST_WAIT
        if left == "0" and wait:
            politeness.leave_alone(engine, host_of(settings.api), wait)
        return
    if wait is None:
        wait = standing.next_wait
        standing.next_wait = min(2 * wait, LONGEST_WAIT)
    politeness.leave_alone(engine, host_of(settings.api), wait)
    raise _limit_reached(engine, wait)


def _limit_reached(engine: Engine, wait: float) -> RateLimited:
    remedy = "" if engine.settings.read(Github).token else "; the setting github.token raises it"
    return RateLimited(f"GitHub's rate limit is reached for {wait:.0f} s{remedy}", wait)


def _message(response: Response) -> str:
    return str(response.json().get("message", "")) if response.body.startswith(b"{") else ""


def _may_see(engine: Engine, about: dict[str, Any]) -> bool:
    """The token is the operator's, so it opens no private repository to a remote caller."""
    return not (about.get("private") and engine.actor.remote)


def _search(engine: Engine, ref: Ref, query: str) -> Iterator[Found]:
    wanted = min(engine.settings.read(Github).results, MOST_RESULTS)
    asked: dict[str, Any] = {"q": query, "per_page": min(PAGE, wanted)}
    if ref.watch:  # the best matches seldom change
        asked["sort"] = "updated"
    count = 0
    total = 0
    for number in range(1, math.ceil(wanted / PAGE) + 1):
        page = ask(engine, "search/repositories", asked | {"page": number}) or {}
        total = page.get("total_count", 0)
        hits = page.get("items", [])[: wanted - count]
        if page.get("incomplete_results"):
            yield Outcome("skipped", ref.location, "GitHub's search ran out of time, so results may be missing", 0)
        yield from (_found(hit) for hit in hits if _may_see(engine, hit))
        count += len(hits)
        if not hits or count >= total:
            break
    if not count:
        yield Outcome("skipped", ref.location, "it found nothing", times=0)
    elif count < total:
        yield Outcome("skipped", ref.location, f"the first {count} of {total:,} results were read (github.results)", 0)


def _found(hit: dict[str, Any]) -> Ref:
    about = {key: hit.get(key) for key in ABOUT}
    return Ref("github", f"https://github.com/{hit['full_name']}", remote=True, discovered=True, data={"about": about})


def _repository(engine: Engine, ref: Ref, about: dict[str, Any]) -> Iterator[Found]:
    """Its other files are read if the user named it, and else only if its README is promising."""
    name = about["full_name"]
    is_private = bool(about.get("private"))
    readme = b64decode((ask(engine, f"repos/{name}/readme") or {}).get("content") or "")
    branch = about.get("default_branch") or "HEAD"
    snapshot = _snapshot(engine, name, branch, is_private)
    item = overview.describe(snapshot, ref, readme, about.get("description") or "")
    item.published_at = stamp_of(about.get("pushed_at"))
    item.props["topics"] = about.get("topics") or None
    licence = (about.get("license") or {}).get("spdx_id")
    item.props["licence"] = None if licence == "NOASSERTION" else licence
    is_named = bool(ref.watch) or not (ref.discovered or ref.group or ref.leaf)
    request = InDepth(snapshot.commit, branch, is_private, is_named)
    rest = Ref("github", snapshot.source, True, ref.discovered, {"in_depth": request._asdict()})
    if not select(snapshot.files).roles:
        yield item
    elif is_named:
        yield from (item, rest)
    else:
        yield replace(item, follow=[rest])


def _in_depth(engine: Engine, ref: Ref, name: str, request: InDepth) -> Iterator[Found]:
    if not _may_see(engine, {"private": request.is_private}):
        raise SourceError(NO_SUCH_REPOSITORY)
    if outcome := depth.unchanged(engine, ref, repository_id("github.com", name), request.commit, request.is_named):
        yield outcome
        return
    snapshot = _snapshot(engine, name, request.commit or request.branch, request.is_private)
    yield from depth.read(engine, ref, snapshot, request.is_named)


def _snapshot(engine: Engine, name: str, revision: str, is_private: bool) -> Snapshot:
    """Asked for the tree of a branch, the API answers with the hash of its last commit."""
    tree = ask(engine, f"repos/{name}/git/trees/{quote(revision)}", {"recursive": 1}) or {}
    commit = tree.get("sha")
    files = {}
    for entry in tree.get("tree", ()):
        if entry["type"] == "blob" and entry.get("mode") != LINK_MODE:
            files[entry["path"]] = File(entry.get("size", 0), entry.get("sha", ""))
    url = f"https://github.com/{name}"
    content = partial(_content, engine, name, commit or revision, is_private)
    is_complete = not tree.get("truncated")
    return Snapshot(repository_id("github.com", name), name, url, files, content, commit, None, url, is_complete)


def _content(engine: Engine, name: str, revision: str, is_private: bool, path: str) -> bytes:
    """From the host of raw files, which costs none of the API's requests, if it serves this repository."""
    settings = engine.settings.read(Github)
    is_another_server = settings.api != Github.api and settings.raw == Github.raw
    if is_private or is_another_server:
        answer = ask(engine, f"repos/{name}/contents/{quote(path)}", {"ref": revision})
        data = b64decode(answer.get("content") or "") if answer else None
    else:
        data = _raw(engine, name, revision, path, min(RAW_PAUSE, engine.settings.read(Web).pause))
    if data is None:
        raise SourceError("GitHub lists this file, but does not give it")
    return data
