"""Tells which package an advisory in prose is about.

Advisories name other packages too, and ordinary words that are also packages. So a name counts only in the places
where the flawed package stands: in a field, at the title's end, before its versions, or as the opening subject.
"""

import re
from collections.abc import Iterator

from graftwork.code.dependencies import package_key
from graftwork.pipeline.news.packages import Package, Stack
from graftwork.pipeline.news.words import folded, is_telling
from graftwork.text.stopwords import STOPWORDS

OPENING = 1500
NAME = r"(?!v?\d+\.[\dx])[\w@](?:[\w@./:-]{0,100}\w)?"
WORDS = rf"(?:{NAME} ){{0,3}}?{NAME}"
KIND = r"(?:crate|package|library|lib|module|gem|framework)"
FIELD = re.compile(
    r"(?im)(?:^|[.;] )\W{0,6}(?:affected |vulnerable )?(?:module|package|crate|product)s?(?: name)?"
    rf"\**\s*[:=]\W{{0,6}}?({NAME})"
)
FLAW_IN = re.compile(rf"(?i)(?:vulnerabilit\w+|advisory|security \w+) (?:in|for) (?:the )?({NAME})(?: {KIND})?$")
TITLE_END = re.compile(rf"\b(?:in|for|of|[Tt]he) ({NAME})(?: {KIND}\b|$)")
TITLE_START = re.compile(rf"({WORDS})(?::|'s| (?:is|has|allows?|[vV]ulnerab|[sS]ecurity))")
DEFINED = re.compile(rf"(?:The )?({WORDS})(?: \([^)]{{1,60}}\))?(?:, an?| is (?:an?|the)| provides) ")
ACTS = re.compile(rf"({NAME}) (?:allows|lets|has|does|contains|uses|is vulnerable|was discovered)\b")
VERSIONS = re.compile(
    rf"(?: \((?:aka |also known as )?(?P<alias>[^()]{{1,60}})\))?(?: {KIND})?(?: for [A-Z][\w.]+)?,?"
    r"(?: (?:in )?(?:all )?versions?)?"
    r"(?: [\d.]+x)? (?:(?P<bounded>before|through|prior to|up to(?: and including)?|from(?: 0 and before)?"
    r"|since|between|[<>]=?) ?(?:versions? )?)?v?\d+\.\d"
)
CALLED_A_PACKAGE = re.compile(
    rf"\b(?:[Tt]he (?:\w+ ){{0,2}}?({NAME}) {KIND}|(?:of|in|The) (?:the )?(?:package|crate) ({NAME}))\b"
)
PLACED = re.compile(rf"\b(?:[Ii]n|of|affects) ((?:[A-Z]\w+ )?{NAME})(?! [A-Z])\b")
OWNER = re.compile(r"^[\w-]+/(?=[\w.-]+$)")
NOISE = re.compile(r"\]\([^)\s]*\)|[\[*`]")
NOT_NAMES = STOPWORDS | {"version", "versions", "latest", "fixed", "prior", "patched", "affected", "starting", "higher"}


def package_in(title: str, text: str, ecosystem: str, stack: Stack) -> tuple[str, Package | None]:
    """The name that the advisory gives, and the project's package of that name. `ecosystem` may be unknown."""
    title = NOISE.sub("", title)
    if field := FIELD.search(text):
        package = _lookup(field[1], ecosystem, stack)
        return field[1], None if package and _is_lookalike(field[1], package) else package
    if stated := FLAW_IN.search(title):
        return stated[1], _lookup(stated[1], ecosystem, stack)
    body = " ".join(NOISE.sub("", re.sub(r"(?m)^#.*|^\w+:$", "", text[:OPENING])).split())
    names = [name for name in _candidates(title, body, stack) if name.lower() not in NOT_NAMES]
    for name in names:
        if package := _lookup(name, ecosystem, stack):
            return name, package
    return min(names[:3], key=len, default=""), None


def _candidates(title: str, body: str, stack: Stack) -> Iterator[str]:
    yield from TITLE_END.findall(title)[-1:]
    if opening := TITLE_START.match(title):
        yield opening[1]
    defined = DEFINED.match(body)
    if opening := defined or ACTS.match(body):
        yield opening[1]
    prose = f"{title}. {body}"
    for number, found in enumerate(VERSIONS.finditer(prose)):
        if found["bounded"] or (number == 0 and not defined):
            yield from _endings(prose[max(found.start() - 120, 0) : found.start()], stack)
            yield from filter(None, [found["alias"]])
    if not defined:
        yield from (before or after for before, after in CALLED_A_PACKAGE.findall(prose)[:1])
        first_sentence = body.partition(". ")[0]
        yield from (name for name in PLACED.findall(first_sentence) if not name.islower() or is_telling(name))


def _endings(words_before: str, stack: Stack) -> Iterator[str]:
    """The last few words, longest first."""
    words = re.split(r"[,;(]|\. |: ", words_before.rstrip(":"))[-1].split()[-4:]
    for start, word in enumerate(words):
        is_name = NOT_NAMES.isdisjoint(map(str.lower, words[start:]))
        if is_name and not (start and _continues(words[start - 1], word, stack)):
            yield " ".join(words[start:])


def _continues(previous: str, word: str, stack: Stack) -> bool:
    """In "Pylons Colander" the first word is the maker's. In "React Router" the second is no name of its own."""
    if not previous[:1].isupper() or previous.lower() in NOT_NAMES or is_telling(word):
        return False
    before = stack.named(previous)
    package = stack.named(word)
    is_chosen = package is not None and package.principal[0].direct
    return not is_chosen or (before is not None and not before.runtime)


def _is_lookalike(name: str, package: Package) -> bool:
    """A field holds the exact name, and the malicious `lazystatic` is not `lazy_static`."""
    is_same = package_key(package.ecosystem, name.lower()) == package_key(package.ecosystem, package.name.lower())
    return not package.runtime and not is_same and folded(name) == folded(package.name)


def _lookup(name: str, ecosystem: str, stack: Stack) -> Package | None:
    if package := stack.named(name, ecosystem):
        return package
    is_go_library = name in ("cmd", "toolchain") or ("/" in name and "." not in name.partition("/")[0])
    if is_go_library and (ecosystem == "go" or name in stack.uses.modules.get("go", ())):
        return stack.runtime_of("go")
    return stack.named(OWNER.sub("", name), ecosystem)  # a repository, as owner/name
