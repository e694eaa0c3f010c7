"""Invented inputs, and short ways to ingest them."""

import io
import random
import zipfile
from html import escape
from itertools import groupby

from graftwork.core.actor import ALL_RIGHTS, ActorContext
from graftwork.graph.model import where
from graftwork.pipeline.ingest import ingest

WORDS = """queue worker lease retry index vector graph token parser cache store batch thread socket schema commit
branch module symbol budget signal window buffer packet stream cursor record filter ledger mirror replica shard
quorum""".split()  # noqa: SIM905
REMOTE = ActorContext("visitor", ALL_RIGHTS)


def prose(seed, words=60):
    chosen = random.Random(seed).choices(WORDS, k=words)
    return " ".join(" ".join(chosen[start : start + 10]).capitalize() + "." for start in range(0, words, 10))


def take(engine, *targets, kind=None, **options):
    """Ingest without the model."""
    return ingest(engine, [str(target) for target in targets], kind, **{"embed": False} | options)


def counts(report):
    return {key: report[key] for key in ("added", "updated", "unchanged", "skipped", "failed") if report[key]}


def why(report):
    [error] = report["errors"]
    return error["reason"]


def articles(engine, label="Article"):
    return {node.name: node for node in engine.store.select(where(label))}


def only(engine, label="Article"):
    [node] = engine.store.select(where(label))
    return node


def related(engine, node, type):
    targets = [edge.target for edge in engine.store.edges([node.id], "out", [type])]
    return sorted(target.name for target in engine.store.nodes(targets).values())


def places(engine, node):
    by_place = groupby(engine.store.passages([node.id]), lambda passage: passage.place)
    return {place: " ".join(passage.text for passage in passages) for place, passages in by_place}


def rss(*items):
    spaces = 'xmlns:media="http://search.yahoo.com/mrss/" xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0" {spaces}><channel><title>Invented</title>{body}</channel></rss>'


def item(title, link="", description="", more=""):
    link = f"<link>{escape(link)}</link>" if link else ""
    return f"<title>{title}</title>{link}<description>{escape(description)}</description>{more}"


def pdf(pages, trailer="", stream=None):
    """A PDF with these texts as its pages. `stream` is a compressed content stream to use in their place."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Title(An invented report)/Author(Invented Author)/CreationDate(D:20240301120000Z)>>",
    ]
    for number, text in enumerate(pages):
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        content = stream or f"BT /F 8 Tf 10 TL 20 760 Td {lines} ET".encode()
        fonts = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9000 792]{fonts}/Contents {6 + 2 * number} 0 R>>".encode()
        )
        objects.append(
            b"<</Length %d%s>>stream\n%s\nendstream" % (len(content), b"/Filter/FlateDecode" * bool(stream), content)
        )
    data, offsets = bytearray(b"%PDF-1.7\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(b"%010d 00000 n \n" % len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R/Info 4 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + b"xref\n0 %d\n0000000000 65535 f \n" % size + b"".join(offsets) + end.encode()


def docx(body, **parts):
    word = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {word}>{content}</w:{name}>")
    return buffer.getvalue()
