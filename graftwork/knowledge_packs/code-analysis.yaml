name: code-analysis
domain: static analysis
version: "1"
description: Short notes on techniques for parsing code, resolving calls and judging the impact of a change.
metadata:
  about: Written for Graftwork by a language model. They are summaries, not the words of any paper.
nodes:
  - id: rapid-type-analysis
    type: article
    title: Rapid type analysis for call graphs
    content: >-
      Class hierarchy analysis resolves a method call to every override in the subclasses of the receiver's declared
      type. Rapid type analysis keeps only the overrides in classes that reachable code really instantiates, which removes
      false edges from the call graph for little extra work. It assumes that it sees the whole program: classes built by
      reflection, or by a library's users, must be added as roots.
  - id: assignment-graph
    type: article
    title: Points-to analysis for callbacks
    content: >-
      Resolving names through imports and scopes misses calls to functions that were passed as arguments, returned or
      stored in a variable. An inclusion-based points-to analysis, after Andersen, records each assignment as an edge and
      propagates the sets of possible functions until nothing changes. That adds callbacks and dispatch tables to the call
      graph. The worst case is cubic, and collapsing cycles of assignments is the usual remedy.
  - id: early-cutoff
    type: article
    title: Early cutoff in incremental analysis
    content: >-
      When a source file changes, an incremental indexer need not resolve every file that imports it again. With early
      cutoff it compares the file's new summary, its exported names and signatures, with the old one, and stops if they
      are equal. An edit inside a function body then costs one parse. The summary must leave out line numbers, or every
      added comment invalidates the dependents.
  - id: incremental-parsing
    type: article
    title: Incremental parsing with tree-sitter
    content: >-
      Given the old syntax tree and a description of the edit, a tree-sitter parser reuses the unchanged subtrees and can
      report the ranges whose structure changed. Definitions then need extracting only around the edit. It pays in a
      long-running process that keeps its trees in memory; tree-sitter does not save trees to disk, so a command that
      starts afresh gains nothing.
  - id: change-coupling
    type: article
    title: Change coupling from version history
    content: >-
      Impact analysis by calls and imports misses files that depend on each other through a schema, a config key or a wire
      format. Change coupling mines the git history for files that tend to be committed together, and adds them to the
      dependents of a change with the share of commits as confidence. Leave out very large commits, since one reformatting
      couples everything to everything.
  - id: coverage-test-selection
    type: article
    title: Selecting tests by recorded coverage
    content: >-
      A static call graph cannot see tests that reach code through fixtures, plugins or a subprocess. Recording which lines
      each test executes, as coverage.py does with dynamic contexts, maps a changed function to the tests that really cover
      it. The map ages as the code changes, so run the full suite regularly, and always run tests that are new.
  - id: rename-detection
    type: article
    title: Tracking symbols through renames
    content: >-
      A symbol id made of the file path and the qualified name changes when a function is renamed or moved, and every link
      to it breaks. Matching removed definitions with added ones by the similarity of their bodies, as git does for whole
      files, lets an index carry those links over. Compare tokens instead of text so that formatting does not count, and
      pass over very short bodies, which all look alike.
  - id: taint-tracking
    type: article
    title: Taint tracking in a security scan
    content: >-
      A security scan by patterns reports every call to a dangerous function, including those with constant arguments.
      Taint tracking follows data from sources such as request parameters to sinks such as a shell command or SQL query,
      and reports a finding only where no sanitizer lies on the path. That cuts false alarms, but each call that the
      analysis cannot resolve is a place where it may miss a real flaw.
  - id: symbol-pagerank
    type: article
    title: Ranking symbols by PageRank
    content: >-
      A list of a function's callers in alphabetical order hides the ones that matter. PageRank over the graph of calls and
      references scores a symbol by how much other well-used code depends on it, which gives an order for the context shown
      to a reader or a coding agent when only a few symbols fit. Small helpers such as loggers rank too high unless very
      common targets are weighted down.
  - id: import-cycles
    type: article
    title: Finding import cycles as strongly connected components
    content: >-
      Tarjan's algorithm finds the strongly connected components of the import graph in linear time, and each component
      with more than one module is a tangle of circular imports. Collapsing the components leaves a graph with no cycles, so
      modules can be resolved in dependency order, iterating only inside a component. Use an explicit stack, since a long
      import chain overflows a recursive version.
edges:
  - {source: assignment-graph, target: rapid-type-analysis, type: ALTERNATIVE_TO}
  - {source: taint-tracking, target: assignment-graph, type: BUILDS_ON}
  - {source: early-cutoff, target: incremental-parsing, type: COMBINES_WITH}
