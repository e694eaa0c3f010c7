"""Who is calling, and with which rights."""

from typing import Literal, NamedTuple

Right = Literal["read", "write", "spend", "admin"]
ALL_RIGHTS: frozenset[Right] = frozenset({"read", "write", "spend", "admin"})


class ActorContext(NamedTuple):
    subject: str
    rights: frozenset[Right]
    tenant: str = ""
    remote: bool = True
    """A remote caller reaches no private address, and no file outside the allowed roots."""


OPERATOR = ActorContext("operator", ALL_RIGHTS, remote=False)
