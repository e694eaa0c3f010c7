"""From a caller's filters to the part of the store that a search looks in."""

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


class Scope(NamedTuple):
    spaces: tuple[str, ...] = (KNOWLEDGE, CODE, PROJECT_DOCS)
    where: Where = ANY
    ids: Collection[str] | None = None
    """The nodes from the sources that were asked for. `where` tests for them too, last."""

    def takes(self, label: str) -> bool:
        return not self.where.labels or label in self.where.labels

    @property
    def without_ids(self) -> Where:
        """A quicker filter, for nodes that are known to come from those sources."""
        return self.where if self.ids is None else self.where._replace(tests=self.where.tests[:-1])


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
    spaces = (CODE, PROJECT_DOCS) if only_code else EVERYTHING.spaces
    if since:
        where = where.having("published_at", ">=", moment("since", since))
    if until:
        where = where.having("published_at", "<=", moment("until", until, "23:59:59"))
    return _from_sources(engine, Scope(spaces, where), [source.strip() for source in sources or () if source.strip()])


def _from_sources(engine: Engine, scope: Scope, sources: Sequence[str]) -> Scope:
    if not sources:
        return scope
    kinds = [source for source in sources if source in get_args(SourceType)]
    if not kinds or KNOWLEDGE not in scope.spaces:
        from graftwork.search.origins import nodes_from

        ids = nodes_from(engine, sources, scope.where.labels)
        return Scope(scope.spaces, scope.where.having("id", "in", sorted(ids)), ids)
    if len(kinds) < len(sources):
        raise UsageError(f"sources must be all places or all kinds of content, and {kinds[0]} is a kind")
    return scope._replace(where=scope.where.having("content_type", "in", kinds))


def stored_labels(store: Store, labels: Collection[str]) -> tuple[str, ...]:
    """The labels as the store spells them: `social_post` and `socialpost` are `SocialPost`."""
    unknown = [label for label in labels if not store.select(Where((label,)), limit=1, fields=["name"])]
    spelt = {label.casefold(): label for label in store.tally()} if unknown else {}
    return tuple(spelt.get(label.casefold().replace("_", ""), label) if label in unknown else label for label in labels)


def moment(name: str, text: str, time_of_day: str = "00:00:00") -> str:
    """A date, a time or an age, as times are stored."""
    text = text.strip()
    try:
        if text[-1:].lower() in clock.UNITS:
            return clock.stamp(time.time() - clock.duration(text))
        return clock.stamp(datetime.fromisoformat(f"{text}T{time_of_day}" if len(text) <= len("2027-01-02") else text))
    except (ValueError, OverflowError, UsageError) as error:
        raise UsageError(f"{name} must be a date (2026-03-01), a time or an age (7d), not {text!r}") from error
