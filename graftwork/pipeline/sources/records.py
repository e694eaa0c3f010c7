"""A record file: JSON Lines, JSON or CSV with a title or a text in each record."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import Found, Item, Outcome, Ref
from graftwork.pipeline.sources.ids import content_id, credit, file_id


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    path = Path(ref.location)
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix.lower() in (".csv", ".json"):
            rows = csv.DictReader(file) if path.suffix.lower() == ".csv" else orjson.loads(file.read())
            yield from (_item(row, ref, f"record {number}") for number, row in enumerate(rows, 1))
            return
        for number, line in enumerate(file, 1):
            try:
                yield from [_item(orjson.loads(line), ref, f"line {number}")] if line.strip() else []
            except orjson.JSONDecodeError as error:
                yield Outcome("failed", f"{path}, line {number}", f"it is not JSON: {error.msg}")


def _item(row: Any, ref: Ref, place: str) -> Item | Outcome:
    if not isinstance(row, dict) or not (row.get("title") or row.get("text")):
        return Outcome("failed", f"{ref.location}, {place}", "it has neither a title nor a text")
    cells = {key: str(value) for key, value in row.items() if value not in (None, "")}
    title, text = cells.get("title", ""), cells.get("text", "")
    id = file_id(ref.location, cells["id"]) if "id" in cells else content_id(title, text)
    props = {"record_id": cells.get("id"), "url": cells.get("url"), "published_at": cells.get("date")}
    return credit(Item(id, "Article", title, text, ref.location, props=props), cells.get("author", ""))
