"""Every error that a user can cause or cure. Each message is one line that names the cause."""


class GraftworkError(Exception):
    exit_status = 1
    http_status = 422


class UsageError(GraftworkError):
    """Wrong arguments or configuration."""

    exit_status = 2


class NotFound(GraftworkError):
    http_status = 404


class Denied(GraftworkError):
    """The caller lacks a right."""

    http_status = 403


class Conflict(GraftworkError):
    """What the caller saw has changed since."""

    http_status = 409


class SourceError(GraftworkError):
    """A source or item cannot be read, and trying again will not help."""


class TransientError(GraftworkError):
    """Worth another try, after `retry_after` seconds if the other side said so."""

    http_status = 503

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class StoreError(GraftworkError):
    """The store cannot be reached or written. It ends the run, since no later item could land either."""

    http_status = 503


class Abandoned(BaseException):
    """A queued task was cancelled, or another worker has taken it over. It is raised before a request, never in one.

    It is no `Exception`, so that a reader cannot take it for the failure of one page and go on to the next.
    """


def reason(error: BaseException) -> str:
    """One line that says what went wrong."""
    if isinstance(error, GraftworkError):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = error.strerror
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())


def error_body(error: GraftworkError) -> dict[str, dict[str, object]]:
    """How every door reports an error as JSON."""
    message = str(error).encode(errors="replace").decode()
    return {"error": {"message": message, "type": type(error).__name__, "code": error.http_status}}


def require(module: str, extra: str) -> None:
    """Say which extra to install, where an optional library is missing."""
    from importlib.util import find_spec

    if not find_spec(module):
        raise UsageError(f"this needs Graftwork's `{extra}` extra: in its checkout, run pip install '.[{extra}]'")
