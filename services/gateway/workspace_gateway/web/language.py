"""Pages are written in English. Each file in korean/ gives the Korean for some of those texts."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request

LANGUAGES = {"en": "English", "ko": "한국어"}
LANGUAGE_COOKIE = "aiw_language"

KOREAN: dict[str, str] = {
    english: korean
    for path in sorted(Path(__file__).with_name("korean").glob("*.toml"))
    for english, korean in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


@dataclass(frozen=True)
class Language:
    code: str

    def text(self, english: str, /, **values: object) -> str:
        """Plain text, which a template escapes like any other. What has no translation stays as it is."""
        text = KOREAN.get(english, english) if self.code == "ko" else english
        return text.format(**values) if values else text

    def counted(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Korean has no plural, so only `many` is translated."""
        return self.text(one if count == 1 and self.code == "en" else many, count=f"{count:,}", **values)


def language_of(request: Request) -> Language:
    """The owner's choice, or else the first of the browser's languages that we have."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("Accept-Language", "").lower())
    wanted = [request.cookies.get(LANGUAGE_COOKIE), *accepted]
    return Language(next((code for code in wanted if code and code in LANGUAGES), "en"))
