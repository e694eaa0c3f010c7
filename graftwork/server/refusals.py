"""The errors that only a server has, and how any error looks to a caller."""

import logging

from graftwork.errors import GraftworkError

log = logging.getLogger("graftwork.server")


class BadRequest(GraftworkError):
    http_status = 400


class WrongMethod(GraftworkError):
    http_status = 405


class TooLarge(GraftworkError):
    http_status = 413


class InternalError(GraftworkError):
    http_status = 500


def fit_to_tell(error: Exception) -> GraftworkError:
    """An unforeseen error may name paths or data, so the caller gets only its type and the log gets the rest."""
    if isinstance(error, GraftworkError):
        return error
    log.error("a call failed", exc_info=error)
    return InternalError(f"the call failed with {type(error).__name__}; the server's log has the details")
