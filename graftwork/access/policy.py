"""The one policy that every call passes: the caller is of the store's tenant, and holds the rights that it needs."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

from graftwork.core.actor import Right
from graftwork.core.engine import Engine
from graftwork.errors import Denied, UsageError
from graftwork.graph import tables
from graftwork.graph.model import digest

RULES = 2
"""Raise it when a rule here changes, so that traces tell the old decisions from the new."""
TENANT_SECONDS = 10
"""How long a process may go on what it last read of the store's tenant."""


class WrongTenant(Denied):
    pass


@dataclass(frozen=True)
class ActionPolicy:
    SECTION: ClassVar[str] = "policy"
    tenant: str = ""
    deny: tuple[str, ...] = ()
    """Tools whose work no remote caller and no agent may have done."""

    @property
    def version(self) -> str:
        return f"{RULES}-{digest(self.tenant, sorted(self.deny))[:8]}"


def current(engine: Engine) -> ActionPolicy:
    return engine.cached("policy", None, lambda: engine.settings.read(ActionPolicy))


def authorise(engine: Engine, action: str, needs: Collection[Right]) -> None:
    """Raises Denied unless the engine's actor may do this."""
    admit(engine)
    permit(engine, action)
    if missing := set(needs) - engine.actor.rights:
        raise Denied(f"{action} needs the {' and '.join(sorted(missing))} right")


def permit(engine: Engine, action: str) -> None:
    """Raises Denied if the policy denies this tool. Ask it wherever that tool's work is done, by whichever door."""
    if engine.actor.remote and action in current(engine).deny:
        raise Denied(f"the operator's policy denies {action}")


def admit(engine: Engine) -> None:
    """Raises WrongTenant unless the actor is of the store's tenant. The operator, at this machine, need name none."""
    actor = engine.actor
    if not (actor.remote or actor.tenant):
        claim(engine)
    elif actor.tenant != tenant(engine):
        raise WrongTenant("the caller is not of the tenant that this store belongs to")


def claim(engine: Engine) -> None:
    """Record the configured tenant in a store that has none yet."""
    if current(engine).tenant:
        tenant(engine)


def tenant(engine: Engine) -> str:
    """Whom the store belongs to: the first tenant that was configured for it, or nobody. It creates no store."""
    configured = current(engine).tenant
    if not engine.has_store:
        return configured
    store = engine.store

    def record() -> str:
        tables.TENANT.set(store, tables.TENANT.get(store) or configured)
        return str(tables.TENANT.get(store))

    def read() -> str:
        if recorded := tables.TENANT.get(store):
            return recorded
        return store.atomically(record) if configured else ""

    owner = engine.cached("tenant", time.monotonic() // TENANT_SECONDS, read)
    if configured and owner != configured:
        raise UsageError(f"this store belongs to another tenant than {configured}; give each tenant its own store")
    return owner
