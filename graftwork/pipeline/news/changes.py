"""Turns the entries that remove, deprecate or change an API into findings, where the project uses that API."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from graftwork.code.uses import Use
from graftwork.graph.model import digest
from graftwork.pipeline.news.matching import hints
from graftwork.pipeline.news.matching.matcher import Match, Matcher
from graftwork.pipeline.news.matching.scope import CERTAIN, LIKELY
from graftwork.pipeline.news.packages import Package, manifests_of, standing
from graftwork.pipeline.news.reading.entries import LONGEST_QUOTE, Entry
from graftwork.pipeline.news.reading.mentions import Mention
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.shapes import IDEA_WORTH, Change, Finding, Place
from graftwork.pipeline.news.timeline import Timeline
from graftwork.pipeline.news.words import counted, is_telling, is_type, listed

WORTH: dict[Change, float] = {"removal": 0.9, "deprecation": 0.82, "behaviour": 0.66}
DOUBT = 0.6
"""The worth that is lost with each unit of uncertainty."""
ONLY_IN_TESTS = 0.18
SECOND_HAND = 0.1
FOR_EACH_FILE = 0.005
LONGEST_NAME = 32
NEAR = 450
"""A bare name is quoted with the sentence that introduces its list, if that is no further above it."""
MOST_FILES = 8
NO_IDEA = 0.5
"""The most that a finding is worth if nothing shows that the code must change."""
MOST_BEHAVIOURS = 3
"""Ideas from one item. The uses of an API whose behaviour changes are often not concerned."""
MOST_BELOW_THE_BAR = 5


@dataclass(frozen=True)
class Touch:
    """One API of one entry, and the project's uses of it."""

    entry: Entry
    api: Api
    matches: list[Match]
    package: Package
    release: str
    change: Change
    worth: float = 0.0
    caveat: str = ""


def touches_of(entry: Entry, matcher: Matcher, release: str, timeline: Timeline) -> list[Touch]:
    change = _change_of(entry)
    package = matcher.package
    if timeline.is_past(release) and _is_settled(entry, change, release, timeline):
        return []
    touches = []
    for api, matches in hints.matched(entry, matcher):
        if change == "behaviour" or not api.whole:
            matches = [match for match in matches if _is_direct(match)]
        if matches:
            touch = Touch(entry, api, matches, package, release, change)
            touches.append(_weighed(touch, matcher))
    return touches


def second_hand(touch: Touch) -> Touch:
    """What a post says of a package counts for less than what the package's own notes say."""
    return replace(touch, worth=touch.worth - SECOND_HAND)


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


def ordered_places(uses: Iterable[Use], manifests: Iterable[Place]) -> list[Place]:
    by_file = sorted(uses, key=lambda use: (use.path, use.line))
    shipped = [Place(use.path, use.line, _symbol(use)) for use in by_file if not use.test]
    tests = [Place(use.path, use.line, _symbol(use)) for use in by_file if use.test]
    return list(dict.fromkeys([*shipped, *manifests, *tests]))


def _symbol(use: Use) -> str:
    return "" if use.symbol_id.startswith("file:") else use.symbol_id


def _change_of(entry: Entry) -> Change:
    if entry.verb == "changes":
        return "behaviour"
    if entry.verb == "removes":
        return "deprecation" if entry.topic == "deprecated" else "removal"
    is_breaking = entry.verb != "deprecates" and entry.topic == "removed"
    return "removal" if is_breaking else "deprecation"


def _is_settled(entry: Entry, change: Change, release: str, timeline: Timeline) -> bool:
    """Whether a change in a release that the project is past can no longer concern it."""
    package = timeline.package
    is_history = timeline.is_history
    if change == "behaviour":
        return True
    if change == "removal":
        return is_history or package.language in ("go", "rust", "java")  # it would not compile
    if not is_history or package.runtime:
        return False
    major = release.partition(".")[0]
    is_older_major = major.isdigit() and timeline.is_past(f"{int(major) + 1}.0")
    return is_older_major or (entry.verb != "deprecates" and entry.topic != "deprecated")


def _is_direct(match: Match) -> bool:
    """To import a function, or to use something else in its module, is not to meet its behaviour."""
    return (
        match.use.kind not in ("import", "attribute")
        and match.use.name.endswith(match.name)
        and match.certainty >= LIKELY
    )


def _weighed(touch: Touch, matcher: Matcher) -> Touch:
    open_matches = [match for match in touch.matches if not matcher.surroundings.is_guarded(match.use)]
    shipped = [match for match in open_matches if not match.use.test]
    certainty = max(match.certainty for match in shipped or open_matches or touch.matches)
    worth = WORTH[touch.change] - DOUBT * (CERTAIN - certainty)
    if touch.entry.topic == "breaking" and touch.change == "deprecation" and touch.entry.verb != "deprecates":
        worth += 0.03
    if not shipped:
        worth -= ONLY_IN_TESTS
    caveat = _reason_to_wait(touch) if open_matches else "every use already allows for it"
    if caveat:
        worth = min(worth - 0.15, NO_IDEA)
    return replace(touch, worth=worth, caveat=caveat)


