"""The API's routes and its OpenAPI document, from the registry."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from graftwork import __version__, tools
from graftwork.core.tool import Tool

TOOLS = "/v1/agent/tools"
DATA_ROUTES = {
    "/data/v1/query/semantic": ("POST", "SemanticSearchTool"),
    "/data/v1/query/knowledge-graph": ("POST", "KnowledgeGraphTool"),
    "/data/v1/query/hybrid": ("POST", "HybridSearchTool"),
    "/data/v1/memory/recall": ("POST", "MemorySearchTool"),
    "/data/v1/memory/store": ("POST", "MemoryStoreTool"),
    "/data/v1/memory/stats": ("GET", "MemoryStatsTool"),
}
REFUSALS = {
    "400": "The body is not a JSON object.",
    "401": "No valid token.",
    "403": "The token lacks a right or is another tenant's, or the Host or Origin is not allowed.",
    "404": "No such tool, node or job.",
    "413": "The request is too large.",
    "422": "The arguments are wrong, or the operation cannot be done.",
    "default": "Any other failure.",
}


class Definition(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


class Catalogue(TypedDict):
    tools: list[Definition]
    count: int


class Fault(TypedDict):
    message: str
    type: str
    code: int


class Refusal(TypedDict):
    error: Fault


def catalogue(listed: list[Tool[..., Any]]) -> Catalogue:
    definitions = [
        Definition(name=tool.name, description=tool.description, parameters=tool.input.model_json_schema())
        for tool in listed
    ]
    return Catalogue(tools=definitions, count=len(definitions))


@cache
def document() -> dict[str, Any]:
    every = {tool.name: tool for tool in tools.every()}
    shapes: list[Any] = [(shape.__name__, "serialization", TypeAdapter(shape)) for shape in (Catalogue, Refusal)]
    for name, tool in every.items():
        shapes += [(name, "validation", TypeAdapter(tool.input)), (name, "serialization", tool.output)]
    schemas, shared = TypeAdapter.json_schemas(shapes, ref_template="#/components/schemas/{model}")

    def json(name: str, mode: Any = "serialization") -> dict[str, Any]:
        return {"application/json": {"schema": schemas[name, mode]}}

    def operation(id: str, description: str, content: dict[str, Any]) -> dict[str, Any]:
        refusals = {status: {"$ref": f"#/components/responses/{status}"} for status in REFUSALS}
        done = {"description": "Done.", "content": content}
        return {"operationId": id, "description": description, "responses": {"200": done, **refusals}}

    def calling(id: str, method: str, name: str) -> dict[str, Any]:
        described = operation(id, every[name].description, json(name))
        if method == "POST":
            return {"post": described | {"requestBody": {"required": True, "content": json(name, "validation")}}}
        fields = every[name].input.model_json_schema()["properties"]
        return {"get": described | {"parameters": [{"name": n, "in": "query", "schema": s} for n, s in fields.items()]}}

    health = operation("health", "Whether the store answers.", {"application/json": {"schema": {"type": "object"}}})
    paths = {
        TOOLS: {"get": operation("list_tools", "Every tool, with its parameters.", json("Catalogue"))},
        **{f"{TOOLS}/{name}": calling(name, "POST", name) for name in every},
        **{path: calling(f"data_{name}", method, name) for path, (method, name) in DATA_ROUTES.items()},
        "/healthz": {"get": health | {"security": []}},
        "/metrics": {"get": operation("metrics", "In the format of Prometheus.", {"text/plain": {}})},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Graftwork", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "responses": {status: {"description": why, "content": json("Refusal")} for status, why in REFUSALS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
