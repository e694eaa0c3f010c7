"""Reads an item that is an advisory, as an OSV record or in prose."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graftwork.code.dependencies import osv
from graftwork.code.dependencies.versions import Span
from graftwork.pipeline.news.advisories import culprit, ranges
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.reading.entries import LONGEST_QUOTE
from graftwork.pipeline.news.reading.mentions import Mention, Passage
from graftwork.pipeline.news.shapes import NewsItem
from graftwork.text.blocks import Block
from graftwork.text.fences import without_fences

ID = re.compile(r"\b(?:(?:CVE|PYSEC|GO|RUSTSEC|MAL|OSV|PSF)-\d{4}-\d+|GHSA(?:-[0-9a-z]{4}){3})\b")
SECURITY_TITLE = re.compile(r"(?i)security (?:release|advisor|update|fix|issue|patch|announce|bulletin)|vulnerab")
ECOSYSTEM_OF_ID = {"PYSEC": "pypi", "PSF": "pypi", "GO": "go", "RUSTSEC": "cargo"}
OPENING = 300
LONGEST_ADVISORY = 50_000
"""Characters that are searched for its package and versions."""
GO_PACKAGES = re.compile(r"\bpackages? ((?:[a-z][\w./-]*\w(?:, )?)+)[;.\n]")
WITHDRAWN = re.compile(
    r"(?im)^\W*withdrawn\b|\b(?:advisory|report|cve)\b[\w ]{0,30}\b(?:withdrawn|rejected)\b|\*\* REJECT"
)
INFORMATIONAL = re.compile(r'(?m)^informational = "(\w+)"')
UNMAINTAINED = re.compile(r"(?i)\b(?:unmaintained|no longer maintained)\b")
ALIASES = re.compile(r"(?im)^\W*(?:id|aliases|alias|cve(?: id)?|ghsa(?: id)?|also known as)\b.*")
SEVERITY = re.compile(
    r"(?i)severity\W{1,8}(critical|high|moderate|medium|low)\b|\b(critical|high|moderate|medium|low)[- ]severity"
)
NOT_SENTENCES = re.compile(r"(?m)^#[^\n]*|^\w+:$")
DEFINITION = re.compile(r"(?:\S+ ){1,3}is (?:an?|the) ")
PREAMBLE = re.compile(
    r"^(?:In|Prior to|Before|Starting)\b[^,]{0,80}(?:\d|versions)[^,]{0,30}, "
    r"|^[^,]{0,80}\d\.\d+ (?:contains|has|is vulnerable to) "
)
NOT_THE_FLAW = re.compile(r"(?i)workaround|patch|reference|credit|reproduc|mitigat|proof|\bpoc\b|resolution|timeline")
IS_SAFE = re.compile(r"(?i)\b(?:not|n't|un) ?(?:affected|vulnerable|impacted)|\binstead\b|\bwork ?around")
NOT_PROSE = re.compile(
    r"(?i)^\W*(?:(?:affected|aliases|severity|published)[\w ]{0,12}\W{0,2}:|fixed in|https?://)|^[\w ]{1,20}:$"
)


@dataclass(frozen=True)
class Report:
    """One flaw of one package, and where the item tells of it."""

    advisory: osv.Advisory
    package_name: str
    package: Package | None
    start: int
    end: int
    named: tuple[Mention, ...] = ()
    """The code that its prose speaks of."""
    states_versions: bool = True
    origin: Literal["advisory", "release", "history"] = "advisory"
    """A release's notes, or a whole changelog, tell when a flaw was fixed, but not how far back it goes."""


def may_be_advisory(item: NewsItem) -> bool:
    if "advisory" in item.props:
        return True
    return is_titled_as_one(item) or bool(ID.search(item.text, 0, OPENING))


def is_titled_as_one(item: NewsItem) -> bool:
    return bool(ID.search(item.title) or SECURITY_TITLE.search(item.title) or ID.search(item.source))


def from_record(item: NewsItem, blocks: Sequence[Block], stack: Stack) -> list[Report]:
    advisory = osv.parse(item.props["advisory"])
    advisory = replace(advisory, summary=advisory.summary or _gist(advisory.details))
    start, end = _quote(item.text, blocks)
    named = code_named(item.text, blocks)
    reports = []
    for package in stack.packages:
        if any(entry.is_about(package.dependencies[0]) for entry in advisory.packages):
            reports.append(Report(advisory, package.label, package, start, end, named))
    name = advisory.packages[0].name if advisory.packages else ""
    return reports or [Report(advisory, name, None, start, end)]


def from_prose(item: NewsItem, blocks: Sequence[Block], stack: Stack) -> list[Report]:
    """Nothing if the text only talks about security. A security release may tell of several flaws."""
    ids = _own_ids(item)
    ecosystem = next(filter(None, (ECOSYSTEM_OF_ID.get(id.partition("-")[0]) for id in ids)), "")
    title = _without_ids(item.title)
    text = item.text[:LONGEST_ADVISORY]
    name, package = culprit.package_in(title, text, ecosystem, stack)
    in_title = re.findall(ranges.NUMBER, title) if re.search(r"(?i)release|issued|update", title) else []
    stated = ranges.range_in(
        f"{title}.\n{text}",
        package.ecosystem if package else "pypi",
        lambda word: package is not None and stack.named(word) is package,
        in_title,
    )
    if not ID.search(f"{item.title} {item.source}") and not (stated and name):
        return []

    advisory = osv.Advisory(
        ids[0] if ids else "",
        tuple(ids[1:]),
        title if _says_what(title) else _gist(item.text),
        packages=(_affected(package, stated, text, title),) if package else (),
        severity=_severity(text),
        withdrawn=bool(
            WITHDRAWN.search(title) or WITHDRAWN.search(item.text, 0, 1000) or "\nwithdrawn = " in item.text
        ),
    )
    whole = Report(advisory, name, package, *_quote(item.text, blocks), code_named(item.text, blocks), bool(stated))
    return list(_sections(whole, item.text, blocks)) or [whole]


