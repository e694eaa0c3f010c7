"""Everything between a target and a plan."""
