"""Where in the project a described change would go."""
