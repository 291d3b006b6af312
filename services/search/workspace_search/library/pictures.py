"""Pages and thumbnails for the dashboard. They cover what an agent's view of a page covers."""

import threading
from collections import OrderedDict

from ai_workspace.api.errors import HubError
from ai_workspace.api.library import DrawPage, Picture
from ai_workspace.api.pages import ViewPage
from workspace_search.context import Context
from workspace_search.library.cards import stamp_of
from workspace_search.pages.service import LONGEST_SIDE, Pages
from workspace_search.reading.presence import locate
from workspace_search.reading.source import known_hash

_THUMBNAIL_SIDE = 440
# Some 20 MB.
_THUMBNAILS_KEPT = 600


class Pictures:
    def __init__(self, context: Context, pages: Pages) -> None:
        self._context, self._pages = context, pages
        self._thumbnails: OrderedDict[tuple[str, int], Picture] = OrderedDict()
        self._lock = threading.Lock()

    def draw(self, request: DrawPage) -> Picture:
        file, presence = locate(self._context, request.artifact_id)
        stamp = stamp_of(file) if known_hash(file, presence) else ""
        if request.thumbnail and (kept := self._thumbnails.get((stamp, request.page))):
            return kept
        try:
            side = _THUMBNAIL_SIDE if request.thumbnail else LONGEST_SIDE
            image = self._pages.view(ViewPage(artifact_id=file.id, page=request.page), side)
        except HubError:
            return Picture(data="", stamp="")
        picture = Picture(data=image.data, stamp=stamp if image.content_sha256 == file.sha256 else "")
        if request.thumbnail and picture.stamp:
            with self._lock:
                self._thumbnails[stamp, request.page] = picture
                if len(self._thumbnails) > _THUMBNAILS_KEPT:
                    self._thumbnails.popitem(last=False)
        return picture
