from typing import Any

from graftwork.classifiers.verdict import SourceType, Verdict
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.items import clean
from graftwork.pipeline.passages import split
from graftwork.pipeline.tool import tool


@tool()
def classify(
    engine: Engine,
    text: str,
    title: str = "",
    source_type: SourceType = "document",
    metadata: dict[str, Any] | None = None,
) -> Verdict:
    """Score a text against the project, without storing it."""
    from graftwork.classifiers.reading import Text, read
    from graftwork.pipeline.scoring.profile import current

    passages = [passage for passage, _ in split(clean(text))]
    return current(engine).classify(read(engine.embedder, [Text(clean(title), passages, source_type)]))[0]
