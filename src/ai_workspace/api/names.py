"""What makes two topic names the same."""

import re
import unicodedata

MAX_KEY_BYTES = 200

# Matched against a name's shape, where "a" is a Latin letter, "0" a digit and "h" any other letter.
# It keeps the symbols of C++, C# and S24+는, and not those of "sales+support" or "issue#12".
_WORD = re.compile(r"[a0h](?:[a0h]|\+{2,}|(?<=[a0])\+(?![a0])|(?<=h)\+(?![a0h])|(?<=[a0h])#(?![0#]))*")


def topic_key(name: str) -> str:
    """The name in NFC, case-folded, with each run of separators as one hyphen. A + or # that ends a word stays."""
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFC", name).casefold())
    shape = "".join(map(_shape_of, folded))
    return "-".join(folded[word.start() : word.end()] for word in _WORD.finditer(shape))


def compact(key: str) -> str:
    """Equal for keys that differ only in spacing. Numbers stay apart: 2.10 is not 2.1.0."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", key)


def _shape_of(character: str) -> str:
    if character.isascii():
        return "0" if character.isdigit() else "a" if character.isalpha() else character
    # Marks are the vowels of Indic scripts, apart from the selectors that follow emoji.
    is_mark = unicodedata.category(character)[0] == "M" and not "\ufe00" <= character <= "\ufe0f"
    return "h" if character.isalnum() or is_mark else " "
