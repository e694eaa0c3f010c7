"""Assesses one item: what it is news of, which of its entries touch the project, and why the rest do not."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from graftwork.classifiers.claims import cues
from graftwork.code.dependencies import installed
from graftwork.code.languages import family_of
from graftwork.code.uses import outside_uses
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import digest
from graftwork.pipeline.news import changes
from graftwork.pipeline.news.advisories import fixes, flaws, reports
from graftwork.pipeline.news.advisories.reports import Report
from graftwork.pipeline.news.findings import findings_from
from graftwork.pipeline.news.matching.matcher import Matcher
from graftwork.pipeline.news.matching.scope import CERTAIN
from graftwork.pipeline.news.matching.surroundings import Surroundings
from graftwork.pipeline.news.packages import Package, Stack, stack_of
from graftwork.pipeline.news.reading import outline
from graftwork.pipeline.news.reading.entries import Entry, entries_in
from graftwork.pipeline.news.shapes import IDEA_WORTH, Finding, News, NewsItem, Quiet
from graftwork.pipeline.news.subject import Subject, may_be_news, release_under, subject_of
from graftwork.pipeline.news.timeline import Timeline
from graftwork.text.blocks import Block, blocks
from graftwork.text.markup import plain
from graftwork.text.plurals import counted

UPKEEP = re.compile(
    r"(?i)\W*(?:[\w ()-]{1,20}:\W*)?(?:fix(?:e[sd])?|bump(?:ed)?|drop(?:ped)?|revert(?:ed)?|full changelog|released)\b"
    r"|.{0,60}\b(?:minimum|maximum)\b.{0,60}\bversion"
)
UPKEEP_TAG = re.compile(
    r"(?i)[*_]*(?:\[(?=[\w -]+\])|(?=\w+(?:\([^)]*\))?:))"
    r"(?:(?:bug ?)?fix|chore|ci|actions|build|(?:dev )?deps|docs?|readme|meta|refactor|style|tests?)\b"
)
"""As in `[BUGFIX] ...` and `refactor(json): ...`."""
FEATURE_TAG = re.compile(r"(?i)\W*(?:feat(?:ure)?|new|enhancement)\b")
PASSING_MENTION = "eprecat", "removed in ", "be removed"


def assess(engine: Engine, item: NewsItem) -> News:
    """A text that is plainly no dependency news is turned down before the store is read."""
    is_worth_reading = reports.may_be_advisory(item) or may_be_news(item) or _speaks_of_change(item.text)
    if not is_worth_reading or not engine.has_store:
        return News()
    return _Assessment(item, stack_of(engine), Surroundings(engine.store)).news()


def version(engine: Engine) -> str:
    """Changes only when the set of used names does, or a dependency's version."""

    def build() -> str:
        versions = [(d.ecosystem, d.name, d.version, d.requirement, d.part, d.dev) for d in installed(engine)]
        return digest(outside_uses(engine).version, versions)

    return engine.cached("news_version", project.load(engine).code_version, build)


