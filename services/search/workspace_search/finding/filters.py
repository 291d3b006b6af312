"""The filters of a search, as Meilisearch and Postgres each need them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ai_workspace.api.documents import SearchDocuments
from ai_workspace.api.errors import InvalidRequest
from workspace_search.engine import layout
from workspace_search.extraction import is_supported
from workspace_search.roots.scope import IN_SCOPE, Scope, scope_of
from workspace_search.roots.store import KnownRoot

_TYPE_GROUPS = {
    "word": "docx docm dotx doc odt rtf",
    "excel": "xlsx xlsm xltx xls ods csv tsv",
    "powerpoint": "pptx pptm ppsx ppt pps odp",
    "hangul": "hwp hwpx",
    "image": "png jpg jpeg tif tiff bmp webp",
    "mail": "eml msg",
}

# The condition on `files` that goes with `Filters.parameters`.
PASSES = f"""{IN_SCOPE} AND (%(types)s::text[] IS NULL OR files.type = ANY(%(types)s))
    AND (%(after)s::bigint IS NULL OR files.mtime_ns / 1000000000 >= %(after)s)"""


@dataclass(frozen=True)
class Filters:
    scope: Scope
    types: list[str]
    modified_after: int | None
    # Files changed since then, some of whose passages have an older date in Meilisearch.
    redated: Sequence[int] = ()

    @classmethod
    def of(cls, request: SearchDocuments, roots: list[KnownRoot], zone: tzinfo) -> "Filters":
        return cls(scope_of(request.folder, roots), _types(request.type), _instant(request.modified_after, zone))

    @property
    def parameters(self) -> dict[str, object]:
        return self.scope.parameters | {"types": self.types or None, "after": self.modified_after}

    @property
    def folder_filter(self) -> list[str]:
        tokens = [layout.folder_token(root_id, self.scope.path) for root_id in self.scope.root_ids]
        return [f"folders IN {json.dumps(tokens)}"]

    @property
    def engine_filter(self) -> list[str]:
        by_type = [f"type IN {json.dumps(self.types)}"] if self.types else []
        is_recent = f"modified >= {self.modified_after} OR file IN {json.dumps(self.redated)}"
        by_date = [is_recent] if self.modified_after is not None else []
        return self.folder_filter + by_type + by_date


def _types(text: str) -> list[str]:
    wanted = re.findall(r"[^\s,.*|]+", text.lower())
    if not all(name in _TYPE_GROUPS or (name.isalnum() and is_supported(f"file.{name}")) for name in wanted):
        advice = f"Use extensions that are indexed, such as pdf,hwp, or one of {', '.join(_TYPE_GROUPS)}."
        raise InvalidRequest(advice, field="type")
    return [extension for name in wanted for extension in _TYPE_GROUPS.get(name, name).split()]


def _instant(text: str, zone: tzinfo) -> int | None:
    if not text.strip():
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        return int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp())
    except (ValueError, OverflowError):
        advice = "Use an ISO date or time, such as 2026-03-01 or 2026-03-01T09:00:00+09:00."
        raise InvalidRequest(advice, field="modified_after") from None
