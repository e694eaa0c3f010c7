"""The two tools that read X, for asynchronous callers. Each uses the default store unless it is given an engine."""

import asyncio
from contextlib import nullcontext
from datetime import date
from typing import TYPE_CHECKING, Any

from graftwork.api import Graftwork

if TYPE_CHECKING:
    from graftwork.tools.browse_x_post import Browsed
    from graftwork.tools.x_search import Searched


async def x_search(
    query: str,
    allowed_x_handles: list[str] | None = None,
    excluded_x_handles: list[str] | None = None,
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    *,
    engine: Graftwork | None = None,
    **options: Any,
) -> "Searched":
    """Search X. `options` are the tool's other arguments, such as `auto_ingest`."""
    arguments: tuple[Any, ...] = query, allowed_x_handles, excluded_x_handles, from_date, to_date
    with nullcontext(engine) if engine else Graftwork() as opened:
        return await asyncio.to_thread(opened.x_search, *arguments, **options)


async def browse_x_post(url: str, auto_ingest: bool = False, *, engine: Graftwork | None = None) -> "Browsed":
    """Read one post on X."""
    with nullcontext(engine) if engine else Graftwork() as opened:
        return await asyncio.to_thread(opened.browse_x_post, url, auto_ingest)
