"""Checking without pydantic must never accept what pydantic refuses, or give another value."""

import pytest

from graftwork import tools
from graftwork.core.arguments import is_exact

TEXTS = ["", "a", "list", "1", "pending", "caf\udce9", "x" * 101, "x" * 2001, "x" * 200_001]
NUMBERS = [-1, 0, 1, 2, 6, 11, 51, 1000, 1001, 100_001, 0.0, 0.05, 1.0, 1.5, 601.0, float("nan"), float("inf")]
OTHERS = [None, True, False, [], [""], ["a"], ["a", 1], ["a"] * 51, ("a",), {}, {"a": 1}, b"a"]


@pytest.mark.parametrize("tool", tools.every(), ids=lambda tool: tool.name)
def test_an_exact_value_is_one_that_pydantic_leaves_alone(tool):
    for name, parameter in tool.parameters.items():
        for value in TEXTS + NUMBERS + OTHERS:
            if is_exact(value, parameter.annotation):
                checked = tool.input.__pydantic_validator__.validate_assignment(
                    tool.input.model_construct(), name, value
                )
                assert repr(getattr(checked, name)) == repr(value)


def test_other_values_are_still_converted():
    assert tools.load("ideas").check({"limit": "7"}) == tools.load("ideas").check({"limit": 7})
