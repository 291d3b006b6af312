"""Adds our entries to the text of a client's config, or takes them out, and keeps all else. No I/O."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ai_workspace.api.errors import SetupError
from ai_workspace.connect.homes import MODULE

SERVER_NAME = "ai-workspace"

_WORD = r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;|&])+"""
# The parts of a hook's command that change when the installation moves.
_PATHS = (re.compile(rf"{_WORD}(?= -P -m {re.escape(MODULE)} )"), re.compile(rf"(?<= --credentials ){_WORD}"))

Table = MutableMapping[str, Any]


def edit_json(text: str, change: Callable[[Table], None]) -> str:
    try:
        before = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise SetupError(f"line {error.lineno} is not plain JSON (a comment or a trailing comma?)") from None
    if not isinstance(before, dict):
        raise SetupError("it is not a JSON object")
    after = deepcopy(before)
    change(after)
    if after == before:
        return text
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    written = json.dumps(after, indent=indent[0] if indent else 2, ensure_ascii=False)
    # JavaScript programs cut strings in the middle of an emoji, and such a half can only be written escaped.
    written = re.sub("[\ud800-\udfff]", lambda half: f"\\u{ord(half[0]):04x}", written)
    return written + ("\n" if text.endswith("\n") or not text else "")


def edit_toml(text: str, change: Callable[[Table], None]) -> str:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise SetupError(f"line {getattr(error, 'line', '?')} is not valid TOML") from None
    before = document.unwrap()
    change(document)
    if document.unwrap() == before:
        return text
    written = tomlkit.dumps(document)
    # tomlkit writes some unusual layouts back with another meaning.
    meant = deepcopy(before)
    change(meant)
    if not _means(written, meant):
        raise SetupError("its mcp_servers are laid out in a way that cannot be edited safely")
    return written.rstrip("\n") + text[len(text.rstrip("\n")) :] if text and written.strip() else written


def set_server(config: Table, key: str, entry: Mapping[str, Any] | None) -> None:
    """Settings that the user added to our entry, such as an approval mode, stay."""
    servers = _part(config, key, dict)
    existing = servers.get(SERVER_NAME)
    arguments = existing.get("args") if isinstance(existing, Mapping) else None
    is_ours = isinstance(arguments, list) and MODULE in arguments
    if entry is None:
        if is_ours:
            del servers[SERVER_NAME]
            if not servers:
                del config[key]
    elif is_ours:
        entry = {**entry, "args": [*entry["args"], *_timeout_in(arguments)]}
        servers[SERVER_NAME].update({name: v for name, v in entry.items() if servers[SERVER_NAME].get(name) != v})
    elif existing is not None:
        raise SetupError(f"it already has a server called {SERVER_NAME} that this command did not add")
    elif key in config:
        servers[SERVER_NAME] = dict(entry)
    else:
        config[key] = {SERVER_NAME: dict(entry)}


def set_hooks(config: Table, entries: Mapping[str, Mapping[str, Any] | None]) -> None:
    """Ours keeps its place in an event's list, since Codex trusts a hook by its position, and what the user added."""
    hooks = _part(config, "hooks", dict)
    before = deepcopy(hooks)
    for event, entry in entries.items():
        listed = _part(hooks, event, list)
        if entry and any(map(_runs_our_hook, listed)):
            _update_paths(listed, entry.get("hooks", [entry])[0]["command"])
        elif entry:
            hooks[event] = [*listed, entry]
        elif kept := [rest for each in listed if (rest := _without_our_hook(each)) is not None]:
            hooks[event] = kept
        elif listed:
            del hooks[event]
    if hooks:
        config["hooks"] = hooks
    elif before:
        del config["hooks"]


def _timeout_in(arguments: Any) -> list[Any]:
    """The one option that a user can add to the server's command."""
    for place, each in enumerate(arguments):
        if str(each).partition("=")[0] == "--timeout":
            return list(arguments[place : place + (1 if "=" in each else 2)])
    return []


def _update_paths(entries: list[Any], command: str) -> None:
    for entry in filter(_runs_our_hook, entries):
        _update_paths(entry.get("hooks", []), command)
        if MODULE in str(entry.get("command")):
            entry["command"] = _with_paths(str(entry["command"]), command)


def _with_paths(edited: str, command: str) -> str:
    for pattern in _PATHS:
        old, new = pattern.search(edited), pattern.search(command)
        if not (old and new):
            return command
        edited = edited[: old.start()] + new[0] + edited[old.end() :]
    return edited


def _runs_our_hook(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    return MODULE in str(entry.get("command")) or any(map(_runs_our_hook, _part(entry, "hooks", list)))


def _without_our_hook(entry: Any) -> Any:
    if not _runs_our_hook(entry):
        return entry
    others = [each for each in entry.get("hooks", ()) if not _runs_our_hook(each)]
    return entry | {"hooks": others} if others else None


def _part(table: Table, key: str, kind: type) -> Any:
    part = table.get(key, kind())
    if not isinstance(part, MutableMapping if kind is dict else kind):
        raise SetupError(f"its `{key}` is not the kind of value that the client documents")
    return part


def _means(text: str, meant: Any) -> bool:
    try:
        read = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return {key: value for key, value in read.items() if value != {}} == {k: v for k, v in meant.items() if v != {}}
