"""Callers can be told apart, and Graftwork is let in wherever it has a credential for a toolset."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from functools import partial

from graftwork.access import policy, registry
from graftwork.access.issuer import Issuer, Verifier
from graftwork.agent import toolsets
from graftwork.core.engine import Engine
from graftwork.doctor.probe import STORE_FIX, Probe
from graftwork.errors import UsageError


def probes(engine: Engine) -> Iterator[Probe]:
    yield Probe("tenant", partial(_tenant, engine), STORE_FIX)
    if (issuer := engine.settings.read(Issuer)).configured:
        yield Probe("[jwt]", partial(_keys, issuer), "check jwks_url and ca_file under [jwt]")
    for id in registry.names(engine, registry.Toolset):
        yield Probe(f"[toolsets.{id}]", partial(_bind, engine, id), "correct that entry, or its credential")


def _tenant(engine: Engine) -> str:
    owner = policy.tenant(engine)
    return f"the store belongs to {owner}" if owner else "the store has none, so a token that names one is refused"


def _keys(issuer: Issuer) -> str:
    if not (keys := Verifier(issuer).keys.get_signing_keys()):
        raise UsageError("the issuer publishes no signing key")
    return f"signing keys fetched: {len(keys)}"


def _bind(engine: Engine, id: str) -> str:
    async def bind() -> int:
        async with AsyncExitStack() as stack:
            return len(await toolsets.bind(engine, id, stack))

    return f"tools bound: {asyncio.run(bind())}"
