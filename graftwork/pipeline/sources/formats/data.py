"""JSON, YAML and XML, each within limits on nesting and expansion."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import DEEPEST, limit_tags

if TYPE_CHECKING:
    from lxml.etree import _Element

TOO_DEEP = "it is nested too deeply"
MOST_TAGS = 2_000_000


def load_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except RecursionError:
        raise SourceError(TOO_DEEP) from None
    except ValueError as error:
        raise SourceError(f"it is not valid JSON: {error}") from error


def load_yaml(text: str, as_written: bool = True) -> Any:
    """With `as_written`, a scalar stays text unless it reads back the same: `1.10`, `007` and `no` are not changed."""
    import yaml

    try:
        _measure(text)
        return yaml.load(text, _loader() if as_written else yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SourceError(f"it is not valid YAML{line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise SourceError(f"it is not valid YAML: {error}") from error


def _measure(text: str) -> None:
    """Refuse what would be too deep or too large with its aliases written out, before any of it is built."""
    import yaml

    size = 0
    limit = 4 * len(text) + 1_000_000
    sizes: dict[str | None, int] = {}
    inside: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.AliasEvent):
            is_loop = any(anchor == event.anchor for anchor, _ in inside)
            size += limit if is_loop else sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            inside.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = inside.pop()
            sizes[anchor] = size - before
        if len(inside) > DEEPEST:
            raise SourceError(TOO_DEEP)
        if size > limit:
            raise SourceError("its aliases expand to far more than the file holds")


@cache
def _loader() -> Any:
    import yaml

    def scalar(loader: Any, node: Any) -> Any:
        written = node.value
        if re.fullmatch(r"-?[\d.]{1,18}", written) and written.count(".") < 2 and re.search(r"\d", written):
            number = float(written) if "." in written else int(written)
            return number if str(number) == written else written
        return {"true": True, "false": False}.get(written.lower(), written)

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in "int", "float", "bool", "timestamp", "binary", "value":
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", scalar)
    return loader


def load_xml(data: bytes) -> "_Element":
    """Entities are never expanded, and nothing that the file names is loaded."""
    from lxml import etree

    limit_tags(data, MOST_TAGS)
    # Exporters often leave an ampersand bare in an address.
    data = re.sub(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", lambda m: m[1] or b"&amp;", data.lstrip(), flags=re.S)
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise SourceError(f"it is not valid XML: {error.msg}") from error
