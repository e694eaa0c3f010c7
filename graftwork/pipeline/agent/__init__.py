"""The expert agent: its models, templates, toolsets, runs and traces."""
