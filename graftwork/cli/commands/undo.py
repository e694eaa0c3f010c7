"""Take back the last decision on an idea or an item."""

from graftwork.cli.commands.accept import configure, run

__all__ = ["configure", "run"]
