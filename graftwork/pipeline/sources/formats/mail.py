"""Mail, mailboxes, and pages saved as MHTML."""

import re
from collections.abc import Iterator, Sequence
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import getaddresses
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, cast

from graftwork.errors import SourceError
from graftwork.graph.model import digest
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG, Text, html, markup
from graftwork.pipeline.sources.formats.data import TOO_DEEP
from graftwork.pipeline.sources.formats.dates import stamp_of

LARGEST_MESSAGE = 100 << 20
LONGEST_HEADER = 4000
SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From .*\d\d:\d\d.*\d{4}")
PERSONAL_LINK = re.compile(r"(?i)unsubscribe|opt-?out|disable_email|manage.{0,12}(preferences|subscription)")
"""Such a link acts for the recipient, with no password."""


class Message(NamedTuple):
    key: str
    """Equal only for copies of one message."""
    text: Text
    attachments: list[str]


def messages_in(mailbox: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each message of an mbox file with its line number, holding only one at a time."""
    message = bytearray()
    start = 1
    for number, line in enumerate(iter(lambda: mailbox.readline(LARGEST_MESSAGE), b""), 1):
        if SEPARATOR.match(line[:300]) and b"\r" not in line.rstrip():
            if message.strip():
                yield start, bytes(message)
            message = bytearray()
            start = number
        elif len(message) <= LARGEST_MESSAGE:
            message += line[1:] if line.startswith(b">From ") else line
    if message.strip():
        yield start, bytes(message)


def read(data: bytes) -> Message:
    if len(data) > LARGEST_MESSAGE:
        raise SourceError(f"the message is larger than {LARGEST_MESSAGE >> 20} MB, which is the limit")
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if counted := re.match(rb"(\d{1,9}) *\r?\n", data):  # Apple Mail puts the length first, and its own notes last
        data = data[counted.end() :][: int(counted[1])]
    try:
        return _message(message_from_bytes(data, policy=policy.default.clone(header_factory=_header)))
    except RecursionError:
        raise SourceError(TOO_DEEP) from None
    except (LookupError, AttributeError, ValueError) as error:
        raise SourceError(f"the message is damaged, or in an unknown character set ({error})") from error


def _header(name: str, value: str) -> Any:
    """The standard parser takes quadratic time over a header."""
    return policy.default.header_factory(name, value[:LONGEST_HEADER])


def _message(message: EmailMessage) -> Message:
    if not message.keys():
        raise SourceError("it is not a mail message: it has no headers, or is not saved as UTF-8")
    attachments: list[str] = []
    bodies = list(_bodies(message, attachments))
    if not bodies and not message["subject"]:
        raise SourceError("the message has no text, or is encrypted")
    is_page = bool(bodies) and not message["to"] and "content-location" in bodies[0]
    text = _saved_page(bodies[0]) if is_page else _letter(message, bodies)
    return Message(_key(message, bodies), text, [] if is_page else attachments)


def _key(message: EmailMessage, bodies: Sequence[EmailMessage]) -> str:
    """Some senders give every message the same Message-ID, so the words count too."""
    headers = [str(message.get(name, "")) for name in ("message-id", "from", "date", "subject")]
    return digest(ascii(headers), ascii([_decoded(body).strip() for body in bodies]))


def _letter(message: EmailMessage, bodies: Sequence[EmailMessage]) -> Text:
    texts = [_text(body) for body in bodies]
    words = "\n\n".join(filter(None, (text.text.strip() for text in texts)))
    if len(words) > MOST_CHARACTERS:
        raise SourceError(TOO_LONG)
    personal = set(markup.urls_in(str(message.get("list-unsubscribe", ""))))

    def is_personal(url: str) -> bool:
        return url.rstrip(".,") in personal or PERSONAL_LINK.search(url) is not None

    written = {name.lower(): value for name, value in message.raw_items()}
    links = chain.from_iterable(text.links for text in texts)
    return Text(
        str(message.get("subject", "")),
        markup.URL.sub(lambda url: "" if is_personal(url[0]) else url[0], words),
        [name or address for name, address in getaddresses([str(message.get("from", ""))])],
        stamp_of(written.get("date")),
        links=[link for link in links if not is_personal(link)],
    )


def _bodies(part: EmailMessage, attachments: list[str]) -> Iterator[EmailMessage]:
    """The parts that a reader sees, forwarded messages too. The names of the others go into `attachments`."""
    kind = part.get_content_type()
    if not part.is_multipart():
        if kind in ("text/plain", "text/html", "text/markdown") and not part.is_attachment():
            yield part
        elif part.get_filename() and not kind.startswith("image/") and "signature" not in kind:
            attachments.append(str(part.get_filename()))
        return
    inner = cast(list[EmailMessage], part.get_payload())
    if kind == "multipart/alternative":
        versions = [list(_bodies(version, attachments)) for version in inner]
        yield from next(filter(_have_words, reversed(versions)), ())  # the richest comes last
        return
    for member in inner[:1] if kind == "multipart/related" else inner:
        yield from _bodies(member, attachments)


def _have_words(bodies: Sequence[EmailMessage]) -> bool:
    return any(_decoded(body).strip() for body in bodies)


def _payload(part: EmailMessage) -> bytes:
    if encoding := part["content-transfer-encoding"]:  # with a space after its name, nothing would be decoded
        part.replace_header("content-transfer-encoding", encoding.cte)
    return cast(bytes, part.get_payload(decode=True) or b"")


def _decoded(part: EmailMessage) -> str:
    charset = part.get_content_charset("utf-8")
    return _payload(part).decode("utf-8" if charset == "us-ascii" else charset, "replace").replace("\r\n", "\n")


def _text(part: EmailMessage) -> Text:
    if part.get_content_subtype() == "html":
        return html.fragment(_decoded(part), visible_only=True)
    text = _decoded(part)
    if str(part.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?<!^--) \n(?=[^\n>])", " ", text, flags=re.MULTILINE)
    return markup.plain(text)


def _saved_page(part: EmailMessage) -> Text:
    address = str(part["content-location"])
    tree = html.parse(_payload(part), part.get_content_charset(""))
    page = html.main_text(tree, address)
    page.canonical = page.canonical or address
    return page
