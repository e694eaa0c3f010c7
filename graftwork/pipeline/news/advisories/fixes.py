"""Finds the security fixes among a package's release notes. Each is an advisory for the versions before it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from graftwork.code.dependencies import fixed_versions, osv
from graftwork.pipeline.news.advisories.reports import ID, Report, code_named
from graftwork.pipeline.news.reading import outline
from graftwork.pipeline.news.reading.entries import LONGEST_QUOTE
from graftwork.pipeline.news.reading.mentions import Passage
from graftwork.pipeline.news.timeline import Timeline
from graftwork.text.blocks import Block

NO_FIX = re.compile(
    r"(?i)\W*(?:deps|dependenc\w+|chore|docs|revert|bump|upgrade|update|add(?:ed)?|new|see)\b"
    r"|.{0,80}\b(?:erroneous|rejected|tests?\b|require \S+ >=)"
)
"""The flaw is another package's or was none, or the entry is a feature or a test."""
TELLS_OF_FIX = re.compile(r"(?i)\bfix|vulnerab|secur|patch")
REMARK = re.compile(r"If |See |Thanks|Note")
FEATURES = re.compile(r"(?i)feature|what.s new")


def security_fixes(
    text: str, blocks: Sequence[Block], timeline: Timeline, release_of: Callable[[tuple[str, ...]], str]
) -> Iterator[Report]:
    """One id under several releases is one flaw, fixed on several branches. So are a release's fixes without ids."""
    by_flaw = defaultdict(list)
    for block in _with_continuations(blocks):
        if (release := release_of(block.headings)) and (flaw := _flaw_in(text, block, release)):
            by_flaw[flaw].append(block)
    package = timeline.package
    for flaw, told in by_flaw.items():
        releases = fixed_versions.in_order([release_of(block.headings) for block in told], package.ecosystem)
        if releases and (package.has_oldest_version or not timeline.is_past(releases[-1])):
            yield _report(flaw, text, told, releases, timeline)


def _with_continuations(blocks: Sequence[Block]) -> list[Block]:
    """An entry often gives its id only in a further paragraph."""
    joined: list[Block] = []
    for block in blocks:
        if block.kind == "paragraph" and block.lead_in and joined:
            joined[-1] = replace(joined[-1], end=block.end)
        elif block.kind in ("entry", "paragraph"):
            joined.append(block)
    return joined


def _flaw_in(text: str, block: Block, release: str) -> str:
    """The id of the flaw that a block fixes, or else its release, or nothing if it fixes none."""
    words = text[block.start : block.end]
    if outline.setting_of(block).topic in ("deprecated", "features"):
        return ""
    in_heading = ID.findall("".join(block.headings[-1:]))
    is_telling = block.kind == "entry" or TELLS_OF_FIX.search(words)
    ids = (ID.findall(words) if is_telling else []) or in_heading
    if ids or _is_listed_under_security(block, words):
        return "" if NO_FIX.match(words) else min(ids, default=release)
    return ""


def _is_listed_under_security(block: Block, words: str) -> bool:
    if block.kind != "entry" or outline.setting_of(block).topic != "security":
        return False
    is_detail = block.lead_in.count(" ") > 3 or REMARK.match(words)
    return not is_detail and not any(map(FEATURES.search, block.headings[1:]))


def _report(flaw: str, text: str, told: list[Block], releases: list[str], timeline: Timeline) -> Report:
    block = told[0]
    package = timeline.package
    words = text[block.start : block.end]
    ids = list(dict.fromkeys([*ID.findall(flaw), *ID.findall(words)]))
    if sum(id.startswith("CVE") for id in ids) > 1:
        ids = [flaw]  # they are several flaws, and no aliases
    spans = fixed_versions.branches(releases, [], package.ecosystem)
    affected = osv.Affected(package.ecosystem, package.name, spans, fixed=tuple(releases))
    advisory = osv.Advisory("".join(ids[:1]), tuple(ids[1:]), _first_sentence(words), packages=(affected,))
    together = [each for each in told if each.headings == block.headings and each.end - block.start <= LONGEST_QUOTE]
    end = max((each.end for each in together), default=block.start + LONGEST_QUOTE)
    named = code_named(text, told)
    return Report(
        advisory,
        package.label,
        package,
        block.start,
        end,
        named,
        origin="history" if timeline.is_history else "release",
    )


def _first_sentence(words: str) -> str:
    passage = Passage(words)
    sentences = passage.sentences()
    return passage.spelled(sentences[0].words).rstrip(".:") if sentences else ""
