from datetime import UTC, datetime, timedelta
from typing import Annotated

from annotated_types import Interval
from typing_extensions import TypedDict

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.graph.model import ITEM_LABELS, where


class Day(TypedDict):
    date: str
    items: int


class Activity(TypedDict):
    days: list[Day]


@tool()
def activity(engine: Engine, days: Annotated[int, Interval(ge=1, le=90)] = 14) -> Activity:
    """Count the items that arrived or changed on each of the last days, skipped ones included. Days are in UTC.

    Args:
        days: How many days, up to today.
    """
    today = datetime.now(UTC).date()
    dates = [str(today - timedelta(back)) for back in reversed(range(days))]

    def count(date: str) -> int:
        if not engine.has_store:
            return 0
        return engine.store.count(where(*ITEM_LABELS).having("ingested_at", "prefix", [date]))

    return Activity(days=[Day(date=date, items=count(date)) for date in dates])
