from graftwork.core.engine import Engine
from graftwork.core.report import Report
from graftwork.core.tool import tool
from graftwork.pipeline import ingest as path


@tool(["write"])
def ingest(
    engine: Engine, targets: list[str], kind: str | None = None, embed: bool = True, dry_run: bool = False
) -> Report:
    """Read, classify and store these targets now.

    Args:
        targets: Folders, files, URLs, searches, or `deps` for news of the project's dependencies.
        kind: Read them as this kind, instead of going by their name and content.
        embed: If false, write structure and full text only; a later ingest completes the rest.
        dry_run: Read and count, but store nothing.
    """
    report = path.ingest(engine, targets, kind, embed, dry_run)
    if engine.has_workers and engine.has_store and not dry_run:
        from graftwork.jobs import follow_up

        follow_up.queue_now(engine)
    return report
