"""Advisories in the OSV format. Each record becomes an item that a person can read, and keeps the record."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graftwork.code.dependencies import osv
from graftwork.code.dependencies.versions import Span
from graftwork.core.engine import Engine
from graftwork.core.items import Found, Item, Outcome, Ref, file_item_id
from graftwork.errors import SourceError
from graftwork.pipeline.sources import files
from graftwork.pipeline.sources.formats import decode
from graftwork.pipeline.sources.formats.data import load_yaml
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.json_stream import sound_values
from graftwork.pipeline.sources.ids import link

YAML = (".yaml", ".yml")
JSON = (".json", ".jsonl", ".ndjson")
SIGN = re.compile(rb"""(?m)(?:^|[\s"'])affected["']?\s*:\s*[\[-]|\bwithdrawn["']?\s*:""")
SIGN_WITHIN = 1 << 18
KEPT_FIELDS = "id", "aliases", "summary", "details", "affected", "severity", "published", "withdrawn"
MOST_LISTED = 30
LONGEST_SUMMARY = 160


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    for number, record in enumerate(_records(Path(ref.location)), 1):
        try:
            if not osv.is_record(record):
                raise SourceError("it is not an OSV record")
            yield advisory_item(record, file_item_id(ref.known_as, record["id"]), ref.location, ref)
        except SourceError as error:
            yield Outcome("failed", f"{ref.location}, record {number}", str(error))


def is_advisory_file(path: Path) -> bool:
    if path.suffix.lower() not in YAML + JSON:
        return False
    try:
        return SIGN.search(files.head(path, SIGN_WITHIN)) is not None and osv.is_record(next(_records(path), None))
    except OSError:  # it is reported when it is read
        return False
    except SourceError:  # a damaged record must fail, where a YAML file of another kind is passed over
        return path.suffix.lower() in YAML and re.search(rb"(?m)^id:", files.head(path, SIGN_WITHIN)) is not None


def advisory_item(record: osv.Record, id: str, source: str, ref: Ref) -> Item:
    advisory = osv.parse(record)
    names = ", ".join(list(dict.fromkeys(entry.name for entry in advisory.packages))[:3])
    title = f"{advisory.id}: {advisory.summary or _opening(advisory.details) or names}".rstrip(": ")
    # A title that is the opening of the details would be quoted twice.
    parts = [f"# {title if advisory.summary else advisory.id}", advisory.details or advisory.summary]
    if advisory.withdrawn:
        parts.insert(1, "This advisory has been withdrawn.")
    if facts := _facts(advisory):
        parts += ["## Affected", "\n".join(facts)]
    item = Item(id, "Article", title, "\n\n".join(filter(None, parts)), source)
    item.props["advisory"] = _trimmed(record)
    if published_at := stamp_of(advisory.published):
        item.published_at = published_at
    item.discovered = ref.discovered
    item.group = ref.group
    return link(item, advisory.references[:MOST_LISTED])


def _records(path: Path) -> Iterator[Any]:
    """A file holds one record, a list of them, or an answer of OSV's API."""
    text = decode(files.whole(path))
    values = [load_yaml(text)] if path.suffix.lower() in YAML else sound_values(io.StringIO(text))
    for value in values:
        listed = value.get("vulns") if isinstance(value, dict) else value
        yield from listed if isinstance(listed, list) else [value]


def _trimmed(record: osv.Record) -> dict[str, Any]:
    """What matching needs. The time of the last edit is left out, since it often changes alone."""
    kept = {field: record[field] for field in KEPT_FIELDS if record.get(field)}
    if severity := (record.get("database_specific") or {}).get("severity"):
        kept["database_specific"] = {"severity": severity}
    return kept


def _opening(details: str) -> str:
    sentence = re.split(r"(?<=[a-z)][.!])\s", " ".join(details[:1000].lstrip("# ").split()), maxsplit=1)[0]
    return sentence if len(sentence) <= LONGEST_SUMMARY else sentence[:LONGEST_SUMMARY].rsplit(" ", 1)[0] + "…"


def _facts(advisory: osv.Advisory) -> list[str]:
    facts = []
    for entry in advisory.packages:
        ranges = "; ".join(map(_in_words, entry.spans)) or _some(entry.versions) or "no versions are named"
        fixes = f" Fixed in {_some(entry.fixed)}." if entry.fixed else ""
        facts.append(f"- `{entry.name}` ({entry.ecosystem}): {ranges}.{fixes}")
        if entry.symbols:
            facts.append(f"  - In {_some([f'`{symbol}`' for symbol in entry.symbols])}.")
    if advisory.severity:
        facts.append(f"- Severity: {advisory.severity}" + (f" (CVSS {advisory.score})." if advisory.score else "."))
    if advisory.aliases:
        facts.append(f"- Also known as {_some(advisory.aliases)}.")
    return facts


def _in_words(span: Span) -> str:
    bounds = [f"from {span.lower}"] if span.lower not in ("", "0.0.0-0") else []
    if span.upper:
        bounds.append(f"up to and including {span.upper}" if span.includes_upper else f"before {span.upper}")
    return ", ".join(bounds) or "every version"


def _some(names: tuple[str, ...] | list[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