def _own_ids(item: NewsItem) -> list[str]:
    """An id in the body may be another flaw's, as in "an incomplete fix for"."""
    places = [item.title, item.source.rpartition("/")[2], *ALIASES.findall(item.text[:5000])]
    ids = [id for place in places for id in ID.findall(place)]
    in_text = set(ID.findall(item.text))
    return list(dict.fromkeys(ids or (in_text if len(in_text) == 1 else ())))


def _without_ids(title: str) -> str:
    return re.sub(r"(?<!\w)\(\W*\)|\[\W*\]", "", ID.sub("", title)).strip(" :-–—,")


def _affected(package: Package, stated: ranges.Range | None, text: str, title: str) -> osv.Affected:
    spans, fixed = stated or ranges.Range((Span(),), ())
    modules: list[str] = []
    if package.ecosystem == "go":
        modules = [path for found in GO_PACKAGES.findall(text)[-1:] for path in found.split(", ")]
        modules = modules or [path for path in culprit.TITLE_END.findall(title) if "/" in path]
    return osv.Affected(
        package.ecosystem,
        package.name,
        spans,
        fixed=fixed,
        modules=tuple(dict.fromkeys(modules)),
        informational=_kind_of_notice(title, text),
    )


def _says_what(title: str) -> bool:
    return title.count(" ") > 1 and not culprit.FLAW_IN.match(title)


def _gist(details: str) -> str:
    """For an advisory without a summary, the first sentence that says more than what the package is."""
    passage = Passage(NOT_SENTENCES.sub("", without_fences(details[:2000])))
    for sentence in passage.sentences():
        words = passage.spelled(sentence.words)
        if words.count(" ") > 3 and not DEFINITION.match(words):
            return PREAMBLE.sub("", words).rstrip(".")
    return ""


def _kind_of_notice(title: str, text: str) -> str:
    if stated := INFORMATIONAL.search(text):
        return stated[1]
    return "unmaintained" if UNMAINTAINED.search(title) else ""


def _severity(text: str) -> str:
    found = SEVERITY.search(text)
    return (found[1] or found[2]).lower().replace("moderate", "medium") if found else ""


def _sections(whole: Report, text: str, blocks: Sequence[Block]) -> Iterator[Report]:
    """The flaws of a security release that gives each a heading."""
    by_heading = defaultdict(list)
    for block in blocks:
        if heading := next((heading for heading in reversed(block.headings) if ID.search(heading)), ""):
            by_heading[heading].append(block)
    if whole.advisory.id and len(by_heading) < 2:
        return
    for heading, section in by_heading.items():
        first, *aliases = ID.findall(heading)
        severity = _severity(text[section[0].start : section[-1].end])
        summary = _without_ids(heading).replace("`", "")
        advisory = replace(whole.advisory, id=first, aliases=tuple(aliases), summary=summary, severity=severity)
        start, end = _quote(text, section)
        in_heading = [mention for mention in Passage(heading).mentions if mention.parts]
        named = (*in_heading, *code_named(text, section))
        yield replace(whole, advisory=advisory, start=start, end=end, named=named)


def _quote(text: str, blocks: Sequence[Block]) -> tuple[int, int]:
    """The first paragraph that describes the flaw, with its heading if that stands directly above it."""
    prose = [block for block in blocks if block.kind != "code" and not NOT_PROSE.search(text[block.start : block.end])]
    if not prose:
        return 0, min(len(text), LONGEST_QUOTE)
    first = prose[0]
    heading_end = text.find("\n", first.section_start)
    is_direct = bool(first.headings) and not re.search(r"\w", text[heading_end : first.start])
    start = first.section_start if is_direct else first.start
    end = prose[1].end if len(prose) > 1 and first.end - first.start < 120 and _is_next(text, prose) else first.end
    if end - start > LONGEST_QUOTE:
        sentence_end = text.rfind(". ", first.start, start + LONGEST_QUOTE)
        end = sentence_end + 1 if sentence_end > 0 else start + LONGEST_QUOTE
    return start, end


def _is_next(text: str, prose: Sequence[Block]) -> bool:
    return not text[prose[0].end : prose[1].start].strip()


def code_named(text: str, blocks: Sequence[Block]) -> tuple[Mention, ...]:
    """The names in the prose that describes a flaw, without those of what is safe or advised."""
    named = []
    for block in blocks:
        if block.kind == "code" or any(NOT_THE_FLAW.search(heading) for heading in block.headings[1:]):
            continue
        passage = Passage(text[block.start : block.end])
        for sentence in passage.sentences():
            if not IS_SAFE.search(sentence.words):
                named += passage.named_in(sentence.words)
    return tuple(dict.fromkeys(mention for mention in named if mention.parts))
