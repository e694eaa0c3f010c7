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
    run: str = ""
    """The run of an agent or workflow on whose behalf the call is made, and whose limits it shares."""

    def without(self, right: Right) -> "ActorContext":
        return self._replace(rights=self.rights - {right})


OPERATOR = ActorContext("operator", ALL_RIGHTS, remote=False)
