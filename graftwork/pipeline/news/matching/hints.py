"""Matches what an entry gives besides a name: the values that it depends on, quoted strings, and plain words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from graftwork.code.uses import parts_of
from graftwork.pipeline.news.matching.matcher import Match, Matcher
from graftwork.pipeline.news.matching.scope import PROBABLE
from graftwork.pipeline.news.matching.surroundings import count_arguments
from graftwork.pipeline.news.reading.entries import Entry
from graftwork.pipeline.news.reading.mentions import MARK, Mention
from graftwork.pipeline.news.reading.phrases import Api, is_noun
from graftwork.pipeline.news.words import EVERYDAY_MEMBERS

VALUE = re.compile(r"""(["'])[^"']+\1|\b(?:[Tt]rue|[Ff]alse|None|null)\b""")
NAMED_ARGUMENT = re.compile(r"(\w+) ?[=:](?![=:])")
PASSES = re.compile(rf"(?i)passing {MARK} ")
WITHOUT_ARGUMENTS = re.compile(rf"\bwith(?:out| no)(?: an?| any| the)?(?: {MARK})? arguments?$")
PLAIN_FILLERS = frozenset(["the", "old", "older", "legacy", "deprecated", "beta", "endpoint", "endpoints"])
FORMER_PLACE = re.compile(r" (?:out of|from) (?:the )?(\w+)")
OVERLOADING = "java", "javascript"
OPTIONAL = re.compile(r"\[|\.\.\.|…|\?")
TYPE_ARGUMENTS = re.compile(r"<[^()]*?>")
MOST_PLAIN_WORDS = 3


def matched(entry: Entry, matcher: Matcher) -> Iterator[tuple[Api, list[Match]]]:
    """Each API of the entry with its uses. It counts as whole where the uses show the form that the entry is about."""
    for api in entry.apis:
        matches = matcher.matches(api)
        quoted = matcher.strings.naming(api) if entry.verb != "changes" else []
        in_strings = [Match(use, PROBABLE, api.mention.shown) for use in quoted]
        if matches:
            narrowed, fitting = _narrowed(entry, api, matches, matcher)
            yield narrowed, fitting + in_strings
        elif in_strings:
            yield replace(api, whole=True), in_strings
    if entry.verb != "changes" and entry.said.words and not re.search(MARK, entry.said.words):
        yield from _by_plain_words(entry.said.words, matcher)


def _narrowed(entry: Entry, api: Api, matches: list[Match], matcher: Matcher) -> tuple[Api, list[Match]]:
    if not api.whole and WITHOUT_ARGUMENTS.search(entry.said.words):
        bare = [match for match in matches if matcher.surroundings.argument_count(match.use, api.member) == 0]
        return replace(api, whole=True), bare
    needed = _needed_in_call(entry, api)
    if needed:
        showing = [match for match in matches if _shows(matcher.surroundings.call(match.use), needed)]
        return replace(api, whole=True), showing
    if api.mention.arguments and matcher.package.language in OVERLOADING:
        return _by_signature(api, matches, matcher)
    is_still_advised = any(new.parts == api.mention.parts for new in api.replacements)
    return replace(api, whole=api.whole and not (api.mention.arguments and is_still_advised)), matches


def _by_signature(api: Api, matches: list[Match], matcher: Matcher) -> tuple[Api, list[Match]]:
    """One form of a function may go while the others stay. Only the number of arguments can be told from the code."""
    member = api.member
    arguments = api.mention.arguments or ""
    if OPTIONAL.search(arguments):
        return api, matches
    count = count_arguments(f"{TYPE_ARGUMENTS.sub('', arguments)})")
    fitting = [match for match in matches if matcher.surroundings.argument_count(match.use, member) in (count, None)]
    advised = [new.arguments or "" for new in api.replacements if new.parts[-1:] == (member,)]
    is_ambiguous = any(count_arguments(f"{other})") == count for other in advised)
    is_ambiguous = is_ambiguous or (count == 1 and member in EVERYDAY_MEMBERS)
    return replace(api, whole=api.whole and not is_ambiguous), fitting


def _needed_in_call(entry: Entry, api: Api) -> list[str]:
    """In `on('exit')`, `rmdir(path, {recursive: true})` and "`open` no longer accepts `'U'`", what must be written."""
    if api.mention.value:
        return [found[0] for found in VALUE.finditer(api.mention.value)]
    if arguments := api.mention.arguments:
        return [found[0] for found in VALUE.finditer(arguments)] + NAMED_ARGUMENT.findall(arguments)
    if not api.whole and PASSES.match(entry.said.words):
        return [literal.shown for literal in entry.said.literals if VALUE.fullmatch(literal.shown)][:1]
    if entry.verb == "changes" and entry.said.is_stricter:
        return [literal.shown for literal in entry.said.literals if literal.shown.startswith(("'", '"'))][:1]
    return []


def _shows(call: str, needed: list[str]) -> bool:
    return all(text.replace('"', "'") in call.replace('"', "'") for text in needed)


def _by_plain_words(phrase: str, matcher: Matcher) -> Iterator[tuple[Api, list[Match]]]:
    """Generated changelogs mark no code: "move parse out of beta". Every word must then be a step of a used name."""
    if matcher.package.runtime:
        return
    changed, *place = FORMER_PLACE.split(phrase.lower(), maxsplit=1)
    for alternative in re.split(r",? and |, ", changed):
        wanted = _telling_words(alternative, has_place=bool(place))
        steps = {*wanted, *place[:1]}
        names = [name for name in matcher.scope.own_names if wanted and steps <= set(parts_of(name)[1:])]
        if uses := [use for use in matcher.scope.uses_named(names) if use.kind != "keyword"]:
            shown = _up_to(wanted[-1], uses[0].name, steps)
            yield Api(Mention(shown, (wanted[-1],))), [Match(use, PROBABLE, shown) for use in uses]


def _telling_words(phrase: str, has_place: bool) -> list[str]:
    """Nothing unless the phrase shows that it names an API, by a word such as "method" or by where it was."""
    words = [word for word in phrase.split() if word not in PLAIN_FILLERS]
    telling = [word for word in words if not is_noun(word)]
    is_api = has_place or len(telling) < len(words)
    return telling if is_api and len(telling) <= MOST_PLAIN_WORDS else []


def _up_to(last: str, name: str, steps: set[str]) -> str:
    parts = parts_of(name)
    first = min(parts.index(step) for step in steps)
    return ".".join(parts[first : parts.index(last) + 1]) or last
