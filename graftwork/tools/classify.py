from typing import Any

from graftwork.classifiers.verdict import SourceType, Verdict
from graftwork.core.engine import Engine
from graftwork.core.items import clean
from graftwork.core.tool import tool
from graftwork.pipeline.scoring import judging
from graftwork.text.passages import split


@tool()
def classify(
    engine: Engine,
    text: str,
    title: str = "",
    source_type: SourceType = "document",
    metadata: dict[str, Any] | None = None,
) -> Verdict:
    """Score a text against the project without storing it: how much it says, its concepts, and whether it bears on
    the code or the interests, with the reason. It never calls a language model.

    Args:
        text: The text, of any length.
        title: Its title, if it has one.
        source_type: The kind of source, which bears on source_quality.
        metadata: Accepted and not scored, since likes and followers say nothing of substance.
    """
    from graftwork.classifiers.reading import Text, read

    passages, places = zip(*split(clean(text).strip()), strict=True)
    readings = read(engine.embedder, [Text(" ".join(clean(title).split()), passages, source_type, places)])
    return judging.verdicts(engine, readings)[0]
