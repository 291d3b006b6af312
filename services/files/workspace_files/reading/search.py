"""Finds literal text in the names and the text files of the approved folders."""

import re
import time
from collections.abc import Iterator
from itertools import islice

from ai_workspace.api.errors import HubError
from ai_workspace.api.projects import Entry, Findings, Found, SearchFiles
from ai_workspace.common.formats import DEPENDENCY_FOLDERS
from ai_workspace.sensitive import find_in_document, mask_of
from workspace_files.beneath import composed
from workspace_files.context import Files
from workspace_files.disk.paths import folder_path, is_within
from workspace_files.disk.tree import Tree
from workspace_files.reading.service import project_to_read
from workspace_files.text.documents import is_document
from workspace_files.text.lines import LINE_END
from workspace_files.text.masking import Splice, spliced
from workspace_files.text.plain import text_in

_SECONDS = 10
_MAX_FILE_BYTES = 4 * 1024 * 1024
_AROUND = 120


def search_files(files: Files, request: SearchFiles) -> Findings:
    project, path = project_to_read(files, request.project_id), folder_path(request.path)
    folders = [each for each in project.grants.approved_folders if is_within(each, path)]
    if not folders:
        with project.tree.folder(project.approved(path)):
            folders = [path]
    search = _Search(project.tree, request.query)
    found = list(islice(search.through(folders), request.limit + 1))
    complete = len(found) <= request.limit and not search.ran_out
    return Findings(results=found[: request.limit], complete=complete, not_searched=search.not_searched)


class _Search:
    def __init__(self, tree: Tree, query: str) -> None:
        self._tree = tree
        self._pattern = re.compile(re.escape(composed(query)), re.IGNORECASE)
        self._deadline = time.monotonic() + _SECONDS
        self.not_searched = 0
        self.ran_out = False

    def through(self, folders: list[str]) -> Iterator[Found]:
        while folders:
            folder = folders.pop(0)
            for entry in self._entries(folder):
                if time.monotonic() > self._deadline:
                    self.ran_out = True
                    return
                path = f"{folder}/{entry.name}".removeprefix("/")
                if self._pattern.search(entry.name):
                    yield Found(path=path)
                if not entry.directory:
                    yield from self._lines(path, entry)
                elif entry.name in DEPENDENCY_FOLDERS:
                    self.not_searched += 1
                else:
                    folders.append(path)

    def _entries(self, folder: str) -> list[Entry]:
        try:
            return self._tree.entries(folder)[0]
        except HubError:
            self.not_searched += 1
            return []

    def _lines(self, path: str, entry: Entry) -> Iterator[Found]:
        try:
            is_plain = (entry.size or 0) <= _MAX_FILE_BYTES and not is_document(path)
            text = text_in(self._tree.read(path).data) if is_plain else None
        except HubError:
            text = None
        if text is None:
            self.not_searched += 1
        elif self._pattern.search(text := composed(text)):
            for number, line in enumerate(LINE_END.split(_masked_by_line(text)), 1):
                if match := self._pattern.search(line):
                    yield Found(
                        path=path, line=number, text=line[max(0, match.start() - _AROUND) : match.end() + _AROUND]
                    )


def _masked_by_line(text: str) -> str:
    """A mask is followed by the line ends that it covers, so that lines keep their numbers."""
    masks = [
        Splice(each.start, each.end, mask_of(each.kind) + "".join(LINE_END.findall(text, each.start, each.end)))
        for each in find_in_document(text)
    ]
    return spliced(text, masks)
