"""Matches what an entry gives besides a name: the values that it depends on, quoted strings, and plain words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from graftwork.code.uses import Use, parts_of
from graftwork.pipeline.news.entries import Entry
from graftwork.pipeline.news.matching import PROBABLE, Match, Matcher
from graftwork.pipeline.news.mentions import MARK, Mention
from graftwork.pipeline.news.phrases import Api, is_noun

VALUE = re.compile(r"""(["'])[^"']+\1|\b(?:[Tt]rue|[Ff]alse|None|null)\b""")
NAMED_ARGUMENT = re.compile(r"(\w+) ?[=:](?![=:])")
SETTING = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
MODEL_NAME = re.compile(r"[a-z]+(?:-[a-z]+)*-\d[\w.-]*")
PLAIN_FILLERS = frozenset(["the", "old", "older", "legacy", "deprecated", "beta", "endpoint", "endpoints"])
FORMER_PLACE = re.compile(r" (?:out of|from) (?:the )?(\w+)")
MOST_PLAIN_WORDS = 3


def matched(entry: Entry, matcher: Matcher) -> Iterator[tuple[Api, list[Match]]]:
    """Each API of the entry with its uses. It counts as whole where the uses show the form that the entry is about."""
    for api in entry.apis:
        matches = matcher.matches(api)
        if matches:
            yield _narrowed(entry, api, matches, matcher)
        elif entry.verb != "changes" and (strings := _in_strings(api, matcher)):
            yield replace(api, whole=True), strings
    if entry.verb != "changes" and entry.said.words and not re.search(MARK, entry.said.words):
        yield from _by_plain_words(entry.said.words, matcher)


def _narrowed(entry: Entry, api: Api, matches: list[Match], matcher: Matcher) -> tuple[Api, list[Match]]:
    needed = _needed_in_call(entry, api)
    if needed:
        showing = [match for match in matches if _shows(matcher.surroundings.call(match.use), needed)]
        return replace(api, whole=True), showing
    is_overloaded = any(new.parts[-1:] == api.mention.parts[-1:] and new.arguments for new in api.replacements)
    if api.mention.arguments and is_overloaded:
        return replace(api, whole=False), matches
    return api, matches


def _needed_in_call(entry: Entry, api: Api) -> list[str]:
    """In `on('exit')`, `rmdir(path, {recursive: true})` and "`open` no longer accepts `'U'`", what must be written."""
    if api.mention.value:
        return [found[0] for found in VALUE.finditer(api.mention.value)]
    if arguments := api.mention.arguments:
        return [found[0] for found in VALUE.finditer(arguments)] + NAMED_ARGUMENT.findall(arguments)
    if entry.verb == "changes" and entry.said.is_rejection:
        return [literal.shown for literal in entry.said.literals if literal.shown[0] in "'\""][:1]
    return []


def _shows(call: str, needed: list[str]) -> bool:
    return all(text.replace('"', "'") in call.replace('"', "'") for text in needed)


def _in_strings(api: Api, matcher: Matcher) -> list[Match]:
    """Settings and the models of a service are named in strings, which are looked for where the package is imported."""
    name = api.mention.shown
    if matcher.package.runtime or not ((SETTING.fullmatch(name) and api.whole) or MODEL_NAME.fullmatch(name)):
        return []
    ending = r"""["']""" if name.isupper() else r"\b"
    quoted = re.compile(rf"""["']{re.escape(name)}{ending}""")
    matches = []
    for path, is_test in matcher.importing_files:
        for number, line in enumerate(matcher.surroundings.lines(path), 1):
            if name in line and quoted.search(line):
                matches.append(Match(Use(name, path, number, "", "string", is_test, sure=True), PROBABLE, name))
    return matches


def _by_plain_words(phrase: str, matcher: Matcher) -> Iterator[tuple[Api, list[Match]]]:
    """Generated changelogs mark no code: "move parse out of beta". Every word must then be a step of a used name."""
    if matcher.package.runtime:
        return
    changed, *place = FORMER_PLACE.split(phrase.lower(), maxsplit=1)
    for alternative in re.split(r",? and |, ", changed):
        words = [word for word in alternative.split() if word not in PLAIN_FILLERS]
        wanted = [word for word in words if not is_noun(word)]
        is_named_as_api = len(wanted) < len(words)
        if not 0 < len(wanted) <= MOST_PLAIN_WORDS or not (place or is_named_as_api):
            continue
        steps = {*wanted, *place[:1]}
        names = [name for name in matcher.own_names if steps <= set(parts_of(name)[1:])]
        uses = [use for use in matcher.uses_named(names) if use.kind != "keyword"]
        if uses:
            shown = _up_to(wanted[-1], uses[0].name, steps)
            yield Api(Mention(shown, (wanted[-1],))), [Match(use, PROBABLE, shown) for use in uses]


def _up_to(last: str, name: str, steps: set[str]) -> str:
    parts = parts_of(name)
    first = min(parts.index(step) for step in steps)
    return ".".join(parts[first : parts.index(last) + 1]) or last
