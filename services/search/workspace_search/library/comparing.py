"""What changed between two versions, in pieces that fit a page."""

from collections.abc import Iterator

from ai_workspace.api.library import Change, CompareVersions, Comparison
from workspace_search.context import Context
from workspace_search.library.cards import version_of
from workspace_search.reading.differences import changes_between
from workspace_search.reading.service import Reader

_MOST_LINES = 40


def compare(context: Context, reader: Reader, request: CompareVersions) -> Comparison:
    new, old = reader.document(request.artifact_id), reader.document(request.older_id)
    changes = [piece for change in changes_between(old, new) for piece in _pieces(change)]
    contents = [each.content for each in (old, new) if each.content]
    return Comparison(
        older=version_of(context, old.file),
        newer=version_of(context, new.file),
        changes=changes[request.offset : request.offset + request.limit],
        total=len(changes),
        has_masks=any(content.redactions for content in contents),
        has_ocr=any(content.ocr or content.ocr_pending for content in contents),
    )


def _pieces(change: Change) -> Iterator[Change]:
    for start in range(0, max(len(change.removed), len(change.added)), _MOST_LINES):
        lines = slice(start, start + _MOST_LINES)
        before = "" if start else change.before
        yield change.model_copy(
            update={"before": before, "removed": change.removed[lines], "added": change.added[lines]}
        )
