"""The project's code as a graph.

`sync` runs the stages: `listing` and `survey` find the changed files; `parsing` turns each into nodes and `facts`
(by `reading`, with a description from `languages`); `linking` turns the facts of many files into edges.
"""
