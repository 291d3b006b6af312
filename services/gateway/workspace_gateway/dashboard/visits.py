"""When the owner was last here. A cookie holds it, so looking at a page stores nothing on the server."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from fastapi import Request, Response

_COOKIE = "aiw_visit"
# Coming back sooner is the same visit, so that a reload or a tick does not clear the news.
_PAUSE = timedelta(minutes=30)
LONGEST_AWAY = timedelta(days=30)


@dataclass(frozen=True)
class Visit:
    now: datetime
    # The end of the visit before this one. None on a browser's first.
    previous: datetime | None

    @classmethod
    def of(cls, request: Request) -> Self:
        now = datetime.now(UTC)
        if not (kept := re.fullmatch(r"([0-9]{1,10})-([0-9]{1,10})", request.cookies.get(_COOKIE, ""))):
            return cls(now, None)
        before, last_seen = (datetime.fromtimestamp(int(seconds), UTC) for seconds in kept.groups())
        previous = last_seen if now - last_seen > _PAUSE else before
        return cls(now, max(previous, now - LONGEST_AWAY) if 0 < previous.timestamp() < now.timestamp() else None)

    def mark(self, response: Response) -> Response:
        value = f"{int(self.previous.timestamp()) if self.previous else 0}-{int(self.now.timestamp())}"
        response.set_cookie(_COOKIE, value, 365 * 24 * 3600, httponly=True)
        return response
