"""Text in, verdict out. Nothing here knows a store."""
