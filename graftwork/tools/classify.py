from typing import Any

from graftwork.classifiers.verdict import SourceType, Verdict
from graftwork.core.engine import Engine
from graftwork.core.items import clean, one_line
from graftwork.core.tool import tool
from graftwork.text.passages import split


@tool()
def classify(
    engine: Engine,
    text: str,
    title: str = "",
    source_type: SourceType = "document",
    metadata: dict[str, Any] | None = None,
) -> Verdict:
    """Score a text against the project without storing it: whether it is on the project's subject, the claims that
    it makes, whether the code has them already, and what they are worth. It never calls a language model.

    Args:
        text: The text, of any length.
        title: Its title, if it has one.
        source_type: The kind of source, which bears on source_quality.
        metadata: Accepted and not scored, since likes and followers say nothing of substance.
    """
    from graftwork.classifiers.reading import Text, read
    from graftwork.pipeline.scoring.assessing import assess
    from graftwork.pipeline.scoring.subjects import Subject

    text = clean(text).strip()
    passages, places = zip(*split(text), strict=True)
    (reading,) = read(engine.embedder, [Text(one_line(title), passages, source_type, places)])
    return assess(engine, [Subject("", {"text": text, "source": ""}, reading)])[0]
