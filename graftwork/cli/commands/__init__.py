"""One module per command. Its docstring is the help; it has `run`, and `configure` if it takes arguments."""
