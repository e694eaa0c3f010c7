"""What each added token may do. Work that waits in the queue is held to its owner's rights as they are when it runs.

The grants are files in the config folder of the machine that serves. Revoking one is also written to the store, for
the workers that do not share that folder.
"""

import time
from pathlib import Path

import orjson
from typing_extensions import TypedDict

from graftwork.core.actor import ALL_RIGHTS, ActorContext, Right
from graftwork.core.engine import Engine
from graftwork.core.settings import Settings
from graftwork.errors import UsageError, reason
from graftwork.graph import tables

TOKEN = "token:"
OWNER = "token:owner"


class Grant(TypedDict):
    name: str
    rights: list[Right]
    tenant: str
    created_at: str


def folder(settings: Settings) -> Path:
    return settings.folder / "tokens"


def by_file(settings: Settings) -> dict[Path, Grant]:
    return {path: read(path) for path in folder(settings).glob("*.json")}


def read(path: Path) -> Grant:
    try:
        grant: Grant = orjson.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {reason(error)}") from error
    return grant


def record_revocation(engine: Engine, name: str) -> None:
    """End the work that the token has left in this store, for good: a new token of that name does not inherit it."""
    if engine.has_store:
        tables.REVOCATIONS.put(engine.store, {TOKEN + name: time.time()})


def as_now(engine: Engine, actor: ActorContext, since: float) -> ActorContext:
    """The actor of work that was asked for at `since`, with those of its rights that it still has."""
    is_owner = actor.subject == OWNER and "admin" in actor.rights
    if is_owner or not actor.subject.startswith(TOKEN):
        return actor
    return actor._replace(rights=actor.rights & _granted(engine, actor.subject, since))


def _granted(engine: Engine, subject: str, since: float) -> frozenset[Right]:
    revoked_at = tables.REVOCATIONS.get(engine.store, subject)
    if revoked_at is not None and revoked_at >= since:
        return frozenset()
    if not folder(engine.settings).is_dir():  # another machine keeps the tokens
        return ALL_RIGHTS
    for grant in by_file(engine.settings).values():
        if TOKEN + grant["name"] == subject:
            return frozenset(grant["rights"])
    return frozenset()
