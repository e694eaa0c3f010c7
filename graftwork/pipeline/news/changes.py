"""Decides whether an entry that removes, deprecates or changes an API touches the project, and how much."""

from dataclasses import dataclass, replace

from graftwork.pipeline.news.matching import hints
from graftwork.pipeline.news.matching.matcher import Match, Matcher
from graftwork.pipeline.news.matching.scope import CERTAIN, LIKELY
from graftwork.pipeline.news.packages import Package
from graftwork.pipeline.news.reading.entries import Entry
from graftwork.pipeline.news.reading.phrases import Api
from graftwork.pipeline.news.shapes import Change
from graftwork.pipeline.news.timeline import Timeline
from graftwork.pipeline.news.words import is_type

WORTH: dict[Change, float] = {"removal": 0.9, "deprecation": 0.82, "behaviour": 0.66}
DOUBT = 0.6
"""The worth that is lost with each unit of uncertainty."""
ONLY_IN_TESTS = 0.19
SECOND_HAND = 0.1
NO_IDEA = 0.5
"""The most that a finding is worth if nothing shows that the code must change."""
FOR_A_CAVEAT = 0.15
ALLOWED_FOR = "every use already allows for it"
IN_PART = "the change concerns only some ways of using it"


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
    """Why it is no idea, as a clause."""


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


def _change_of(entry: Entry) -> Change:
    if entry.verb == "changes":
        return "behaviour"
    if entry.verb == "removes":
        return "deprecation" if entry.topic == "deprecated" and not entry.said.is_passive else "removal"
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
    is_itself = match.use.name.endswith(match.name) and match.certainty >= LIKELY
    return is_itself and match.use.kind not in ("import", "attribute")


def _unguarded(matches: list[Match], matcher: Matcher) -> list[Match]:
    """An import with a fallback guards all that its file does with it."""
    guarded = {match.use for match in matches if matcher.surroundings.is_guarded(match.use)}
    files = {use.path for use in guarded if use.kind == "import"}
    return [match for match in matches if match.use not in guarded and match.use.path not in files]


def _weighed(touch: Touch, matcher: Matcher) -> Touch:
    open_matches = _unguarded(touch.matches, matcher)
    shipped = [match for match in open_matches if not match.use.test]
    certainty = max(match.certainty for match in shipped or open_matches or touch.matches)
    worth = WORTH[touch.change] - DOUBT * (CERTAIN - certainty)
    if not shipped:
        worth -= ONLY_IN_TESTS
    caveat = _reason_to_wait(touch) if open_matches else ALLOWED_FOR
    if caveat:
        worth = min(worth - FOR_A_CAVEAT, NO_IDEA)
    return replace(touch, worth=worth, caveat=caveat)


def _reason_to_wait(touch: Touch) -> str:
    entry = touch.entry
    if not touch.api.whole:
        return IN_PART
    if touch.change == "removal" and touch.package.is_past(touch.release):
        is_exact = all(match.certainty == CERTAIN for match in touch.matches)
        return "" if is_exact else "its version is already past the removal, so these may be something else"
    if touch.change != "behaviour":
        return ""
    if entry.said.is_conditional or not _is_function(touch):
        return IN_PART
    if entry.said.is_stricter and entry.topic != "upkeep":
        return ""
    # A runtime's notes on porting list the least detail, so there the heading says little.
    is_breaking = entry.topic == "breaking" and entry.said.is_reshaped and not touch.package.runtime
    return "" if is_breaking else "nothing shows that the change breaks it"


def _is_function(touch: Touch) -> bool:
    """Or one of its arguments. A type does so much that a change to it seldom concerns a given use."""
    is_called = any(match.use.kind in ("call", "keyword", "decorator", "macro") for match in touch.matches)
    return is_called and (touch.package.language == "go" or not is_type(touch.api.member))
