"""What /metrics reports: this server's calls, and the queue, items and spend of everything that shares its store."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from graftwork.access import spend
from graftwork.core.engine import Engine
from graftwork.core.items import Status
from graftwork.graph import tables
from graftwork.jobs import queue

OWN = CollectorRegistry()
CALLS = Counter("graftwork_tool_calls", "Calls, by tool and outcome", ["tool", "outcome"], registry=OWN)
SECONDS = Histogram("graftwork_tool_seconds", "How long calls take, by tool", ["tool"], registry=OWN)


class Shared:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def collect(self) -> Iterator[Metric]:
        store = self.engine.store
        jobs = GaugeMetricFamily("graftwork_jobs", "Jobs, by status", labels=["status"])
        for status, count in queue.depth(store).items():
            jobs.add_metric([status], count)
        items = CounterMetricFamily("graftwork_items", "Items ingested, by outcome", labels=["outcome"])
        counts = tables.ITEM_COUNTS.all(store)
        for outcome in get_args(Status):
            items.add_metric([outcome], counts.get(f"items:{outcome}", 0))
        spent = GaugeMetricFamily("graftwork_spend_today_usd", "Spent or reserved today", spend.today(self.engine))
        yield from (jobs, items, spent, *OWN.collect())


def report(engine: Engine) -> bytes:
    return generate_latest(Shared(engine))