def _reason_to_wait(touch: Touch) -> str:
    entry = touch.entry
    if not touch.api.whole:
        return "the change concerns only some ways of using it"
    if touch.change == "removal" and touch.package.is_past(touch.release):
        is_exact = all(match.certainty == CERTAIN for match in touch.matches)
        return "" if is_exact else "its version is already past the removal, so these may be something else"
    if touch.change != "behaviour":
        return ""
    if entry.said.is_conditional or not _is_function(touch):
        return "the change concerns only some ways of using it"
    if entry.said.is_stricter and entry.topic != "upkeep":
        return ""
    is_breaking = entry.topic == "breaking" and not touch.package.runtime  # whose porting notes list the least detail
    return "" if is_breaking else "nothing shows that the change breaks it"


def _is_function(touch: Touch) -> bool:
    """Or one of its arguments. A type does so much that a change to it seldom concerns a given use."""
    is_called = any(match.use.kind in ("call", "keyword", "decorator", "macro") for match in touch.matches)
    return is_called and (touch.package.language == "go" or not is_type(touch.api.member))


def _strongest(group: list[Touch]) -> list[Touch]:
    """What an entry only hints at is not listed beside what it plainly says."""
    ranked = sorted(group, key=lambda touch: -touch.worth)
    best = ranked[0]
    is_behaviour = best.change == "behaviour"
    alike = [touch for touch in ranked if (touch.change == "behaviour") == is_behaviour]
    return [touch for touch in alike if not touch.caveat or best.caveat or touch.caveat.startswith("every use")]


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
        name=_name(named),
        start=start,
        end=end,
        package=package.name,
        version=package.version,
        change=best.change,
        replacement=_replacement(group),
        worth=worth,
        urgent=best.change == "removal" and worth >= WORTH["deprecation"] and package.admits(best.release),
        why=_why(named, uses),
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
    found = text.rfind(introduction, max(start - len(introduction) - NEAR, 0), start) if introduction else -1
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


def _short(mention: Mention) -> str:
    shown = mention.shown.removeprefix("new ")
    if len(shown) <= LONGEST_NAME:
        return shown
    name, parenthesis, _ = shown.partition("(")
    steps = name.replace(".prototype", "").split(".")[-2:]
    if is_telling(steps[-1]) and not is_type(steps[0]) and not is_type(steps[-1]):
        steps = steps[-1:]
    return ".".join(steps) + ("()" if parenthesis else "")


def _shown(api: Api) -> str:
    shown = _short(api.mention)
    owners = [owner.shown for owner in api.owners if owner.parts]
    if api.is_keyword and owners:
        return f"the {shown} argument of {owners[0]}"
    return shown


def _name(named: list[Touch]) -> str:
    best = named[0]
    source = f"{best.package.label} {best.release}".strip()
    verb = "deprecates" if best.change == "deprecation" and best.entry.verb == "removes" else best.entry.verb
    apis = listed(list(dict.fromkeys(_shown(touch.api) for touch in named)))
    if not best.api.whole:
        return f"{source} changes some uses of {apis}"
    is_vague = best.api.is_module or best.change == "behaviour"
    replacements = [touch.api.replacements for touch in named]
    if all(len(each) == 1 for each in replacements) and len(named) <= 2 and not is_vague:
        return f"{source} {verb} {apis}: use {listed(list(dict.fromkeys(_short(each[0]) for each in replacements)))}"
    return f"{source} {verb} {apis}"


def _replacement(group: list[Touch]) -> str:
    specific = [touch for touch in group if touch.api.replacements and not touch.api.is_module]
    advised = {}
    for touch in specific or group:
        if new := ", ".join(mention.shown for mention in touch.api.replacements[:3]):
            advised[_shown(touch.api)] = new
    if len(set(advised.values())) == 1:
        return next(iter(advised.values()))
    return "; ".join(f"{old} → {new}" for old, new in advised.items())


def _why(named: list[Touch], uses: set[Use]) -> str:
    best = named[0]
    lines = {(use.path, use.line) for use in uses}
    files = {use.path for use in uses}
    apis = listed(list(dict.fromkeys(_shown(touch.api) for touch in named)))
    why = f"The project uses {apis} on {counted(len(lines), 'line')} in {counted(len(files), 'file')}"
    if all(use.test for use in uses):
        why += ", all in tests"
    if not any(use.sure for use in uses):
        why += " (matched by name, since the code does not show the type)"
    if best.caveat:
        return f"{why}, but {best.caveat}."
    dependency = best.package.principal[0]
    if not dependency.manifest:
        return f"{why}."
    return f"{why}; {standing(best.package.label, dependency).replace('the project', 'it')}."
