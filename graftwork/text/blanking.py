"""Takes parts out of a text whose lines will be cited by number."""

import re


def blanked(text: str, pattern: str | re.Pattern[str]) -> str:
    """Take out what matches, and keep the other lines' numbers."""
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text)
