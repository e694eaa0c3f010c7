"""The project's code as a graph."""
