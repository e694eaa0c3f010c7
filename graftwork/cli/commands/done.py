"""Mark an idea as implemented."""

from graftwork.cli.commands.accept import configure, run

__all__ = ["configure", "run"]
