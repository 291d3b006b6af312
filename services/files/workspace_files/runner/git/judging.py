"""Which stored files a command may not have: those that had a blocked name, had none, or are private keys."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from workspace_files.blocked import is_private_key
from workspace_files.runner.git.store import Entry, Store
from workspace_files.runner.holding import holding
from workspace_files.runner.policy import Area, Policy, is_closed

# What was staged and never committed has no name left, and `.env` is the very file that people unstage.
NAMELESS = "a file that was once staged"
_LARGEST_KEY_BYTES = 16_384


def to_withhold(store: Store, ids: Collection[str]) -> dict[str, str]:
    """Each with the name to give the owner. A tree among `ids` also speaks for objects that are not."""
    trees, blobs = [], {}
    for identifier, kind, size in store.sizes(ids):
        if kind == "tree":
            trees.append(identifier)
        elif kind == "blob":
            blobs[identifier] = size
    entries = [*store.entries(trees), *_staged(store)]
    names = {entry.id: entry.name for entry in entries}
    withheld = dict.fromkeys(blobs.keys() - names.keys(), NAMELESS)
    small = [identifier for identifier, size in blobs.items() if size <= _LARGEST_KEY_BYTES]
    withheld |= {each: names.get(each, NAMELESS) for each, content in store.contents(small) if is_private_key(content)}
    withheld |= _files_in(store, [entry for entry in entries if any(map(is_closed, entry.name.split("/")))])
    withheld.pop(store.id_of(b""), None)
    return withheld


def in_plain_sight(store: Store, policy: Policy, withheld: Collection[str]) -> Iterator[str]:
    """Those that a file which the command may read holds as well, as `.env.example` may hold a first `.env`."""
    if not (withheld and store.work_tree):
        return
    for entry in store.staged(store.objects.parent):
        if entry.id in withheld:
            with suppress(OSError), holding(f"{store.work_tree}/{entry.name}") as file:
                if policy.area(file.real_path) in (Area.PROJECT, Area.LIBRARIES) and Path(file.handle).is_file():
                    content = Path(file.handle).read_bytes()
                    if store.id_of(content) == entry.id and not is_private_key(content):
                        yield entry.id


def _staged(store: Store) -> Iterator[Entry]:
    if not store.work_tree:
        return
    yield from store.staged(store.objects.parent)
    for linked in store.objects.parent.glob("worktrees/*"):
        with suppress(OSError):
            # Landlock refuses this for a worktree outside the approved folders, whose files so stay nameless.
            (linked / os.fsdecode((linked / "gitdir").read_bytes()).strip()).read_bytes()
            yield from store.staged(linked)


def _files_in(store: Store, entries: list[Entry]) -> dict[str, str]:
    files, seen = dict[str, str](), set[str]()
    for entry in entries:
        if not entry.is_folder:
            files[entry.id] = entry.name
    folders = [entry for entry in entries if entry.is_folder]
    for name in {folder.name for folder in folders}:
        level = {folder.id for folder in folders if folder.name == name}
        while level := level - seen:
            seen |= level
            inside = store.entries(level)
            files |= {each.id: f"{name}/" for each in inside if not each.is_folder}
            level = {each.id for each in inside if each.is_folder}
    return files
