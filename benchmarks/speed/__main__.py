"""Whole-process timings, each beside its peer or floor in the same run.

python -m benchmarks.speed ROW...         rows that make their own inputs
python -m benchmarks.speed ROW PATH...    a row that takes yours
"""

import sys

from benchmarks.speed import asking, code_graph, fleet, outside, reading

OWN_INPUTS = [
    code_graph.code,
    *(reading.items, reading.paragraphs, reading.days, reading.judge, reading.tenfold),
    *(asking.search, asking.features, asking.decision, asking.export, asking.cypher),
    *(outside.deps, outside.implement),
    *(fleet.fleet, fleet.ceiling),
]
YOUR_INPUTS = [code_graph.trees, code_graph.monorepo, reading.documents]
ROWS = {row.__name__: row for row in OWN_INPUTS + YOUR_INPUTS}


def main(first="", *rest):
    if ROWS.get(first) in YOUR_INPUTS and rest:
        ROWS[first](*rest)
    elif all(ROWS.get(name) in OWN_INPUTS for name in (first, *rest)):
        for name in first, *rest:
            ROWS[name]()
    else:
        raise SystemExit("\n".join([__doc__, *(f"{name}: {row.__doc__}" for name, row in ROWS.items())]))


main(*sys.argv[1:])
