"""How an operation is declared."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, Generic, ParamSpec, TypeVar

from graftwork.bounds import Bounds
from graftwork.core.actor import Right
from graftwork.core.arguments import is_exact
from graftwork.core.engine import Engine
from graftwork.errors import UsageError

if TYPE_CHECKING:
    from pydantic import BaseModel, TypeAdapter

P = ParamSpec("P")
R = TypeVar("R")
Needs = Collection[Right] | Callable[[Mapping[str, Any]], Collection[Right]]
READ: Needs = frozenset[Right]({"read"})

Text = Annotated[str, Bounds(min_length=1)]
Limit = Annotated[int, Bounds(ge=1, le=1000)]


@dataclass(frozen=True)
class Tool(Generic[P, R]):
    name: str
    function: Callable[Concatenate[Engine, P], R]
    needs: Needs
    destructive: bool

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").partition("Args:")[0].split())

    @property
    def read_only(self) -> bool:
        return not callable(self.needs) and set(self.needs) == {"read"}

    def rights(self, arguments: Mapping[str, Any]) -> frozenset[Right]:
        """What a call with these checked arguments needs."""
        return frozenset(self.needs(arguments) if callable(self.needs) else self.needs)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        """Those after the engine."""
        _, *parameters = inspect.signature(self.function).parameters.values()
        return {parameter.name: parameter for parameter in parameters}

    @cached_property
    def input(self) -> type["BaseModel"]:
        from pydantic import ConfigDict, Field, create_model

        meanings = _meanings(inspect.getdoc(self.function) or "")
        fields: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[name] = parameter.annotation, Field(default, description=meanings.get(name))
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def output(self) -> "TypeAdapter[R]":
        from pydantic import TypeAdapter

        return TypeAdapter(inspect.signature(self.function).return_annotation)

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, converted, with defaults filled in."""
        if not self._are_exact(arguments):
            return self._converted(arguments)
        return {name: copy(arguments.get(name, parameter.default)) for name, parameter in self.parameters.items()}

    def _are_exact(self, arguments: Mapping[str, Any]) -> bool:
        if not isinstance(arguments, dict) or arguments.keys() - self.parameters.keys():
            return False
        for name, parameter in self.parameters.items():
            if name not in arguments and parameter.default is parameter.empty:
                return False
            if name in arguments and not is_exact(arguments[name], parameter.annotation):
                return False
        return True

    def _converted(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        from pydantic import ValidationError

        try:
            return dict(self.input.model_validate(arguments))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}" for fault in error.errors())
            raise UsageError(f"{self.name}: {'; '.join(faults)}") from error


def tool(
    needs: Needs = READ, name: str = "", destructive: bool = False
) -> Callable[[Callable[Concatenate[Engine, P], R]], Tool[P, R]]:
    """`name` is for tools whose public name is the camel-case form of the function's."""
    return lambda function: Tool(name or function.__name__, function, needs, destructive)


def _meanings(docstring: str) -> dict[str, str]:
    """What the section `Args:` says of each parameter. A line that is indented further goes on with the one above."""
    entries = re.findall(r"(?m)^ {4}(\w+): (.+(?:\n {5}.+)*)", docstring.partition("Args:")[2])
    return {name: " ".join(meaning.split()) for name, meaning in entries}
