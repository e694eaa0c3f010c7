"""Reads release notes from one repository on GitHub: its releases and, for what those lack, its changelog.

With no token GitHub's API takes 60 requests an hour. So a repository costs one, and more only while enough are left
for the repositories that wait. Files come from the host of raw content, which the limit does not count.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.graph.model import digest
from graftwork.pipeline.sources import github
from graftwork.pipeline.sources.deps import changelog, note, progress
from graftwork.pipeline.sources.deps.settings import Deps
from graftwork.pipeline.sources.deps.wanted import Wanted
from graftwork.pipeline.sources.formats import markup
from graftwork.pipeline.sources.formats.dates import stamp_of

MOST_PAGES = 5
RESERVE = 4
"""Requests that are left unspent, since a repository that was renamed costs two."""
SAME_RELEASE_DAYS = 14
POINTER = re.compile(r"(?i)change\s?log|release notes|changes|history|news|announcement|blog")
SHORT = 400
PUT_OFF = (
    "a dependency's release notes are put off, since GitHub's rate limit is reached; "
    "to read them, run `graftwork ingest deps` again in an hour"
)
WITH_A_TOKEN = ", or set GRAFTWORK_GITHUB_TOKEN"


class Notes(NamedTuple):
    text: str
    url: str
    published_at: str = ""

    @property
    def is_stub(self) -> bool:
        """Whether it only says where the real notes are."""
        words = re.sub(r"\S*://\S+", "", self.text).strip()
        has_entries = re.search(r"(?m)^\s*[-*+] .{15}", words) is not None
        return len(words) < 20 or (len(words) < SHORT and not has_entries and POINTER.search(self.text) is not None)


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    """At GitHub's limit a queued job waits. The operator at a terminal cannot, and is told what the next run reads."""
    try:
        yield from _read(ref, engine)
    except github.RateLimited:
        if not engine.is_direct:
            raise
        remedy = "" if engine.settings.read(github.Github).token else WITH_A_TOKEN
        yield Outcome("skipped", ref.location, PUT_OFF + remedy, transient=True)


def _read(ref: Ref, engine: Engine) -> Iterator[Found]:
    packages = [Wanted(**package) for package in ref.data["packages"]]
    most = engine.settings.read(Deps).releases
    repository = _Repository(engine, packages[0].repository, ref.data["others"])
    items = []
    remarks: list[str] = []
    is_complete = True
    for package in packages:
        notes = _notes_of(package, repository, most)
        chosen = package.chosen(notes, most)
        found = [_item(package, version, notes[version], ref) for version in chosen if version in notes]
        yield from found
        items += found
        remarks += _remarks(package, chosen, len(found))
        is_complete &= package.newest in notes
    if repository.failure and not is_complete:
        raise repository.failure
    yield from map(note, remarks)
    is_final = is_complete and not (repository.was_frugal or repository.failure)
    yield progress.record(engine, packages, items, remarks, is_final)


def _remarks(package: Wanted, chosen: list[str], found: int) -> Iterator[str]:
    if not found:
        yield f"found no release notes of {package.name} in the repository {package.repository}"
    elif found < len(chosen):
        yield f"found notes of {found} of the {len(chosen)} releases of {package.name} that were looked for"
    if found and len(chosen) < len(package.published):
        yield f"{package.name} has {len(package.published)} newer releases; {len(chosen)} are read (deps.releases)"


def _notes_of(package: Wanted, repository: "_Repository", most: int) -> dict[str, Notes]:
    """By version. Each further source is asked only if notes are still missing."""
    notes = _from_releases(package, repository.releases())

    def missing() -> list[str]:
        return [version for version in package.chosen(notes, most) if version not in notes or notes[version].is_stub]

    while package.published and not set(missing()) <= notes.keys() and repository.turn_page():
        notes = _from_releases(package, repository.releases())
    if notes and not missing():
        return notes
    links = [*package.links, *(each.text for each in notes.values())]
    in_files = _from_changelog(package, repository, changelog.likely_paths(package, links))
    if not in_files:
        paths = repository.paths()
        in_files = _from_changelog(package, repository, iter(changelog.listed_paths(package, paths)))
        in_files = _from_release_files(package, repository, paths, missing()) | in_files
    for version, found in in_files.items():
        if version not in notes or notes[version].is_stub:
            notes[version] = found
    return {version: found for version, found in notes.items() if found.text.strip()}


