"""Finds each direct dependency's newer versions and source repository, and hands each repository to `releases`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from graftwork.code.dependencies import Dependency, environment, versions
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.errors import SourceError, TransientError, reason
from graftwork.pipeline.sources.deps import note, progress, selection
from graftwork.pipeline.sources.deps.settings import PAUSE, TARGET, Deps
from graftwork.pipeline.sources.deps.wanted import Wanted
from graftwork.pipeline.sources.fetcher import Refused, fetch
from graftwork.pipeline.sources.politeness import PER_HOST

ON_GITHUB = re.compile(r"(?i)github(?:\.com[/:]|:)(?!sponsors/|orgs/)([\w-]+/\.?[\w-][\w.-]*?)(?:\.git)?(?:[/#?\s]|$)")
UNKNOWN = "deps.dev does not know them"
NO_REPOSITORY = "they name no source repository on GitHub"


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    oldest = _oldest_of_each(selection.choose(engine, ref).public)
    finder = _Finder(engine, selection.visible_root(engine))
    with ThreadPoolExecutor(PER_HOST) as pool:
        found = list(pool.map(finder.find, oldest))

    by_repository = defaultdict(list)
    without = defaultdict(list)
    for wanted in found:
        if wanted and wanted.repository and not wanted.is_current:
            by_repository[wanted.repository].append(wanted)
        elif wanted and not wanted.is_current:
            without[NO_REPOSITORY if wanted.published else UNKNOWN].append(wanted.name)
    if current := sum(bool(wanted and wanted.is_current) for wanted in found):
        yield note(f"{current} of {len(found)} direct dependencies are at their newest release")
    for why, names in without.items():
        yield note(f"found no release notes of {', '.join(names)}: {why}")
    yield from _unread(engine, ref, by_repository)
    if finder.failure:
        raise finder.failure


def _oldest_of_each(dependencies: list[Dependency]) -> list[Dependency]:
    """Where parts of the project differ, the one that is furthest behind has the most to read."""
    oldest: dict[tuple[str, str], Dependency] = {}
    for dependency in filter(selection.wants_notes, dependencies):
        key = dependency.ecosystem, dependency.name
        other = oldest.setdefault(key, dependency)
        order = versions.compare(dependency.ecosystem, _floor(dependency), _floor(other))
        if order == -1 or not _floor(other):
            oldest[key] = dependency
    return list(oldest.values())


def _floor(dependency: Dependency) -> str:
    return dependency.version or versions.lower_bound(dependency.ecosystem, dependency.requirement)


def _unread(engine: Engine, ref: Ref, by_repository: dict[str, list[Wanted]]) -> Iterator[Found]:
    """Repositories that were never read go first, so that every run gets further before GitHub's limit stops it."""
    waiting = []
    for repository, packages in by_repository.items():
        replay = None if ref.fresh else progress.recall(engine, repository, packages, ref.discovered)
        if replay is None:
            waiting.append(repository)
        else:
            yield from replay
    waiting.sort(key=lambda repository: progress.was_read(engine, repository))
    for position, repository in enumerate(waiting, 1):
        packages = by_repository[repository]
        data = {"packages": [asdict(package) for package in packages], "others": len(waiting) - position}
        location = f"{TARGET}: release notes of {', '.join(package.name for package in packages)}"
        yield Ref("deps.releases", location, True, ref.discovered, data, group=ref.group)


class _Finder:
    """Asks deps.dev until it fails, and falls back on what is installed in the project's folder."""

    def __init__(self, engine: Engine, root: Path | None) -> None:
        self.engine = engine
        self.settings = engine.settings.read(Deps)
        self.root = root
        self.failure: TransientError | SourceError | None = None

    def find(self, dependency: Dependency) -> Wanted | None:
        """None if deps.dev is needed and has failed."""
        wanted = Wanted(dependency.ecosystem, dependency.name, _floor(dependency))
        try:
            wanted = self._from_insights(wanted)
        except (TransientError, SourceError) as error:
            self.failure = self.failure or _blamed(error)
        if wanted.is_current:
            return wanted
        links = environment.links(self.root, dependency) if self.root else []
        repository = wanted.repository or _repository([dependency.name, *links])
        if self.failure and not repository:
            return None
        return replace(wanted, repository=repository, links=[link for link in links if "/blob/" in link])

    def _from_insights(self, wanted: Wanted) -> Wanted:
        path = f"systems/{wanted.ecosystem}/packages/{quote(wanted.name, safe='')}"
        listed = self._ask(path).get("versions") or []
        published = {each["versionKey"]["version"]: each.get("publishedAt") or "" for each in listed}
        if not published:
            return wanted
        default = next((each["versionKey"]["version"] for each in listed if each.get("isDefault")), "")
        newer = wanted.newer(published, default)
        if not newer:
            return replace(wanted, is_current=True)
        wanted = replace(wanted, published={version: published[version] for version in newer})
        repository = _repository([wanted.name])
        if not repository:
            repository = _repository(_source_links(self._ask(f"{path}/versions/{quote(newer[0], safe='')}")))
        return replace(wanted, repository=repository)

    def _ask(self, path: str) -> dict[str, Any]:
        if self.failure:
            raise self.failure
        try:
            answer = fetch(self.engine, f"{self.settings.insights.rstrip('/')}/v3/{path}", service=True, pause=PAUSE)
        except Refused as refusal:
            if refusal.response.status in (400, 404):
                return {}
            raise
        found = answer.json()
        return found if isinstance(found, dict) else {}


def _blamed(error: TransientError | SourceError) -> TransientError | SourceError:
    message = f"deps.dev failed, so some packages' notes were not looked for: {reason(error)}"
    return TransientError(message, error.retry_after) if isinstance(error, TransientError) else SourceError(message)


def _source_links(version: dict[str, Any]) -> list[str]:
    """The version's links, with those to its source first."""
    projects = [(each.get("relationType"), each["projectKey"]["id"]) for each in version.get("relatedProjects") or ()]
    links = [(each.get("label"), each.get("url", "")) for each in version.get("links") or ()]
    return [link for _, link in sorted(projects + links, key=lambda pair: pair[0] != "SOURCE_REPO")]


def _repository(links: list[str]) -> str:
    return next((found[1].lower() for link in links if (found := ON_GITHUB.search(link))), "")