class _Assessment:
    def __init__(self, item: NewsItem, stack: Stack, surroundings: Surroundings) -> None:
        self.item = item
        self.text = item.text
        self.stack = stack
        self.blocks = cache(lambda: blocks(item.text))
        self.matcher = cache(lambda package: Matcher(stack, package, surroundings))

    def news(self) -> News:
        item = self.item
        if "advisory" in item.props:
            return self._of_advisory(reports.from_record(item, self.blocks(), self.stack))
        subject = subject_of(item, self.stack) if may_be_news(item) else None
        may_be_advisory = reports.is_titled_as_one(item) if subject else reports.may_be_advisory(item)
        if may_be_advisory and (told := reports.from_prose(item, self.blocks(), self.stack)):
            return self._of_advisory(told)
        if subject and subject.package:
            return self._of_release_notes(subject, subject.package)
        if subject and subject.name:
            why = f"It is news of {subject.name}, which the project does not use."
            return News(why_quiet=why, foreign=True, watch=True)
        news = self._of_passing_mentions() if _speaks_of_change(item.text) else News()
        return replace(news, watch=news.watch or subject is not None)

    def _of_advisory(self, told: list[Report]) -> News:
        """An advisory makes no other idea, so it is quiet as a whole unless it is a finding."""
        findings, reasons = self._judged(told)
        package = next((report.package for report in told if report.package), None)
        why = _why_below_the_bar(findings) if findings else reasons[0].why
        quiet = [Quiet(0, len(self.text), why or "It is part of the advisory.")]
        about = package.principal[0] if package else None
        return News(about, findings, quiet, why, foreign=package is None, watch=True)

    def _of_release_notes(self, subject: Subject, package: Package) -> News:
        release_of = cache(lambda headings: release_under(headings, subject, self.stack))
        timeline = Timeline(package, (release_of(block.headings) for block in self.blocks()))
        entries = entries_in(self.text, self.blocks())
        touches = []
        for entry in entries:
            touches += changes.touches_of(entry, self.matcher(package), release_of(entry.headings), timeline)

        flawed, safe = self._judged(list(fixes.security_fixes(self.text, self.blocks(), timeline, release_of)))
        findings = sorted([*flawed, *findings_from(touches, self.text)], key=lambda finding: -finding.worth)
        quiet = sorted([*safe, *self._quiet_blocks(timeline, entries, release_of)])
        why = _why_below_the_bar(findings) if findings else _why_untouched(timeline, entries)
        return News(package.principal[0], findings, _outside(quiet, findings, len(self.text)), why, watch=True)

    def _of_passing_mentions(self) -> News:
        """Any text may say that an API is deprecated. Only a name that the code has in full is then a match."""
        touches = []
        watch = False
        for entry in entries_in(self.text, self.blocks()):
            apis = tuple(api for api in entry.apis if api.whole and len(api.mention.parts) + api.is_module > 1)
            if not apis or entry.verb not in ("deprecates", "removes") or not entry.said.is_passive:
                continue
            watch = True
            for package in self._owners(entry):
                found = changes.touches_of(replace(entry, apis=apis), self.matcher(package), "", Timeline(package))
                touches += [changes.second_hand(touch) for touch in found if _is_exact(touch)]
        findings = findings_from(touches, self.text)
        return News(findings=findings, why_quiet=_why_below_the_bar(findings), watch=watch)

    def _owners(self, entry: Entry) -> set[Package]:
        uses = self.stack.uses
        names = {name for api in entry.apis for name in uses.names_containing(api.member)}
        owners: set[Package | None] = set()
        for path in uses.files_using(names & uses.sure_names):
            language = family_of(path)
            owners.update(self.stack.owner_of(name, language) or self.stack.runtime_of(language) for name in names)
        return {owner for owner in owners if owner}

    def _judged(self, told: list[Report]) -> tuple[list[Finding], list[Quiet]]:
        findings = []
        reasons = []
        for report in told:
            if report.package:
                verdict = flaws.judge(report, self.matcher(report.package))
            else:
                verdict = f"It is an advisory for {report.package_name or 'a package'}, which the project does not use."
            if isinstance(verdict, Finding):
                findings.append(verdict)
            else:
                reasons.append(Quiet(report.start, report.end, verdict))
        return sorted(findings, key=lambda finding: -finding.worth), reasons

    def _quiet_blocks(
        self, timeline: Timeline, entries: Sequence[Entry], release_of: Callable[[tuple[str, ...]], str]
    ) -> Iterator[Quiet]:
        """All but the new features of releases that are still ahead, which are ordinary claims."""
        going = {entry.start for entry in entries if entry.verb != "changes" and entry.apis}
        is_changelog = timeline.is_history or "package" in self.item.props
        for block in self.blocks():
            release = release_of(block.headings)
            if timeline.is_past(release):
                yield Quiet(block.start, block.end, f"It is news of {release}, and {timeline.standing}.")
            elif block.start in going or outline.setting_of(block).topic in ("removed", "deprecated", "breaking"):
                yield Quiet(block.start, block.end, "It changes nothing that the project is seen to use.")
            elif self._is_upkeep(block):
                yield Quiet(block.start, block.end, "It is a fix or a chore, which asks nothing of the project.")
            elif is_changelog and self._offers_nothing(block):
                yield Quiet(block.start, block.end, "It announces nothing that the project could take up.")

    def _is_upkeep(self, block: Block) -> bool:
        says_so = any(pattern.match(self.text, block.start, block.end) for pattern in (UPKEEP, UPKEEP_TAG))
        return says_so or outline.setting_of(block).topic == "upkeep"

    def _offers_nothing(self, block: Block) -> bool:
        """An entry, or a remark on a release as a whole, that adds nothing. A section of its own may tell a feature."""
        has_own_section = len(block.headings) > 1 and not outline.RELEASE_HEADING.match(block.headings[-1])
        if outline.setting_of(block).topic == "features" or (block.kind != "entry" and has_own_section):
            return False
        words = plain(self.text[block.start : block.end])
        return not (cues.has(words, cues.ADDS) or FEATURE_TAG.match(words))


def _speaks_of_change(text: str) -> bool:
    return any(words in text for words in PASSING_MENTION)


def _is_exact(touch: changes.Touch) -> bool:
    return all(match.certainty == CERTAIN for match in touch.matches)


def _outside(quiet: list[Quiet], findings: list[Finding], length: int) -> list[Quiet]:
    is_quoted = bytearray(length)
    for finding in findings:
        is_quoted[finding.start : finding.end] = b"\1" * (finding.end - finding.start)
    return [span for span in quiet if is_quoted.find(1, span.start, span.end) < 0]


def _why_below_the_bar(findings: list[Finding]) -> str:
    """Nothing if there is an idea, and else what the nearest miss says."""
    return findings[0].why if findings and findings[0].worth < IDEA_WORTH else ""


def _why_untouched(timeline: Timeline, entries: Sequence[Entry]) -> str:
    package = timeline.package
    if timeline.releases and all(map(timeline.is_past, timeline.releases)):
        return f"It is news of an old version: {timeline.standing}."
    named = {entry.group for entry in entries if entry.apis}
    if not named:
        return f"It removes, deprecates and changes no API of {package.label}."
    return f"The project is not seen to use the APIs of {package.label} that change in {counted(len(named), 'place')}."