def _from_releases(package: Wanted, releases: list[dict[str, Any]]) -> dict[str, Notes]:
    by_tag = {each["tag_name"]: each for each in releases if not each.get("draft") and not each.get("prerelease")}
    notes: dict[str, Notes] = {}
    for tag, (written, names_package) in sorted(package.tagged(by_tag).items(), key=lambda pair: pair[1][1]):
        release = by_tag[tag]
        version = package.spelling_of(written)
        date = release.get("published_at") or ""
        # In a repository of several packages, a plain tag is this one's only if the two came out together.
        is_its_own = names_package or package.is_namesake or _is_near(date, package.published.get(version, ""))
        if version and is_its_own:
            notes[version] = Notes(release.get("body") or "", release.get("html_url") or "", date)
    return notes


def _is_near(first: str, second: str) -> bool:
    if not (first and second):
        return True
    return abs((datetime.fromisoformat(first) - datetime.fromisoformat(second)).days) <= SAME_RELEASE_DAYS


def _from_changelog(package: Wanted, repository: "_Repository", paths: Iterator[str]) -> dict[str, Notes]:
    """The releases in the first of the files that has any of those that are wanted."""
    for path in paths:
        sections = changelog.sections(repository.file(path), package)
        dates = changelog.dates(repository.file(path), package)
        notes = {}
        for written, text in sections.items():
            if version := package.spelling_of(written):
                notes[version] = Notes(text, repository.url_of(path), dates[written] or "")
        # A repository's general changelog is that of another package, unless it has reached this one's newest version.
        is_its_own = package.is_namesake or changelog.is_in_own_folder(package, path) or package.newest in notes
        if is_its_own and package.newer(notes):
            return notes
    return {}


def _from_release_files(
    package: Wanted, repository: "_Repository", paths: list[str], wanted: list[str]
) -> dict[str, Notes]:
    notes = {}
    for written, path in changelog.release_paths(package, paths).items():
        if (version := package.spelling_of(written)) in wanted:
            notes[version] = Notes(repository.file(path), repository.url_of(path))
    return notes


def _item(package: Wanted, version: str, notes: Notes, ref: Ref) -> Item:
    title = f"{package.name} {version}"
    id = f"article:{digest('release', package.ecosystem, package.name, version.removeprefix('v'))}"
    text = markup.markdown(f"# {title}\n\n{notes.text}".replace("\r\n", "\n"))
    item = Item(id, "Article", title, text.text, notes.url, places=text.places)
    item.props = {"package": package.name, "ecosystem": package.ecosystem, "version": version, "url": notes.url}
    if published_at := stamp_of(package.published.get(version) or notes.published_at):
        item.published_at = published_at
    item.discovered = ref.discovered
    item.group = ref.group
    return item


class _Repository:
    """Fetches each thing once for all of its packages. If the API fails, files are still read."""

    def __init__(self, engine: Engine, name: str, others: int) -> None:
        self.engine = engine
        self.name = name
        self.others = others
        """How many repositories wait behind this one."""
        self.failure: TransientError | SourceError | None = None
        self.was_frugal = False
        """Whether it left a request unmade, to stay within the limit."""
        self._pages: list[list[dict[str, Any]]] = []
        self._paths: list[str] | None = None
        self._files: dict[str, str] = {}

    def releases(self) -> list[dict[str, Any]]:
        if not self._pages:
            self._read_page()
        return [release for page in self._pages for release in page]

    def turn_page(self) -> bool:
        has_more = len(self._pages[-1]) == github.PAGE and len(self._pages) < MOST_PAGES and self._can_spare()
        if has_more:
            self._read_page()
        return has_more

    def paths(self) -> list[str]:
        if self._paths is None and self._can_spare():
            self._paths = github.paths_in(self._ask("git/trees/HEAD", {"recursive": 1}))
        return self._paths or []

    def file(self, path: str) -> str:
        if path not in self._files:
            self._files[path] = github.raw_text(self.engine, self.name, path)
        return self._files[path]

    def url_of(self, path: str) -> str:
        return f"https://github.com/{self.name}/blob/HEAD/{quote(path)}"

    def _read_page(self) -> None:
        page = self._ask("releases", {"per_page": github.PAGE, "page": len(self._pages) + 1})
        self._pages.append(page if isinstance(page, list) else [])

    def _can_spare(self) -> bool:
        left = github.requests_left(self.engine)
        can_spare = not self.failure and (left is None or left > self.others + RESERVE)
        self.was_frugal |= not can_spare
        return can_spare

    def _ask(self, path: str, params: dict[str, Any]) -> Any:
        try:
            return github.ask(self.engine, f"repos/{self.name}/{path}", params)
        except (TransientError, SourceError) as error:
            self.failure = error
            return None
