"""Tells whether a text is news of a package, of which one, and of which release.

A package's name counts only where a name is expected, as in "Announcing Rich 13.0". So an ordinary word that is also
a package's name is never a match by itself.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from graftwork.pipeline.news.authorship import OPENING, OWN_LINK, author_of, could_be_history_of
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.reading.outline import RELEASE_HEADING, VERSION
from graftwork.pipeline.news.shapes import NewsItem

NEWS_WORD = re.compile(
    r"(?i)\b(?:release[sd]?|change ?logs?|changes|what'?s ?new|migrat\w+|upgrad\w+|porting|deprecat\w+|announc\w+"
    r"|is out|is here|now available|breaking|history|news)\b"
)
FILLER = re.compile(
    r"(?i)(?<![\w./@-])(?:release[sd]?|notes?|change ?logs?|changes|what'?s ?new|migrat\w+|upgrad\w+|porting|guide"
    r"|deprecat\w+|announc\w+|introducing|breaking|history|news|is|out|here|now|available|has|been|in|to|from|for|of|the|a"
    r"|summary|new|version|apis?|features|stable|final|lts|current|welcome|your|code|how|and|documentation|docs|security|issued)"
    r"(?![\w/@-]|\.\w)"
)
DATE = re.compile(r"(?i)\d{4}-\d\d-\d\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?,? \d{4}")
ANY_VERSION = re.compile(rf"(?<![\w.])[vV]?(?P<version>{VERSION}|\d{{1,3}})(?:\.x)?(?!\.?\w)")
SEGMENT_BREAK = re.compile(r" [-–—|·] |[:!] ")
FIRST_HEADING = re.compile(r"(?m)^(?:#{1,3} +(.+)|(\w.+)\n[=#*]{3,}$)")
LEADING_NAME = re.compile(
    rf"(?P<name>[\w@./-]+(?: [A-Z][\w.]*){{0,2}}) [vV]?(?P<version>{VERSION})(?!\.?\w| support| client| plugin| vs)"
)
REPOSITORY = re.compile(r"(?:github|gitlab|githubusercontent)\.com/[\w.-]+/([\w.-]+)")
HOST = re.compile(r"^https?://(?:www\.|docs\.|blog\.)?([\w-]+?)(?:project|-lang)?\.")
CURRENT_MODULE = re.compile(r"currentmodule:: (\w+)")
MOST_TEXT_FOR_A_LINK = 5000
"""Characters. A changelog links to its own repository all the time, and to others now and then."""


@dataclass(frozen=True)
class Subject:
    name: str
    """As the text writes it. It is empty for a changelog that does not say whose it is."""
    package: Package | None = None
    release: str = ""


class Title(NamedTuple):
    name: str
    release: str
    is_plainly_news: bool


def may_be_news(item: NewsItem) -> bool:
    """A quick test, which never looks at the project."""
    if "package" in item.props:
        return True
    top = f"{item.title}\n{_file_stem(item.source)}\n{item.text[:OPENING].lstrip().partition(chr(10))[0]}"
    return bool(NEWS_WORD.search(top) or re.search(r"\d\.\d|\b[vV]\d", top))


def subject_of(item: NewsItem, stack: Stack) -> Subject | None:
    """None if the text is not a package's own account of its changes."""
    if name := item.props.get("package"):
        return Subject(name, stack.named(name, item.props.get("ecosystem", "")), item.props.get("version") or "")

    in_text = [title for line in _headlines(item) for title in _titles_in(line)]
    in_file_name = list(_titles_in(_spaced(_file_stem(item.source))))
    if subject := _ours([*in_text, *in_file_name], item.title, stack):
        return subject
    for title in in_text:
        if title.name and title.release and title.is_plainly_news:
            return Subject(title.name, None, title.release)

    nameless = next((title for title in [*in_text, *in_file_name] if not title.name), None)
    return _unnamed_subject(item, in_file_name, stack, nameless.release) if nameless else None


def release_under(headings: tuple[str, ...], subject: Subject, stack: Stack) -> str:
    """The release that a section is about. A heading such as "PostgreSQL 9.4" is about something else."""
    for heading in reversed(headings):
        found = RELEASE_HEADING.match(heading)
        if found and (not found["name"] or stack.named(found["name"]) is subject.package):
            return found["version"]
    return subject.release


