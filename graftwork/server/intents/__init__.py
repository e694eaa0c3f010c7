"""Intent mode: from a request in plain words to a tool and its arguments, with no language model."""
