"""Input schemas in the plain form that every client understands: no references, unions or nullable types."""

from typing import Any

from pydantic import BaseModel

from ai_workspace.common.client import Json


def plain_schema(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema()
    return _plain(schema, schema.pop("$defs", {}))


def _plain(node: Json, definitions: Json) -> Json:
    node = dict(node)
    if "anyOf" in node:
        [only] = [option for option in node.pop("anyOf") if option.get("type") != "null"]
        node = only | node
    if "$ref" in node:
        node = definitions[node.pop("$ref").rpartition("/")[2]] | node
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "items" in node:
        node["items"] = _plain(node["items"], definitions)
    if "properties" in node:
        node["properties"] = {name: _plain(value, definitions) for name, value in node["properties"].items()}
    return {key: value for key, value in node.items() if _is_worth_its_bytes(key, value, node)}


def _is_worth_its_bytes(key: str, value: Any, node: Json) -> bool:
    if key == "default":
        return value not in (None, "", [])
    if key == "description":
        # An object's description is its class's docstring, which is written for programmers.
        return node.get("type") != "object"
    if key == "pattern":
        # \w means more in Python than in the clients that check patterns, so they would refuse Korean names.
        return r"\w" not in value
    return key != "title"
