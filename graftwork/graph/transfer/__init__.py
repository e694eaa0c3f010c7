"""The export file: a whole store as JSON Lines, the same from either store."""

from graftwork.graph.transfer.exporting import export_rows
from graftwork.graph.transfer.importing import import_lines, opened_export

__all__ = ["export_rows", "import_lines", "opened_export"]
