from hypothesis import given
from hypothesis import strategies as st

from graftwork.text.blocks import blocks

MARKDOWN = """# Changes

## 2.0

Removed from `shop`:

- `cart.total`, which
  was slow
    - use `cart.sum`
- `cart.tax`

<!-- hidden
- not an entry -->
```python
# not a heading
```

| Old | New |
|---|---|
| a | b |
"""
RST = """=======
Changes
=======

.. _two:

Deprecated
~~~~~~~~~~

* ``cart.total`` is deprecated::

      cart.total()

  Use ``cart.sum`` in its place.

.. code-block:: python

   import shop

   shop.open()

Added
~~~~~

===== =====
Old   New
===== =====
a     b
===== =====
"""


def scanned(text):
    return [(block.kind, text[block.start : block.end], block.headings[-1], block.lead_in) for block in blocks(text)]


def test_markdown():
    assert scanned(MARKDOWN) == [
        ("paragraph", "Removed from `shop`:", "2.0", ""),
        ("entry", "`cart.total`, which\n  was slow", "2.0", "Removed from `shop`:"),
        ("entry", "use `cart.sum`", "2.0", "`cart.total`, which\n  was slow"),
        ("entry", "`cart.tax`", "2.0", "Removed from `shop`:"),
        ("code", "```python\n# not a heading\n```", "2.0", ""),
        ("row", "| a | b |", "2.0", "Removed from `shop`:\n| Old | New |"),
    ]


def test_restructured_text():
    assert scanned(RST) == [
        ("entry", "``cart.total`` is deprecated::", "Deprecated", ""),
        ("code", "cart.total()", "Deprecated", ""),
        ("paragraph", "Use ``cart.sum`` in its place.", "Deprecated", "``cart.total`` is deprecated::"),
        ("code", ".. code-block:: python\n\n   import shop\n\n   shop.open()", "Deprecated", ""),
        ("row", "a     b", "Added", "Old   New"),
    ]
    assert blocks(RST)[-1].headings == ("Changes", "Added")


@given(st.lists(st.sampled_from([*MARKDOWN.split("\n"), *RST.split("\n"), ">>> x", "\r"])))
def test_blocks_are_in_order_and_never_overlap(lines):
    found = blocks("\n".join(lines))
    bounds = [bound for block in found for bound in (block.start, block.end)]
    assert bounds == sorted(bounds)
