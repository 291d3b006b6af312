"""Characters that do not show: spelt out for an approval, or taken out."""

import re
import unicodedata


def spelt_out(text: str) -> str:
    """Control, direction and zero-width characters become their codes. Tabs and line ends stay."""

    def spell(match: re.Match[str]) -> str:
        is_hidden = unicodedata.category(match[0]) in ("Cc", "Cf", "Zl", "Zp")
        return f"⟦U+{ord(match[0]):04X}⟧" if is_hidden else match[0]

    return re.sub(r"[^\t\n -~가-힣]", spell, text)


def without_colours(output: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def storable(text: str) -> str:
    """Half of an emoji or a NUL costs only itself."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
