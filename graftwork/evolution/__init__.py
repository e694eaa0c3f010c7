"""From candidates to plans, and the user's decisions on them."""
