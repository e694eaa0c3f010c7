"""Words, sentences, passages and Markdown. Nothing here knows a model or a store."""
