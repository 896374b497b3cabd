"""A tool's definition for a model. The server still checks each call against the whole schema."""

from collections import defaultdict
from typing import Any

type Schema = dict[str, Any]

_KEPT = ("type", "enum", "description", "required", "default")


def short(tool: dict[str, Any]) -> dict[str, Any]:
    schema, annotations = tool["inputSchema"], tool["annotations"]
    return {name: value for name, value in tool.items() if name != "outputSchema"} | {
        "description": "\n".join(line.strip() for line in tool["description"].splitlines() if line.strip()),
        "inputSchema": _plain(schema, schema.get("$defs", {})),
        "annotations": {name: value for name, value in annotations.items() if name != "idempotentHint"},
    }


def _plain(schema: Schema, definitions: Schema) -> Schema:
    """Rewrite a schema without references, unions, titles, bounds or empty defaults."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if "const" in schema:
        schema = schema | {"enum": [schema["const"]]}
    kept = {name: schema[name] for name in _KEPT if schema.get(name)}
    if choices := [_plain(one, definitions) for one in schema.get("anyOf", ()) if one.get("type") != "null"]:
        return (choices[0] if len(choices) == 1 else _one_object(choices)) | kept
    if "items" in schema:
        kept["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        kept["properties"] = {name: _plain(one, definitions) for name, one in schema["properties"].items()}
    return kept


def _one_object(operations: list[Schema]) -> Schema:
    """Merge the kinds of operation, which `op` tells apart, and say in words which fields each needs."""
    fields: Schema = {}
    names_by_needs: dict[str, list[str]] = defaultdict(list)
    for operation in operations:
        fields = operation["properties"] | fields
        needs = ", ".join(name for name in operation["required"] if name != "op")
        names_by_needs[needs] += operation["properties"]["op"]["enum"]
    needed = "; ".join(f"{'/'.join(names)}: {needs}" for needs, names in names_by_needs.items())
    op = {"type": "string", "enum": [name for names in names_by_needs.values() for name in names]}
    return {"type": "object", "description": f"Required: {needed}", "properties": fields | {"op": op}}
