from typing import Literal

from graftwork.core.engine import Engine
from graftwork.core.tool import tool
from graftwork.errors import UsageError
from graftwork.pipeline.sources import catalogue
from graftwork.pipeline.sources.catalogue import Packs


@tool()
def pack(engine: Engine, action: Literal["list", "check"] = "list", target: str | None = None) -> Packs:
    """List the bundled and the ingested knowledge packs, or check one for faults without storing or fetching anything.

    Args:
        target: For check: a pack's YAML or JSON file, its folder, or pack:NAME for a bundled one.
    """
    if action == "list":
        return Packs(packs=catalogue.listing(engine), errors=[])
    if not target:
        raise UsageError("check needs a pack's file or folder")
    return catalogue.check(engine, target)
