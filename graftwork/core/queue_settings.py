"""The `[queue]` settings. An ingest in process keeps to the same rule for retries."""

from dataclasses import dataclass
from typing import ClassVar

from graftwork.errors import TransientError

LONGEST_WAIT_SECONDS = 86_400


@dataclass(frozen=True)
class QueueSettings:
    SECTION: ClassVar[str] = "queue"
    lease_seconds: float = 20
    task_seconds: float = 3600
    idle_seconds: float = 60
    retries: int = 4
    backoff_seconds: float = 2
    evolve: bool = True
    evolve_delay_seconds: float = 5

    def retry_delay(self, error: Exception, retries: int) -> float | None:
        """Seconds until the next try of what has been tried again `retries` times. None if there is to be none."""
        if not isinstance(error, TransientError) or retries >= self.retries:
            return None
        backoff: float = self.backoff_seconds * 2**retries
        return min(max(error.retry_after or 0, backoff), LONGEST_WAIT_SECONDS)
