"""The shape of what a security scan finds. It stands apart, so that listing the tools loads no parser."""

from typing_extensions import TypedDict


class Weakness(TypedDict):
    path: str
    line: int
    rule: str
    severity: str
    confidence: str
    message: str
    cwe: int | None
    acknowledged: bool
    """The line is marked `# nosec`."""
