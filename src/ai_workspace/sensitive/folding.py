"""One spelling for text that looks alike, and the way back to the original offsets."""

import re
import unicodedata
from collections.abc import Iterator

from ai_workspace.sensitive.rule import Finding

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_PLAIN: dict[int, str | None] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"), " "),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d"), '"'),
    **dict.fromkeys(map(ord, "\u20a9\uffe6"), "\\"),  # Korean Windows shows the backslash as a won sign.
    **dict.fromkeys(map(ord, _INVISIBLE)),
}
_VARIANT = "[" + "".join(map(chr, _PLAIN)) + "\u1100-\u11ff]"
# Spaces join the words of a decomposed sentence into one run, which is several times faster.
_VARIANT_RUN = re.compile(f"{_VARIANT}(?:{_VARIANT}| )*+")
_SHRINKING = re.compile(f"[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[{_INVISIBLE}]")


def fold(text: str) -> str:
    """Compose Hangul, narrow full-width forms, unify spaces, hyphens and quotes, and drop invisible characters."""
    if text.isascii():
        return text
    return _VARIANT_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]).translate(_PLAIN), text)


def unfold(findings: list[Finding], original: str) -> Iterator[Finding]:
    """Move ordered, disjoint findings in `fold(original)` to their places in `original`."""
    shrinking = _SHRINKING.finditer(original)
    upcoming = next(shrinking, None)
    lost = 0

    def place(offset: int) -> int:
        nonlocal upcoming, lost
        while upcoming and upcoming.start() < offset + lost:
            lost += max(1, len(upcoming[0]) - 1)
            upcoming = next(shrinking, None)
        return offset + lost

    for finding in findings:
        yield Finding(finding.kind, place(finding.start), place(finding.end))
