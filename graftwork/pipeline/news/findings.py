"""Makes one finding of each entry that touches the project, and ranks them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from graftwork.code.uses import Use
from graftwork.graph.model import digest
from graftwork.pipeline.news import wording
from graftwork.pipeline.news.changes import ALLOWED_FOR, NO_IDEA, WORTH, Touch
from graftwork.pipeline.news.places import manifests_of, ordered_places
from graftwork.pipeline.news.reading.entries import LONGEST_QUOTE, Entry
from graftwork.pipeline.news.shapes import IDEA_WORTH, Finding

FOR_EACH_FILE = 0.005
MOST_FILES = 8
NEAR = 450
"""A bare name is quoted with the sentence that introduces its list, if that is no further above it."""
MOST_BEHAVIOURS = 3
"""Ideas from one item. The uses of an API whose behaviour changes are often not concerned."""
MOST_BELOW_THE_BAR = 5


def findings_from(touches: Sequence[Touch], text: str) -> list[Finding]:
    """One for each entry, the best first. An entry that only repeats another's uses is left out."""
    groups = defaultdict(list)
    for touch in touches:
        groups[touch.entry.group, touch.package.name].append(touch)
    ranked = sorted((_strongest(group) for group in groups.values()), key=_rank)
    findings: list[Finding] = []
    told: set[Use] = set()
    for group in ranked:
        uses = {match.use for touch in group for match in touch.matches}
        if not uses <= told:
            findings.append(_finding(group, text))
            told |= uses
    return _limited(findings)


def _strongest(group: list[Touch]) -> list[Touch]:
    """What an entry only hints at is not listed beside what it plainly says."""
    ranked = sorted(group, key=lambda touch: -touch.worth)
    best = ranked[0]
    is_behaviour = best.change == "behaviour"
    alike = [touch for touch in ranked if (touch.change == "behaviour") == is_behaviour]
    return [touch for touch in alike if best.caveat or touch.caveat in ("", ALLOWED_FOR)]


def _worth(group: list[Touch]) -> float:
    files = {match.use.path for touch in group for match in touch.matches if not match.use.test}
    return round(group[0].worth + FOR_EACH_FILE * min(len(files), MOST_FILES), 3)


def _rank(group: list[Touch]) -> tuple[float, bool, int]:
    names_replacement = any(touch.api.replacements for touch in group)
    return -_worth(group), not names_replacement, group[0].entry.start


def _limited(findings: list[Finding]) -> list[Finding]:
    ideas = []
    others = []
    behaviours = 0
    for finding in findings:
        behaviours += finding.change == "behaviour"
        if finding.change == "behaviour" and behaviours > MOST_BEHAVIOURS:
            finding = replace(finding, worth=min(finding.worth, NO_IDEA))
        if finding.worth >= IDEA_WORTH:
            ideas.append(finding)
        else:
            others.append(finding)
    return ideas + others[:MOST_BELOW_THE_BAR]


def _finding(group: list[Touch], text: str) -> Finding:
    best = group[0]
    package = best.package
    start, end = _quote(group, text)
    uses = {match.use for touch in group for match in touch.matches}
    named = _outermost(group)
    apis = sorted({match.name for touch in named for match in touch.matches})
    is_version_bound = best.change != "deprecation" and not package.runtime
    manifests = manifests_of(d for d in package.principal if not d.dev) if is_version_bound else []
    occasion = best.release if best.change == "behaviour" else ""
    worth = _worth(group)
    return Finding(
        key=_key(best.entry, text),
        identity=f"{best.change}:{package.ecosystem}:{package.name}:{digest(apis, occasion)}",
        name=wording.name_of(named),
        start=start,
        end=end,
        package=package.name,
        version=package.version,
        change=best.change,
        replacement=wording.replacement_of(group),
        worth=worth,
        urgent=best.change == "removal" and worth >= WORTH["deprecation"] and package.admits(best.release),
        why=wording.why_of(named, uses),
        places=ordered_places(uses, manifests),
    )


def _key(entry: Entry, text: str) -> str:
    """Releases that are added above an entry do not change it."""
    first_line = text[entry.group : entry.group + 300].partition("\n")[0]
    section_start = max(text.rfind(entry.headings[-1], 0, entry.group), 0) if entry.headings else 0
    repeats = text.count(first_line, section_start, entry.group)
    return digest(entry.headings, first_line, repeats)


def _quote(group: list[Touch], text: str) -> tuple[int, int]:
    """From the first entry that is concerned to the last, as far as a quote may reach."""
    entries = sorted((touch.entry for touch in group), key=lambda entry: entry.start)
    start = entries[0].start
    end = max(entry.end for entry in entries if entry is entries[0] or entry.end - start <= LONGEST_QUOTE)
    introduction = entries[0].introduction
    reach = len(introduction) + (LONGEST_QUOTE if entries[0].is_row else NEAR)
    found = text.rfind(introduction, max(start - reach, 0), start) if introduction else -1
    return (found if found >= 0 else start), end


def _outermost(group: list[Touch]) -> list[Touch]:
    """Where a module goes, its functions need not be named too. The most used comes first."""
    kept = []
    told: set[Use] = set()
    for touch in sorted(group, key=lambda touch: (bool(touch.caveat), -len(touch.matches))):
        uses = {match.use for match in touch.matches}
        if not uses <= told:
            kept.append(touch)
            told |= uses
    return kept
