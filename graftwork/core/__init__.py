"""What every layer above shares: the engine, settings, the caller, the project, items and reports."""
