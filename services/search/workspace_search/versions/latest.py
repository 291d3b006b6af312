"""Searches that ask for the latest of something."""

import re

from ai_workspace.api.documents import Hit
from workspace_search.versions.naming import PERIODIC

_LATEST = re.compile(
    r'"[^"]*"|(?<!\S)((?:the )?(?:latest|newest|most recent)(?: version(?: of)?)?'
    r"|(?:(?:가장|제일) ?)?(?:최신(?:본|판| ?버전)?|최근)[의인은을]?)(?![^\s?])",
    re.IGNORECASE,
)
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COUNTER = re.compile(rf"\d+[년월일차]?|(?<![a-z])(?:{'|'.join(_MONTH_NAMES)})[a-z]{{0,6}}(?![a-z])")
_DATED = re.compile(r"(?<![^\W_])20[123]\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)|\d(?:월|분기)")
_YEAR_AND_MONTH = re.compile(r"(?<!\d)20[123]\d\D{0,2}\d")


def without_latest(query: str) -> str | None:
    """The rest of a query that asks for the latest, or None. The word itself is in old files as often as in new."""
    rest = _LATEST.sub(lambda found: "" if found[1] else found[0], query)
    return rest.strip() if rest != query and re.search(r"\w", rest) else None


def latest_first(hits: list[Hit]) -> list[Hit]:
    """The versions of a document, or the issues of a series, stand together where their best stood."""
    by_id = {hit.id: hit for hit in hits}

    def head(hit: Hit) -> Hit:
        return by_id.get(hit.newer.id, hit) if hit.newer else hit

    series: dict[str, list[Hit]] = {}
    for hit in hits:
        series.setdefault(_series_of(head(hit)), []).append(hit)
    return [hit for members in series.values() for hit in _newest_first(members)]


def _series_of(hit: Hit) -> str:
    """A file that lacks a word of the query may be another customer's, however new."""
    own_part = "/".join(hit.path.lower().split("/")[-3:])
    is_issue = hit.match_mode == "all_terms" and (_DATED.search(own_part) or PERIODIC.search(hit.filename))
    return _COUNTER.sub("", hit.path.lower()) if is_issue else hit.id


def _newest_first(hits: list[Hit]) -> list[Hit]:
    """By the dates in their paths if all have one, since a folder that was copied has lost its times."""
    dated = all(_YEAR_AND_MONTH.search(hit.path) for hit in hits)

    def age(hit: Hit) -> tuple[bool, list[int], float]:
        in_name = list(map(int, re.findall(r"\d+", hit.path))) if dated and not hit.newer else []
        return hit.newer is None, in_name, hit.modified_at.timestamp()

    return sorted(hits, key=age, reverse=True)