def _ours(titles: list[Title], headline: str, stack: Stack) -> Subject | None:
    """One of the project's packages, from a plain title or from a headline that opens "Django 5.0 drops"."""
    for title in sorted(titles, key=lambda title: not title.release):
        if package := stack.named(title.name):
            return Subject(title.name, package, title.release)
    leading = LEADING_NAME.match(headline)
    if leading and (package := stack.named(leading["name"])):
        return Subject(leading["name"], package, leading["version"])
    return None


def _headlines(item: NewsItem) -> Iterator[str]:
    """The text's own first line comes before its title, which on a web page is often the site's."""
    opening = item.text[:OPENING].lstrip("# \n")
    yield opening.partition("\n")[0]
    yield item.title if " " in item.title else _spaced(item.title)
    if heading := FIRST_HEADING.search(item.text, 0, OPENING):
        yield heading[1] or heading[2]


def _spaced(stem: str) -> str:
    return re.sub(r"(?i)[-_](?=v?\d|change|release|deprecat|history|news|migrat|upgrad|guide|notes)", " ", stem)


def _file_stem(source: str) -> str:
    return re.sub(r"\.[a-z]{2,5}$", "", source.rstrip("/").rpartition("/")[2])


def _titles_in(line: str) -> Iterator[Title]:
    """Read a headline that is no more than a name, a version and the words of an announcement."""
    if len(line) > 150:
        return
    line = DATE.sub("", line.replace("’", "'").replace("`", ""))
    is_announced = bool(NEWS_WORD.search(line))
    for segment in SEGMENT_BREAK.split(re.sub(r"(?<=\w)@(?=v?\d)", " ", line)):
        releases = list(ANY_VERSION.finditer(segment))
        pieces = FILLER.sub("|", ANY_VERSION.sub("|", segment))
        names = {piece.strip(" .,!?*#") for piece in re.split(r"[|()\[\]]", pieces) if re.search(r"\w", piece)}
        release = _target_release(segment, releases)
        is_version = "." in release or any(found[0][0] in "vV" for found in releases)
        is_elsewhere = bool(re.search(r"(?i)\bfrom\b", segment)) and not releases  # a guide to leaving the package
        if len(names) <= 1 and not is_elsewhere and (is_version or NEWS_WORD.search(segment)):
            yield Title(names.pop() if names else "", release, is_announced or release.count(".") > 1)


def _target_release(segment: str, releases: list[re.Match[str]]) -> str:
    if not releases:
        return ""
    if len(releases) == 1 and re.search(r"(?i)\bfrom\b", segment[: releases[0].start()]):
        left = releases[0]["version"]
        return str(int(left) + 1) if left.isdigit() else ""
    return releases[-1]["version"] if re.search(r"(?i)\bto\b", segment) else releases[0]["version"]


def _unnamed_subject(item: NewsItem, in_file_name: list[Title], stack: Stack, release: str) -> Subject:
    """Whose "Changelog" or "v2.1.0" this is, by its address, its links and the names in it."""
    if names := [title.name for title in in_file_name if title.name and title.is_plainly_news]:
        return Subject(names[0], None, release)
    if repository := REPOSITORY.search(item.source):
        return Subject(repository[1], stack.named(repository[1]), release)
    host = HOST.match(item.source)
    if host and (package := stack.named(host[1])):
        return Subject(host[1], package, release)
    if module := CURRENT_MODULE.search(item.text, 0, OPENING):
        return Subject(module[1], stack.named(module[1]) or stack.owner_of(module[1], "python"), release)
    if subject := _by_folder(item, stack, release):
        return subject
    for name, count in Counter(OWN_LINK.findall(item.text)).most_common(1):
        if count * MOST_TEXT_FOR_A_LINK >= len(item.text):
            return Subject(name, stack.named(name), release)
    package = author_of(item.text, stack)
    return Subject(package.label if package else "", package, release)


def _by_folder(item: NewsItem, stack: Stack, release: str) -> Subject | None:
    folders = item.source.split("/")[-3:-1]
    for name in reversed(folders):
        package = stack.named(name)
        if package and not package.runtime and could_be_history_of(package, item.text):
            return Subject(name, package, release)
    return None
