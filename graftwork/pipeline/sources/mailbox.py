"""An mbox file: one item for each message. It is streamed."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Outcome, Ref
from graftwork.errors import SourceError
from graftwork.graph.model import digest
from graftwork.pipeline.sources import as_group, earlier
from graftwork.pipeline.sources.articles import article
from graftwork.pipeline.sources.formats import mail


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    with Path(ref.location).open("rb") as file:
        yield from items(engine, file, ref)


def items(engine: Engine, file: BinaryIO, ref: Ref) -> Iterator[Found]:
    """A message has the same id in every mailbox, so that a later export adds only what is new."""
    ref = as_group(ref)
    attachments = []
    messages = 0
    is_empty = True
    for line, data in mail.messages_in(file):
        is_empty = False
        try:
            message = mail.read(data)
        except SourceError as error:
            yield Outcome("failed", f"{ref.location}, line {line}", str(error))
            continue
        messages += 1
        attachments += message.attachments
        yield article(message.text, f"article:{digest('mail', message.key)}", ref)
    if is_empty:
        raise SourceError("it holds no messages")
    yield from left_out(attachments, ref)
    if messages:
        yield from earlier.drop_raw_copy(engine, ref)


def left_out(attachments: list[str], ref: Ref) -> Iterator[Outcome]:
    if attachments:
        names = attachments[0] + (f" and {len(attachments) - 1} more" if attachments[1:] else "")
        yield Outcome("skipped", ref.location, f"attachments are not read ({names}); save them as files", times=0)
