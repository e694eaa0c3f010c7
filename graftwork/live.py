"""The two tools that read X, for asynchronous callers. Each uses the default store unless it is given an engine."""

import asyncio
from contextlib import nullcontext
from typing import Any

from graftwork.api import Graftwork


async def x_search(
    query: str,
    allowed_x_handles: list[str] | None = None,
    excluded_x_handles: list[str] | None = None,
    from_date: str | None = None,
    to_date: str | None = None,
    *,
    engine: Graftwork | None = None,
    **options: Any,
) -> Any:
    """Search X. `options` are the tool's other arguments, such as `auto_ingest`."""
    arguments = query, allowed_x_handles, excluded_x_handles, from_date, to_date
    with nullcontext(engine) if engine else Graftwork() as opened:
        return await asyncio.to_thread(opened.x_search, *arguments, **options)


async def browse_x_post(url: str, auto_ingest: bool = False, *, engine: Graftwork | None = None) -> Any:
    """Read one post on X."""
    with nullcontext(engine) if engine else Graftwork() as opened:
        return await asyncio.to_thread(opened.browse_x_post, url, auto_ingest)
