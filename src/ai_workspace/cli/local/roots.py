"""Where further document roots are kept: a JSON file for a local stack, and the override file for compose."""

import io
import json
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from ai_workspace.api.base import parse
from ai_workspace.api.documents import AllowedRoot, AllowedRoots
from ai_workspace.api.errors import InvalidRequest, SetupError
from ai_workspace.common.paths import write_whole

_SERVICES = ("search", "indexer")
_SETTING = "AIW_ROOTS"
_OVERRIDES = ("compose.override.yaml", "compose.override.yml")


class RootsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.roots = _roots(_read(path) or "{}", path)

    def add(self, label: str, folder: Path, _disk: Path | None) -> None:
        self.remove(label)
        self.roots.append(parse(AllowedRoot, {"label": label, "path": str(folder)}))

    def remove(self, label: str) -> None:
        self.roots = [root for root in self.roots if root.label != label]

    def render(self) -> str:
        return AllowedRoots(roots=self.roots).model_dump_json(indent=2, exclude_none=True) + "\n"


class ComposeOverride:
    """Changes only its own setting and mounts, and keeps the rest of the file with its comments."""

    def __init__(self, project: Path) -> None:
        self.path = next((path for name in _OVERRIDES if (path := project / name).exists()), project / _OVERRIDES[0])
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 100_000
        self._yaml.indent(mapping=2, sequence=4, offset=2)
        text = _read(self.path)
        try:
            loaded = self._yaml.load(text)
        except YAMLError:
            raise SetupError(f"{self.path} is not valid YAML. Correct it first; nothing was changed.") from None
        # A file of nothing but comments has no node to keep them on.
        self._preamble = f"{text.rstrip()}\n" if loaded is None and text.strip() else ""
        self._document = {} if loaded is None else loaded
        setting = _variables(self._part(_SERVICES[0], "environment", {})).get(_SETTING) or "[]"
        self.roots = _roots(f'{{"roots": {str(setting).replace("$$", "$")}}}', self.path)

    def add(self, label: str, folder: Path, disk: Path | None) -> None:
        """With `disk`, its parent is mounted instead, so that the disk appears in the container when it is mounted."""
        source, target = disk.parent if disk else folder, f"/roots/{label}"
        inside = Path(target, folder.relative_to(source))
        root = parse(AllowedRoot, {"label": label, "path": str(inside), "host_path": str(folder)})
        if ":" in str(source):
            raise InvalidRequest("Compose cannot mount a path with a colon. Allow a link to it.", field="folder")
        self.remove(label)
        self.roots.append(root)
        # The short form, because with the long one a NAS that is off would keep the service from starting.
        mount = _literal(f"{source}:{target}:ro{',rslave' if disk else ''}")
        for service in _SERVICES:
            if mount not in (volumes := self._part(service, "volumes", [])):
                volumes.append(mount)

    def remove(self, label: str) -> None:
        self.roots = [root for root in self.roots if root.label != label]
        for service in _SERVICES:
            volumes = self._part(service, "volumes", [])
            for volume in [each for each in volumes if _target(each) == f"/roots/{label}"]:
                volumes.remove(volume)

    def render(self) -> str:
        value = json.dumps([root.model_dump() for root in self.roots], ensure_ascii=False)
        for service in _SERVICES:
            environment = self._part(service, "environment", {})
            if isinstance(environment, list):
                for line in [each for each in environment if str(each).partition("=")[0] == _SETTING]:
                    environment.remove(line)
                environment.append(_literal(f"{_SETTING}={value}"))
            else:
                environment[_SETTING] = _literal(value)
        text = io.StringIO()
        self._yaml.dump(self._document, text)
        return self._preamble + text.getvalue()

    def _part(self, service: str, name: str, empty: Any) -> Any:
        node = self._document
        for key, default in (("services", {}), (service, {}), (name, empty)):
            if not isinstance(node, MutableMapping):
                break
            if node.get(key) is None:
                node[key] = default
            node = node[key]
        else:
            if isinstance(node, list | type(empty)):
                return node
        raise SetupError(f"{self.path} is not a compose file. Correct it first; nothing was changed.")


def save(path: Path, text: str) -> None:
    """Replaces the file in one step. It keeps its permissions, as the owner may have put secrets in it."""
    try:
        write_whole(path, text.encode(), mode=0o644, folder_mode=0o700)
    except SetupError as error:
        raise SetupError(f"{error.message} With --print, it is printed instead.") from None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeDecodeError):
        raise SetupError(f"Cannot read {path} as UTF-8 text. Nothing was changed.") from None


def _roots(text: str, path: Path) -> list[AllowedRoot]:
    try:
        return AllowedRoots.model_validate_json(text).roots
    except ValidationError:
        raise SetupError(
            f"The list of roots in {path} is damaged. Correct or delete it; nothing was changed."
        ) from None


def _literal(value: str) -> str:
    quoted: str = SingleQuotedScalarString(value.replace("$", "$$"))
    return quoted


def _variables(environment: Any) -> dict[str, Any]:
    if isinstance(environment, list):
        return {name: value for name, _, value in (str(line).partition("=") for line in environment)}
    return dict(environment)


def _target(volume: Any) -> str:
    return str(volume.get("target")) if isinstance(volume, MutableMapping) else f"{volume}:".split(":")[1]
