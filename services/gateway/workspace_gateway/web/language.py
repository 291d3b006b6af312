"""Pages are written in English, and the korean*.po files translate them."""

import re
from dataclasses import dataclass
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from starlette.requests import Request

LANGUAGE_COOKIE = "aiw_language"

# They are read as one catalogue, whose header is in korean.po.
_parts = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("korean*.po"))]
KOREAN = read_po(BytesIO(b"\n".join(_parts)), "ko", abort_invalid=True)

_compiled = BytesIO()
write_mo(_compiled, KOREAN)
LANGUAGES = {"en": NullTranslations(), "ko": GNUTranslations(BytesIO(_compiled.getvalue()))}


@dataclass(frozen=True)
class Language:
    code: str

    def text(self, english: str, /, **values: object) -> str:
        """Plain text, which a template escapes like any other. What has no translation stays as it is."""
        text = english and LANGUAGES[self.code].gettext(english)
        return text.format(**values) if values else text

    def counted(self, one: str, many: str, count: int, /, **values: object) -> str:
        return LANGUAGES[self.code].ngettext(one, many, count).format(count=f"{count:,}", **values)


def language_of(request: Request) -> Language:
    """The owner's choice, or else the first of the browser's languages that we have."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("Accept-Language", "").lower())
    wanted = [request.cookies.get(LANGUAGE_COOKIE), *accepted]
    return Language(next((code for code in wanted if code and code in LANGUAGES), "en"))
