"""Graftwork's own tokens, in the user's config folder: the owner's in full, and the others as hashes."""

import os
import re
import secrets
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from graftwork.access.grants import Grant, by_file, folder, read
from graftwork.core import clock
from graftwork.core.actor import Right
from graftwork.core.settings import Settings, secret
from graftwork.errors import NotFound, UsageError
from graftwork.server.options import Serving

SHORTEST = 16


def owner_token(settings: Settings) -> str:
    """The token with every right. It is made on first use."""
    reference = settings.read(Serving).token
    if not reference:
        reference = f"file:{settings.folder / 'token'}"
        _create(settings.folder / "token", f"{_new_token()}\n".encode())
    token = secret(reference)
    if len(token) < SHORTEST:
        raise UsageError(f"the token in {reference} is too easy to guess; it needs {SHORTEST} characters or more")
    return token


def add(settings: Settings, name: str, rights: frozenset[Right], tenant: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise UsageError("a token's name is up to 64 letters, digits, dots, dashes and underscores")
    if name == "owner":
        raise UsageError("owner is the name of the token that `graftwork token show` prints")
    if name in (grant["name"] for grant in grants(settings)):
        raise UsageError(f"there is a token named {name}; revoke it first")
    token = _new_token()
    grant = Grant(name=name, rights=sorted(rights), tenant=tenant, created_at=clock.now())
    _create(_file(settings, token), orjson.dumps(grant))
    return token


def find(settings: Settings, token: str) -> Grant | None:
    """Read at each request, so that adding and revoking need no restart."""
    path = _file(settings, token)
    return read(path) if path.exists() else None


def grants(settings: Settings) -> list[Grant]:
    return sorted(by_file(settings).values(), key=lambda grant: grant["name"])


def revoke(settings: Settings, name: str) -> None:
    paths = [path for path, grant in by_file(settings).items() if grant["name"] == name]
    if not paths:
        raise NotFound(f"there is no token named {name}")
    for path in paths:
        path.unlink()


def _new_token() -> str:
    return f"gw_{secrets.token_urlsafe(32)}"


def _file(settings: Settings, token: str) -> Path:
    return folder(settings) / f"{sha256(token.encode()).hexdigest()}.json"


def _create(path: Path, content: bytes) -> None:
    """Write a file that only the user can read, whole or not at all, unless it is there."""
    if path.exists():
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.touch(0o600)
        draft.write_bytes(content)
        try:
            os.link(draft, path)
        except FileExistsError:  # another server started at the same moment
            return
