"""Finds secrets by their shape, so that they can be masked before anything is stored."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from graftwork.text.stopwords import STOPWORDS

MASK = b"MASKED"
PRIVATE_KEY = "private key"
ASSIGNED = "password or token"
IN_URL = "password in a URL"

# Every pattern starts with a literal, which the regular expression engine finds far faster than a class.
TOKENS = {
    "AWS access key": rb"A(?:KI|SI)A[A-Z2-7]{16}\b",
    "GitHub token": rb"gh[pousr]_[A-Za-z0-9]{36,}",
    "GitHub fine-grained token": rb"github_pat_\w{40,}",
    "GitLab token": rb"glpat-[\w-]{20,}",
    "Slack token": rb"xox[abeprs]-[A-Za-z0-9-]{20,}",
    "Slack webhook": rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Stripe key": rb"k_live_[A-Za-z0-9]{20,}",
    "Google API key": rb"AIza[\w-]{35}",
    "model provider's API key": rb"sk-(?<![\w-]sk-)(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{32,}",
    "xAI API key": rb"xai-[A-Za-z0-9]{40,}",
    "Hugging Face token": rb"hf_[A-Za-z0-9]{34,}",
    "npm token": rb"npm_[A-Za-z0-9]{36,}",
    "PyPI token": rb"pypi-AgE[\w-]{50,}",
    "SendGrid key": rb"SG\.[\w-]{22}\.[\w-]{43}",
    "JSON web token": rb"eyJ(?<![\w-]eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}",
}
SHAPES = {kind: re.compile(pattern) for kind, pattern in TOKENS.items()}
KEY_BLOCK = re.compile(
    rb"(?s)-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(.{0,16000}?)(?=(-----END)|-----|\Z)"
)
KEY_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9+/=]{4,}")
LONG_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9+/]{40,}=*")
URL_PASSWORD = re.compile(rb"""://[^\s:/@"']{0,100}:([^\s/@"']{1,200}(?:@[^\s/@"'?,]{0,200}){0,3})@""")
"""Clients take the last `@` to end it, so it may hold others."""
SHORTEST_URL_PASSWORD = 3
URL_TOKEN = re.compile(rb"://(?<!ssh://)([\w-]{20,200})(?::|:x-oauth-basic)?@")
VALUE = (
    rb"""(?:[_-]?(?:access)?[_-]?key(?:_base)?)?(?:"""
    # The rest of the name, a type, and what gives it its value: on this line or, for a string, the next.
    rb"""["']?(?:\[\d*\]|\])?(?:[ \t]*:[ \t]*(?:&'static )?[\w&.\[\]]+(?: \| \w+)?| string)?[ \t]*"""
    rb"""(?::=|=>|[=!]==?|[:=,])(?:[ \t]*(?:\(?\n[ \t]*)?[bur@]?"""
    rb"""(?P<quote>\"{3}|["'`])(?P<quoted>[^\s"'`]{6,500})(?P=quote)"""
    rb"""|[ \t]*(?P<bare>[\w+/=.!@#$%^&*?~-]{6,500})(?:[ \t]*\r?$|[ \t]+#))"""
    # In a URL's query, a connection string or a command line; and in XML.
    rb"""|=(?P<inline>[\w+/=.!@#%^*~-]{6,500})(?=[&;"'`\s])|>(?P<element>[^\s<]{6,500})</"""
    rb"""|(?:[ \t]+|\()"(?P<beside>[^\s"]{6,500})")"""
)
COMMENT = re.compile(rb"[ \t]*(?:#|//|/?\*)")
WORDS = b"password", b"passwd", b"passphrase", b"secret", b"token", b"apikey", b"api_key", b"api-key", b"_key"
ASSIGNMENTS = {word: re.compile(word + VALUE, re.M) for word in WORDS}
PHRASE = re.compile(rb"""pass(?:word|wd|phrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*(["'])([^\n"'`]{12,200})\1""")
WORDS_ALONE = re.compile(rb"(?!.*(?:pass|\bchar(?:acter)?s\b|\brequired\b))[a-z\d][\w!-]*(?: [\w!-]+){2,}")
"""A label has capitals, punctuation, a sentence's little words or a form's rules. A passphrase mostly has none."""
BEARER = re.compile(rb"B(?:earer|asic) ([\w.~+/=-]{20,})")
KEY_NAMES = b"access", b"private", b"signing", b"encryption", b"master", b"account", b"auth", b"license"
PLACEHOLDER = re.compile(
    rb"(?i)^[%<{]|^\$(?!\d+[a-z]|\w[^(\[{]*[!@#])|\$\{|\{\w*\}|%\(?\w*\)?s"
    rb"|example|changeme|your|xxx|\*\*\*|\.\.\.|placeholder|dummy|masked|://|^(?:env|file):|^(?:pass(?:word|wd)?|pwd|secret|token)$"
)
NAME_LIKE = re.compile(rb"[A-Za-z_./:<>\[\]|-]+\d?")
UNLIKE_CODE = re.compile(rb"(?=(?:[A-Za-z]*\d){4})(?=\d*[A-Za-z])(?!0[xb])[A-Za-z0-9]{16,}")
"""A value in a docstring, which no one would choose as a variable's name."""
REQUIREMENT = re.compile(
    rb"[=<>~^!v]*\d+\.[\dx*][\w.+*,<>=!|^~-]*"
    rb"|(?:(?:github|gitlab|bitbucket|gist|npm|jsr|workspace|catalog|link|portal|patch):|git@|[\w.-]+/[\w.-]+#).*"
    rb"|[a-z\d.-]+/[a-z\d.-]+"
)
"""What a manifest asks of a package: a range of versions, or a place to get it from."""
CASE_CHANGE = re.compile(rb"[a-z][A-Z]")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find(data: bytes, bare_values: bool = True) -> list[Secret]:
    """In order, without overlaps. In code, where `bare_values` is false, a password stands in a string or a comment."""
    found: list[Secret] = []
    candidates = [*_private_keys(data), *_by_shape(data), *_by_name(data, bare_values)]
    for secret in sorted(candidates, key=lambda secret: (secret.start, -secret.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def except_requirements(data: bytes, secrets: list[Secret]) -> list[Secret]:
    """For a manifest, where what follows a name such as `jsonwebtoken` may be that package's version."""
    return [
        secret
        for secret in secrets
        if secret.kind != ASSIGNED or not REQUIREMENT.fullmatch(data, secret.start, secret.end)
    ]


def masked(data: bytes, secrets: list[Secret]) -> bytes:
    """Lines keep their numbers, and strings their quotes."""
    pieces = []
    done = 0
    for start, end, kind in secrets:
        pieces += [data[done:start], KEY_LINE.sub(MASK, data[start:end]) if kind == PRIVATE_KEY else MASK]
        done = end
    return b"".join([*pieces, data[done:]])


def mask(text: str) -> str:
    data = text.encode(errors="replace")
    return masked(data, find(data)).decode(errors="replace")


def places(data: bytes, secrets: list[Secret]) -> list[tuple[int, str]]:
    """The line and kind of each secret."""
    found = []
    line = 1
    counted = 0
    for start, _, kind in secrets:
        line += data.count(b"\n", counted, start)
        counted = start
        found.append((line, kind))
    return found


def _by_shape(data: bytes) -> Iterator[Secret]:
    for kind, shape in SHAPES.items():
        for match in shape.finditer(data):
            if b"EXAMPLE" not in match[0]:
                yield Secret(*match.span(), kind)
    for match in URL_TOKEN.finditer(data):
        if _is_secret(match[1], b"token"):
            yield Secret(*match.span(1), IN_URL)
    for match in URL_PASSWORD.finditer(data):
        if len(match[1]) >= SHORTEST_URL_PASSWORD and not PLACEHOLDER.search(match[1].partition(b"@")[0]):
            yield Secret(*match.span(1), IN_URL)
    for match in BEARER.finditer(data):
        if _is_secret(match[1], b"token"):
            yield Secret(*match.span(1), ASSIGNED)


def _private_keys(data: bytes) -> Iterator[Secret]:
    """Code that only names the markers holds no key, and what follows a key that is cut short is not part of it."""
    for block in KEY_BLOCK.finditer(data):
        lines = [line for line in LONG_LINE.finditer(data, *block.span(1)) if not line[0].islower()]
        if lines and lines[0].start() - block.start(1) < 300:
            yield Secret(block.start(1), block.end(1) if block[2] else _end_of_run(lines), PRIVATE_KEY)


def _end_of_run(lines: list[re.Match[bytes]]) -> int:
    return next((a.end() for a, b in pairwise(lines) if b.start() - a.end() > 200), lines[-1].end())


def _by_name(data: bytes, bare_values: bool) -> Iterator[Secret]:
    lowered = data.lower()
    for word, assignment in ASSIGNMENTS.items():
        for match in assignment.finditer(lowered):
            if word == b"_key" and not lowered.endswith(KEY_NAMES, 0, match.start()):
                continue
            if _is_assigned_secret(data, match, word, bare_values):
                yield Secret(*match.span(match.lastgroup or ""), ASSIGNED)
    for match in PHRASE.finditer(lowered):
        phrase = data[match.start(2) : match.end(2)]
        if WORDS_ALONE.fullmatch(phrase) and STOPWORDS.isdisjoint(match[2].decode().split()):
            yield Secret(*match.span(2), ASSIGNED)


def _is_assigned_secret(data: bytes, match: re.Match[bytes], word: bytes, bare_values: bool) -> bool:
    form = match.lastgroup or ""
    start, end = match.span(form)
    value = data[start:end]
    if form == "inline" or (form == "bare" and not bare_values):
        # Unquoted, in code, it is a variable unless it stands in a comment or a string.
        before = data[max(0, start - 300) : match.start()].rpartition(b"\n")[2]
        if not bare_values and not _is_in_text(before) and not UNLIKE_CODE.fullmatch(value):
            return False
        may_be_name = NAME_LIKE.fullmatch(value) is not None and not value[-1:].isdigit()
    else:
        # In `f("token", "value")` the value may as well be a second name.
        may_be_name = form == "beside" or b"," in data[match.start() : start]
    return _is_secret(value, b"token" if may_be_name else word)


def _is_in_text(line_before: bytes) -> bool:
    return COMMENT.match(line_before) is not None or any(line_before.count(quote) % 2 for quote in b"\"'`")


def _is_secret(value: bytes, word: bytes) -> bool:
    """A password may be any word that does not just name one. A token must look random."""
    if PLACEHOLDER.search(value):
        return False
    if word.startswith(b"pass"):
        return not (NAME_LIKE.fullmatch(value) and (b"passw" in value.lower() or b"." in value))
    return _is_scrambled(value) or (len(value) >= 12 and len(set(value)) > 6 and not NAME_LIKE.fullmatch(value))


def _is_scrambled(value: bytes) -> bool:
    return len(value) >= 20 and len(CASE_CHANGE.findall(value)) * 5 > len(value)
