"""The claims that a text makes: where each stands, what it is called, and whether it proposes anything."""
