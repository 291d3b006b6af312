"""`ai-workspace allow-root`."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ai_workspace.api.documents import DEFAULT_ROOT, AllowedRoot
from ai_workspace.api.errors import HubError, InvalidRequest, NotFound, SetupError
from ai_workspace.api.runs import START_RUN
from ai_workspace.cli.connection import in_container
from ai_workspace.cli.output import JsonOption, say, show_json, table, warn
from ai_workspace.common.client import Client
from ai_workspace.common.paths import expanded


def allow_root(
    folder: Annotated[str | None, typer.Argument(help="A folder on the server. Without it, list the roots.")] = None,
    label: Annotated[str | None, typer.Option(help="The root's name in searches. Default: the folder's.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Withdraw the root with this folder or label.")] = False,
    removable: Annotated[bool, typer.Option("--removable", help="The disk may be plugged in later.")] = False,
    mount_point: Annotated[
        str | None, typer.Option(help="With --removable: where the disk is mounted, if above the folder.")
    ] = None,
    compose: Annotated[
        bool | None,
        typer.Option("--compose/--local", help="Which stack. Default: a running local one, or else compose.yaml here."),
    ] = None,
    print_only: Annotated[bool, typer.Option("--print", help="Print the new file in place of writing it.")] = False,
    _: JsonOption = False,
) -> None:
    """Let the server index another folder, read-only. Run it on the server."""
    from ai_workspace.cli.local.home import Home
    from ai_workspace.cli.local.roots import ComposeOverride, RootsFile, save

    home, has_compose_file = Home.from_environment(), Path("compose.yaml").exists()
    if compose is None:
        compose = in_container() or (has_compose_file and not home.running_url())
    if compose and not has_compose_file and not print_only:
        raise SetupError('Run this beside compose.yaml (see "More folders" in docs/documents.md), or add --print.')
    store = ComposeOverride(Path.cwd()) if compose else RootsFile(home.roots_file)
    if remove:
        store.remove(_chosen(store.roots, label or folder or "").label)
    elif folder is not None:
        path = _absolute(folder)
        disk = _mount_point(path, mount_point) if compose and (removable or mount_point) else None
        store.add(_label(store.roots, path, label), path, disk)
        if not in_container() and not path.exists():
            warn(f"{path} is not there now. The root is offline until it is.")
    if print_only:
        print(store.render(), end="")
        return
    advice = ""
    if remove or folder is not None:
        save(store.path, store.render())
        advice = f"Saved in {store.path}. " + ("Apply it with `docker compose up -d`." if compose else "")
        if not compose and (url := home.running_url()):
            with suppress(HubError), Client(f"{url}/api/v1", home.owner_token, unreachable="") as client:
                client.call(START_RUN, kind="index")
    folders = {root.label: root.host_path or root.path for root in store.roots}
    roots = [{"label": label, "path": path} for label, path in folders.items()]
    show_json({"ok": True, "roots": roots, "file": str(store.path)}, lambda: _show_roots(folders, advice.strip()))


def _absolute(folder: str) -> Path:
    if not folder.strip() or re.search("[\x00-\x1f\ud800-\udfff]", folder):
        raise InvalidRequest("Give a folder whose path is plain UTF-8 text.", field="folder")
    if in_container() and not folder.startswith("/"):
        raise InvalidRequest("Give the folder's absolute path on the server.", field="folder")
    # Links stay as they are: the owner may point one at another disk later.
    return Path(os.path.normpath(expanded(folder).absolute()))


def _label(roots: list[AllowedRoot], path: Path, label: str | None) -> str:
    if path == path.parent or (not in_container() and path.exists() and not path.is_dir()):
        raise InvalidRequest("Give a folder, and not the whole file system.", field="folder")
    folders = {root.label: Path(root.host_path or root.path) for root in roots}
    same = next((name for name, other in folders.items() if other == path), None)
    if documents := os.environ.get("AIW_DOCUMENTS"):
        folders[DEFAULT_ROOT] = expanded(documents).absolute()
    for name, other in folders.items():
        if name != same and (path.is_relative_to(other) or other.is_relative_to(path)):
            raise InvalidRequest(f"It overlaps the root {name}, so files would be found twice.", field="folder")
    if same and label not in (None, same):
        raise InvalidRequest(f"This folder is the root {same} already. Withdraw that first.", field="label")
    slug = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", path.name).lower()).strip("-")[:40]
    chosen = same or unicodedata.normalize("NFC", label or slug)
    if not same and (chosen == DEFAULT_ROOT or chosen in folders):
        raise InvalidRequest("Another root has this label. Choose one with --label.", field="label")
    return chosen


def _mount_point(path: Path, given: str | None) -> Path:
    """A folder that is not there now is taken for the mount point itself."""
    visible = path.exists() and not in_container()
    mounted = (each for each in (path, *path.parents[:-2]) if visible and each.is_mount())
    disk = _absolute(given) if given else next(mounted, path)
    if not path.is_relative_to(disk) or len(disk.parents) < 2:
        advice = "The disk must be mounted at or above the folder, and below a folder such as /media or /mnt."
        raise InvalidRequest(advice, field="mount_point")
    return disk


def _chosen(roots: list[AllowedRoot], name: str) -> AllowedRoot:
    for root in roots:
        if name == root.label or expanded(name).absolute() == Path(root.host_path or root.path):
            return root
    raise NotFound("No added root has this label or folder. `documents` is changed through AIW_DOCUMENTS.")


def _show_roots(folders: dict[str, str], advice: str) -> None:
    table(("Root", "Folder"), [("documents", "(AIW_DOCUMENTS)"), *folders.items()])
    if advice:
        say(advice, "green")
