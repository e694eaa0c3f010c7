"""Works out the arguments that a setup.py gives to `setup`, as far as they are plain, without running it."""

import ast
import warnings
from typing import Any

from graftwork.code.manifests.entries import as_list, string

Values = dict[str, Any]
"""By name. What cannot be worked out is None."""


def setup_arguments(text: str) -> Values:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    values: Values = {}
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    for statement in sorted(statements, key=lambda statement: statement.lineno):
        _follow(statement, values)
    arguments: Values = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
            arguments |= _keywords(node, values)
    if "install_requires" not in arguments:  # it may reach `setup` by a way that is not followed
        arguments |= {name.lower(): value for name, value in values.items() if name.lower() == "install_requires"}
    return arguments


def _follow(statement: ast.stmt, values: Values) -> None:
    """Note what a statement gives to a name, or adds to its list. Conditions are taken to hold."""
    match statement:
        case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, value):
            values[name] = _value(value, values)
        case ast.AugAssign(ast.Name(name), ast.Add(), value):
            values[name] = _joined(values.get(name), _value(value, values))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])):
            values[name] = _joined(values.get(name), _value(value, values))


def _value(node: ast.expr | None, values: Values) -> Any:
    match node:
        case ast.Constant(constant):
            return constant
        case ast.Name(name):
            return values.get(name)
        case ast.Starred(inner):
            return _value(inner, values)
        case ast.List(elements) | ast.Tuple(elements):
            return _joined(*(_value(element, values) for element in elements))
        case ast.BinOp(left, ast.Add(), right):
            return _sum(_value(left, values), _value(right, values))
        case ast.Dict(keys, items):
            return {string(_value(key, values)): _value(item, values) for key, item in zip(keys, items, strict=True)}
        case ast.Call():
            return _result(node, values)
    return None


def _result(call: ast.Call, values: Values) -> Any:
    match call.func:
        case ast.Name("dict"):
            return _keywords(call, values)
        case ast.Attribute(owner, "split" | "splitlines" | "strip" as method):
            text = string(_value(owner, values))
            return text.split() if method == "split" and not call.args else text
    return None


def _keywords(call: ast.Call, values: Values) -> Values:
    keywords = {}
    for keyword in call.keywords:
        value = _value(keyword.value, values)
        if keyword.arg:
            keywords[keyword.arg] = value
        elif isinstance(value, dict):
            keywords |= value
    return keywords


def _sum(left: Any, right: Any) -> list[str] | None:
    """Only lists and blocks of lines are added. The pieces of one line, as in `"shop-" + name`, are no requirements."""
    if any(isinstance(side, list) or (isinstance(side, str) and "\n" in side) for side in (left, right)):
        return _joined(left, right)
    return None


def _joined(*parts: Any) -> list[str]:
    """Without repeats, so that a script that doubles a list again and again cannot fill the memory."""
    requirements = []
    for part in parts:
        requirements += as_list(part)
    return list(dict.fromkeys(requirements))
