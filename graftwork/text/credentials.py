"""Credentials in URLs: finding them, and taking them out of whatever is stored or shown.

A credential is a URL's user and password, a parameter that is named like one, or the random part of a private
feed's path. A parameter's value may be a URL with credentials of its own.
"""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote

from graftwork.text.json_strings import map_strings

REDACTED = "redacted"
SHORTEST = 8
"""A shorter value is taken out of its own place in its URL, but is not looked for anywhere else."""
UNMISTAKABLE = 16
"""A value this long is no ordinary word, so it is taken out of prose too."""

URL = re.compile(r"://[^\s<>\"']*[^\s<>\"'.,:;)\]]")
USER = re.compile(r"(?i)(https?://|://(?=[^/?#\s@]*:))([^/?#\s]*@)")
"""On the web a user's name alone may be a token; elsewhere, as in `ssh://git@`, only a password is a secret."""
SECRET_NAME = re.compile(
    r"(?i).*(token|secret|password|passwd|signature|credential|(api|access|auth|feed|rss|private|user|pass)[_-]?key)"
    r"|auth|authorization|jwt|pass|pwd|sig"
)
DOUBTFUL_NAME = re.compile(r"(?i)(.*[_-])?(key|code|hash|auth|session|sid|uid|uuid)|[kt]")
"""Such a parameter is a credential only if its value looks random."""
PUBLIC_NAME = re.compile(r"(?i)(next|page|next[_-]?page|continuation|pagination)[_-]?token")
RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.~%+/=-]{12,512}")
RANDOM_SEGMENT = re.compile(
    r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\D*\d)[\w-]{0,15}?[a-z\d]{16}[\w-]{0,200}"
)
ESCAPE_OR_CHARACTER = re.compile(r"(?s)%[\dA-Fa-f]{2}|.", re.ASCII)
FEED_PATH = re.compile(r"(?i)/(private|secret|tokens?|feeds?|rss|atom)(/|\.\w+$|$)|\.(rss|atom)$")
PUBLIC_FEEDS = ("://news.google.com/",)
"""Their paths look like a private feed's, but the random part is an article's or a topic's public id."""


def without_credentials(text: str, secrets: Collection[str] = ()) -> str:
    """The text with the credentials taken out of each URL in it, and with these known secrets blanked."""
    if "://" in text:
        text = USER.sub(r"\1", text)
        text = URL.sub(lambda url: _split(url[0])[0], text)
    return without_secrets(text, secrets)


def without_secrets(text: str, secrets: Collection[str]) -> str:
    """The text with only these secrets blanked. Its other URLs, which may be examples, stay as they are written."""
    for secret in secrets:
        if secret in text:
            text = _blanked(text, secret)
    return text


def credentials_in(url: str) -> list[str]:
    """The parts of a URL that are credentials, exactly as they are written in it."""
    found = [user for _, user in USER.findall(url)]
    for address in URL.findall(USER.sub(r"\1", url)):
        found += _split(address)[1]
    return found


def secrets_in(url: str) -> list[str]:
    """The values of a URL's credentials that are worth looking for in what it leads to, longest first."""
    values = set()
    written = credentials_in(url)
    for credential in {*written, *map(unquote, written)}:
        if credential.endswith("@"):
            user, _, password = credential[:-1].partition(":")
            values.add(password)
            if len(password) < SHORTEST or RANDOM_SEGMENT.fullmatch(user):  # as in `TOKEN:x-oauth-basic@`
                values.add(user)
        else:
            values.add(credential.split("=", 1)[-1])
    return sorted((value for value in values if len(value) >= SHORTEST), key=lambda value: (-len(value), value))


def sealed(value: Any, url: str) -> Any:
    """A JSON value with a placeholder wherever it repeats one of this URL's credentials."""
    return _replaced(value, _placeholders(url))


def unsealed(value: Any, url: str) -> Any:
    return _replaced(value, {placeholder: secret for secret, placeholder in _placeholders(url).items()})


def _placeholders(url: str) -> dict[str, str]:
    secrets = dict.fromkeys([*credentials_in(url), *secrets_in(url)])
    return {secret: f"<credential {number}>" for number, secret in enumerate(secrets)}


def _replaced(value: Any, replacements: dict[str, str]) -> Any:
    if not replacements:
        return value
    pattern = re.compile("|".join(map(re.escape, sorted(replacements, key=len, reverse=True))))
    return map_strings(value, lambda text: pattern.sub(lambda found: replacements[found[0]], text))


def _blanked(text: str, secret: str) -> str:
    if len(secret) >= UNMISTAKABLE:
        return text.replace(secret, REDACTED)
    return URL.sub(lambda url: url[0].replace(secret, REDACTED), text)


def _split(url: str, is_nested: bool = False) -> tuple[str, list[str]]:
    """A URL from its `://` on, without the credentials in its path, query and fragment; and those credentials."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    found = _secret_segments(path)
    for segment in found:
        path = path.replace(segment, REDACTED)
    for mark, parameters in ("?", query), ("#", fragment):
        kept = []
        for parameter in parameters.split("&") if parameters else ():
            if _is_secret_parameter(parameter):
                found.append(parameter)
                continue
            for credential in () if is_nested else _nested_credentials(parameter):
                found.append(credential)
                parameter = parameter.replace(credential, "")
            kept.append(parameter)
        if kept:
            path += mark + "&".join(kept)
    return (path, found) if found else (url, [])


def _nested_credentials(parameter: str) -> list[str]:
    """Those of an address that is a parameter's value, as with a proxy for feeds, and as they are written there."""
    address = unquote(parameter, "ascii")  # one character for each escape, so that places carry over
    found = [user for _, user in USER.findall(address)]
    for url in URL.findall(USER.sub(r"\1", address)):
        found += _split(url, is_nested=True)[1]
    written = ESCAPE_OR_CHARACTER.findall(parameter) if found else []
    spellings = []
    for credential in found:
        start = address.find(credential)
        if start >= 0:
            spellings.append("".join(written[start : start + len(credential)]))
    return spellings


def _secret_segments(path: str) -> list[str]:
    if not FEED_PATH.search(path) or path.startswith(PUBLIC_FEEDS):
        return []
    _, _, _host, *segments = path.split("/")
    stems = [segment.partition(".")[0] for segment in segments]
    return [stem for stem in stems if len(stem) < 256 and RANDOM_SEGMENT.fullmatch(stem)]


def _is_secret_parameter(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    if not value or len(name) > 64 or PUBLIC_NAME.fullmatch(name):
        return False
    if SECRET_NAME.fullmatch(name):
        return True
    return bool(DOUBTFUL_NAME.fullmatch(name) and RANDOM.fullmatch(value))
