from graftwork.pipeline import ingest as path
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.report import Report
from graftwork.pipeline.tool import tool


@tool(["write"])
def ingest(
    engine: Engine, targets: list[str], kind: str | None = None, embed: bool = True, dry_run: bool = False
) -> Report:
    """Read, classify and store these targets now.

    Args:
        targets: Folders, files, URLs or searches.
        kind: Read them as this kind, instead of going by their name and content.
        embed: If false, write structure and full text only; a later ingest completes the rest.
        dry_run: Read and count, but store nothing.
    """
    return path.ingest(engine, targets, kind, embed, dry_run)
