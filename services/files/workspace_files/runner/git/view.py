"""One object store as a command sees it.

A withheld object is not there, and neither is a pack that holds one. The rest of such a pack is copied to a folder that
Git is told of as an alternate store. No object is ever replaced by another, which Git could write to a file.
"""

import os
import re
from contextlib import suppress

from workspace_files.runner.git import judging
from workspace_files.runner.git.record import Record
from workspace_files.runner.git.store import Store
from workspace_files.runner.policy import Policy

_LOOSE_OR_DRAFT = re.compile(r"[0-9a-f]{2}(?:/(?:[0-9a-f]+|tmp_obj_\w+))?")


class View:
    def __init__(self, store: Store, policy: Policy) -> None:
        self._store, self._policy = store, policy
        # By their paths in the store.
        self._made: set[str] = set()
        self._loose, packs = store.loose(), store.packs()
        earlier, packed = Record.load(store.objects), set[str]().union(*packs.values())
        unjudged = self._loose - packed if sorted(packs) == earlier.judged_packs else self._loose | packed
        self._withheld = earlier.withheld | judging.to_withhold(store, unjudged)
        self._release()
        if (record := Record(self._withheld, sorted(packs))) != earlier:
            with suppress(OSError):
                record.save(store.objects)
        self.is_recorded = Record.load(store.objects).withheld == self._withheld
        self._whole_packs = {name for name, ids in packs.items() if ids.isdisjoint(self._withheld)}
        self._has_copies = len(self._whole_packs) < len(packs)
        if self._has_copies:
            rest = set[str]().union(*(ids for name, ids in packs.items() if name not in self._whole_packs))
            store.copy(rest - self._withheld.keys())
            store.vouch_for(rest & self._withheld.keys())

    def alternates(self) -> bytes:
        listed = b""
        with suppress(FileNotFoundError):
            listed = (self._store.objects / "info/alternates").read_bytes()
        return listed + (b"\n%s\n" % os.fsencode(self._store.copies) if self._has_copies else b"")

    def shows(self, path: str) -> bool:
        """What the owner has stored since the command began has not been judged, and is not shown."""
        folder, _, name = path.partition("/")
        if folder == "info" or path in self._made:
            return True
        if folder == "pack":
            return name.rpartition(".")[0] in self._whole_packs
        if folder + name in self._withheld:
            # The command may have just staged a file with this content.
            self._release()
        return folder + name in self._loose and folder + name not in self._withheld

    def withheld_name(self, path: str) -> str | None:
        return self._withheld.get(path.replace("/", ""))

    def lets_change(self, path: str) -> bool:
        """A command adds loose objects, and changes nothing that was there before it."""
        if _LOOSE_OR_DRAFT.fullmatch(path) and not os.path.lexists(self._store.objects / path):
            self._made.add(path)
        return path in self._made

    def _release(self) -> None:
        for identifier in set(judging.in_plain_sight(self._store, self._policy, self._withheld)):
            del self._withheld[identifier]
