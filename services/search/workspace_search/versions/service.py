"""The latest version of each of some files, and all the versions of one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cmp_to_key

from ai_workspace.api.scans import Newer
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue.files import SELECT_FILES, File
from workspace_search.exclusions import Exclusions
from workspace_search.versions.judging import Version, comes_after, is_same_document
from workspace_search.versions.naming import naming_of

_MOST_RELATIVES = 30
_PASSAGES_COMPARED = 3


def newer_versions(connection: Connection, exclusions: Exclusions, files: Collection[File]) -> dict[str, Newer]:
    """By id, for those that have one. The files must be in roots that are allowed."""
    relatives = _relatives(connection, files)
    version = {each.id: _version(each) for group in (files, *relatives.values()) if relatives for each in group}
    later = {
        file.id: [
            other
            for other in relatives[file.key]
            if not _has_same_bytes(file, other)
            and comes_after(version[other.id], version[file.id])
            and not exclusions.of_path(other.path)
        ]
        for file in files
        if file.key in relatives
    }
    outdated = [file for file in files if later.get(file.id)]
    texts = _starts(connection, [each for file in outdated for each in (file, *later[file.id])])
    newest = {}
    for file in outdated:
        latest, naming = None, version[file.id].naming
        for other in later[file.id]:
            if latest and not comes_after(version[other.id], version[latest.id]):
                continue
            if is_same_document(naming, texts[file.content_id], version[other.id].naming, texts[other.content_id]):
                latest = other
        if latest:
            newest[file.id] = Newer(id=latest.id, filename=latest.filename)
    return newest


def versions_of(connection: Connection, exclusions: Exclusions, file: File) -> list[File]:
    """The latest first, with the file itself. Empty if it has no others."""
    relatives = _relatives(connection, [file]).get(file.key, [])
    version = {each.id: _version(each) for each in (file, *relatives)}

    def order(one: File, other: File) -> int:
        return comes_after(version[other.id], version[one.id]) - comes_after(version[one.id], version[other.id])

    candidates = [
        each
        for each in relatives
        if order(file, each) and not _has_same_bytes(file, each) and not exclusions.of_path(each.path)
    ]
    texts = _starts(connection, [file, *candidates] if candidates else [])
    own = version[file.id].naming, texts[file.content_id]
    others = [each for each in candidates if is_same_document(*own, version[each.id].naming, texts[each.content_id])]
    return sorted([file, *others], key=cmp_to_key(order)) if others else []


def _version(file: File) -> Version:
    return Version(naming_of(file.path), file.type, file.signature.mtime_ns)


def _has_same_bytes(one: File, other: File) -> bool:
    return one.sha256 is not None and one.sha256 == other.sha256


def _relatives(connection: Connection, files: Collection[File]) -> dict[int, list[File]]:
    """The other files of each one's family, those changed last first."""
    rows = connection.execute(
        f"""SELECT own.key AS own_key, relative.* FROM files AS own, LATERAL (
                {SELECT_FILES} WHERE files.family = own.family AND files.root_id = own.root_id AND files.key <> own.key
                    AND kind = 'file' AND coalesce(reason, '') NOT IN ('excluded', 'empty')
                ORDER BY mtime_ns DESC LIMIT {_MOST_RELATIVES}
            ) AS relative WHERE own.key = ANY(%s)""",
        [[file.key for file in files]],
    )
    relatives = defaultdict(list)
    for row in rows:
        relatives[row["own_key"]].append(File.from_row(row))
    return relatives


def _starts(connection: Connection, files: Sequence[File]) -> dict[int | None, str]:
    """By content."""
    texts = defaultdict[int | None, str](str)
    if ids := list({file.content_id for file in files if file.content_id}):
        query = "SELECT content_id, text FROM passages WHERE content_id = ANY(%s) AND number < %s ORDER BY number"
        for row in connection.execute(query, [ids, _PASSAGES_COMPARED]):
            texts[row["content_id"]] += row["text"]
    return texts
