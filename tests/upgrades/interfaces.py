"""What programs are written against, and whether a later release still offers it."""

import re

import typer

from ai_workspace.cli.app import app
from tests.support.commands import CHECKOUT

_UPPER_BOUNDS = ("maxLength", "maxItems", "maximum", "exclusiveMaximum")
_LOWER_BOUNDS = ("minLength", "minItems", "minimum", "exclusiveMinimum")


def interfaces(hub):
    return {
        "openapi": hub.http.get("/openapi.json").json(),
        "tools": {tool["name"]: tool["inputSchema"] for tool in hub.rpc("tools/list")["tools"]},
        "names": sorted({*_commands(typer.main.get_command(app), "ai-workspace"), *_settings()}),
    }


def _commands(command, name):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("-"))
    for inner, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{name} {inner}")


def _settings():
    return re.findall(r"^#(\w+)=", (CHECKOUT / ".env.example").read_text(), re.MULTILINE)


def breaks(old, new):
    yield from (f"{name} is gone" for name in sorted(set(old["names"]) - set(new["names"])))
    for name, schema in old["tools"].items():
        yield from _narrowed(schema, new["tools"][name], name) if name in new["tools"] else [f"{name} is gone"]
    before, after = _operations(old["openapi"]), _operations(new["openapi"])
    for name, (scopes, request, replies) in before.items():
        if name not in after:
            yield f"{name} is gone"
            continue
        if not after[name][0] <= scopes:
            yield f"{name} needs another scope"
        yield from _narrowed(request, after[name][1], name)
        yield from _withdrawn(replies, after[name][2], name)


def _operations(spec):
    """Each one's scopes, its inputs as one schema, and its replies as another."""

    def resolved(value):
        if isinstance(value, dict) and "$ref" in value:
            return resolved(spec["components"]["schemas"][value["$ref"].rpartition("/")[2]])
        if isinstance(value, dict):
            return {key: resolved(each) for key, each in value.items()}
        return [resolved(each) for each in value] if isinstance(value, list) else value

    def as_object(parts):
        def schema(part):
            return part.get("schema") or part.get("content", {}).get("application/json", {}).get("schema", {})

        return {
            "properties": {name: resolved(schema(part)) for name, part in parts.items()},
            "required": [name for name, part in parts.items() if part.get("required")],
        }

    return {
        f"{method.upper()} {path}": (
            {scope for way in operation.get("security", ()) for scopes in way.values() for scope in scopes},
            as_object(
                {each["name"]: each for each in operation.get("parameters", ())}
                | {"body": operation.get("requestBody", {})}
            ),
            as_object(operation["responses"]),
        )
        for path, methods in spec["paths"].items()
        for method, operation in methods.items()
    }


def _narrowed(old, new, where):
    """Why an input that the old schema took could be refused now."""
    if "anyOf" in old or "anyOf" in new:
        for choice in old.get("anyOf", [old]):
            yield from min((list(_narrowed(choice, each, where)) for each in new.get("anyOf", [new])), key=len)
        return
    if any(new.get(key, old.get(key)) != old.get(key) for key in ("type", "const")):
        yield f"{where} has another type"
    if "pattern" in new and not _alternatives(old.get("pattern", ".*")) <= _alternatives(new["pattern"]):
        yield f"{where} has another type"
    if "enum" in new and not set(old.get("enum", [object()])) <= set(new["enum"]):
        yield f"{where} takes fewer values"
    lower = [key for key in _UPPER_BOUNDS if key in new and new[key] < old.get(key, float("inf"))]
    higher = [key for key in _LOWER_BOUNDS if key in new and new[key] > old.get(key, float("-inf"))]
    yield from (f"{where} has a tighter {key}" for key in lower + higher)
    yield from (
        f"{where}.{name} is now required" for name in set(new.get("required", ())) - set(old.get("required", ()))
    )
    yield from _each_part(_narrowed, old, new, where)


def _alternatives(pattern):
    """Those of ^(a|b)$, which may gain more. Any other pattern has only itself."""
    whole = re.fullmatch(r"\^\(([^()]*)\)\$", pattern)
    return set(whole[1].split("|")) if whole else {pattern}


def _withdrawn(old, new, where):
    """Why a program that read the old reply could fail on the new one."""
    if "anyOf" in old or "anyOf" in new:
        for choice in new.get("anyOf", [new]):
            yield from min((list(_withdrawn(each, choice, where)) for each in old.get("anyOf", [old])), key=len)
        return
    if old.get("type", new.get("type")) != new.get("type"):
        yield f"{where} has another type"
    yield from (f"{where}.{name} may be absent" for name in set(old.get("required", ())) - set(new.get("required", ())))
    yield from _each_part(_withdrawn, old, new, where)


def _each_part(compare, old, new, where):
    for name, part in old.get("properties", {}).items():
        later = new.get("properties", {}).get(name)
        yield from [f"{where}.{name} is gone"] if later is None else compare(part, later, f"{where}.{name}")
    for key in ("items", "additionalProperties"):
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from compare(old[key], new[key], f"{where}[]")
