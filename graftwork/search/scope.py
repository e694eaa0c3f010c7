"""From a caller's filters to the part of the store that a search looks in."""

import os
import re
import time
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple, get_args

from graftwork.classifiers.verdict import SourceType
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.errors import UsageError
from graftwork.graph.model import ANY, CODE, CODE_LABELS, KNOWLEDGE, PROJECT_DOCS, Where
from graftwork.graph.store import Store

HOST = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(/\S*)?", re.IGNORECASE)


class Scope(NamedTuple):
    spaces: tuple[str, ...] = (KNOWLEDGE, CODE, PROJECT_DOCS)
    where: Where = ANY


EVERYTHING = Scope()
"""All but memories and skipped items."""


def scope_of(
    engine: Engine,
    labels: Sequence[str] | None = None,
    sources: Sequence[str] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Scope:
    where = Where(stored_labels(engine.store, labels or ()))
    only_code = bool(where.labels) and set(where.labels) <= set(CODE_LABELS)
    if sources and only_code:
        where = where.having("path", "prefix", [source.removeprefix("./") for source in sources])
    elif kinds := [source for source in sources or () if source in get_args(SourceType)]:
        if len(kinds) < len(sources or ()):
            raise UsageError(f"sources must be all places or all kinds of content, and {kinds[0]} is a kind")
        where = where.having("content_type", "in", kinds)
    elif sources:
        where = where.having("source", "prefix", [start for source in sources for start in _starts(engine, source)])
    if since:
        where = where.having("published_at", ">=", moment("since", since))
    if until:
        where = where.having("published_at", "<=", moment("until", until, "23:59:59"))
    return Scope((CODE, PROJECT_DOCS), where) if only_code else Scope(where=where)


def stored_labels(store: Store, labels: Collection[str]) -> tuple[str, ...]:
    """The labels as the store spells them: `social_post` and `socialpost` are `SocialPost`."""
    unknown = [label for label in labels if not store.select(Where((label,)), limit=1, fields=["name"])]
    spelt = {label.casefold(): label for label in store.tally()} if unknown else {}
    return tuple(spelt.get(label.casefold().replace("_", ""), label) if label in unknown else label for label in labels)


def _starts(engine: Engine, source: str) -> list[str]:
    """The ways in which a stored `source` may begin, if it is this URL, site, file or folder."""
    starts = [source]
    if site := HOST.fullmatch(source):
        rest = source if site[1] else f"{source.lower()}/"
        starts += [f"{scheme}://{www}{rest}" for scheme in ("https", "http") for www in ("", "www.")]
    if "://" not in source and "\0" not in source and not engine.actor.remote:
        path = os.path.realpath(os.path.expanduser(source))
        return [os.path.join(path, "")] if os.path.isdir(path) else [*starts, path]
    return starts


def moment(name: str, text: str, time_of_day: str = "00:00:00") -> str:
    """A date, a time or an age, as times are stored."""
    text = text.strip()
    try:
        if text[-1:].lower() in clock.UNITS:
            return clock.stamp(time.time() - clock.duration(text))
        return clock.stamp(datetime.fromisoformat(f"{text}T{time_of_day}" if len(text) <= len("2027-01-02") else text))
    except (ValueError, OverflowError, UsageError) as error:
        raise UsageError(f"{name} must be a date (2026-03-01), a time or an age (7d), not {text!r}") from error
