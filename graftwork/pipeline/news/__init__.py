"""Dependency news: which entries of a text remove, deprecate or change what the project uses, or report a flaw."""

from graftwork.pipeline.news.assessment import assess, version
from graftwork.pipeline.news.shapes import IDEA_WORTH, Finding, News, NewsItem, Place, Quiet

__all__ = ["IDEA_WORTH", "Finding", "News", "NewsItem", "Place", "Quiet", "assess", "version"]
