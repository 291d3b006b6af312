"""Bytes to text, in whichever encoding the file was saved."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Files that declare the first of a pair are nearly always written in the second.
_SUPERSETS = {"euc_kr": "cp949", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_LABELS = {"ks_c_5601-1987": "cp949", "x-windows-949": "cp949", "windows-949": "cp949", "x-sjis": "cp932"}
# Programs write these when they were never told the encoding.
_DEFAULT_LABELS = {"ascii", "iso8859-1", "cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be"}
_CANDIDATES = [
    *("cp949", "cp1252", "cp932", "euc_jp", "gb18030", "cp950", "cp1250", "cp1251", "koi8_r"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac_roman"),
]
_SAMPLE = 64 * 1024
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f]")
_KANA_AS_JAMO = re.compile(r"[ㄺ-ㅀㅘ-ㅚㅝ-ㅟㅥ-ㆌ]")  # EUC-JP read as CP949: letters that nobody types alone.
_WIDE_LINE = re.compile(rb"(?:..)*?\n\0", re.DOTALL)
_FAMILIAR = re.compile(r"[\t\n\r -~\u3040-\u30ff가-힣]")


class NotText(ValueError):
    """The bytes are binary data."""


def decode(data: bytes, declared: str | None = None) -> str:
    """Decode a text file. `declared` is the label in its header or markup, which may be wrong."""
    text = _decode(data, declared).lstrip("\ufeff")
    sample = text[:_SAMPLE].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(4, len(sample) // 20):
        raise NotText
    return text


def decode_log(data: bytes) -> str:
    """Like `decode`, for a file that PowerShell may have appended UTF-16 to, or others appended to after it."""
    if b"\n\0" not in data or _wide_encoding(data) in ("utf-32", "utf-16-be") or data.startswith(codecs.BOM_UTF16_BE):
        return decode(data)
    runs = groupby(_lines_by_width(data), key=lambda line: line[0])
    return "".join(decode(codecs.BOM_UTF16_LE * is_wide + b"".join(line for _, line in run)) for is_wide, run in runs)


def decode_start(data: bytes, limit: int | None = 4096) -> str:
    """Enough of the start to recognise ASCII markup."""
    start = data[:limit]
    return start.decode(_wide_encoding(start) or "utf-8", "replace").lstrip("\ufeff")


def encoding_of_start(start: bytes) -> str:
    """For a file too long to decode at once: UTF-8, unless its start is plainly UTF-16, UTF-32 or CP949."""
    if wide := _wide_encoding(start):
        return wide
    as_utf8 = start.decode("utf-8", "replace")
    # The last character may be cut in two.
    faults = as_utf8[:-1].count("\ufffd")
    if not faults or re.search("[가-힣]{2}", as_utf8):
        return "utf-8-sig"
    korean = start.decode("cp949", "replace")
    is_likely = faults > 3 or ("\ufffd" not in korean[:-1] and re.search("[가-힣]", korean))
    return "cp949" if is_likely and _reads_as_korean(korean) else "utf-8-sig"


def encoding_of(data: bytes, text: str) -> tuple[str, str] | None:
    """The encoding and the byte order mark that turn decoded `text` back into `data`. A damaged file has none."""
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", *_CANDIDATES):
        for mark in ("", "\ufeff"):
            with suppress(UnicodeError):
                if (mark + text).encode(encoding) == data:
                    return encoding, mark
    return None


def _decode(data: bytes, declared: str | None) -> str:
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    named = _codec(declared)
    seven_bit = named is not None and named.startswith(("iso2022", "utf-7"))
    for encoding in (named if seven_bit else None, "utf-8", named):
        if encoding and (text := _strictly(data, encoding)) is not None:
            return text
    if (text := _strictly(data, "cp949")) is not None and _reads_as_korean(text):
        return text
    return _damaged_or_mixed(data) or data.decode(_guess(data), "replace")


def _codec(label: str | None) -> str | None:
    label = (label or "").strip().lower()
    try:
        name = codecs.lookup(_LABELS.get(label, label)).name
        b"a".decode(name, "replace")  # Refuses codecs that are not text encodings, such as zlib.
    except (LookupError, ValueError):
        return None
    return None if name in _DEFAULT_LABELS else _SUPERSETS.get(name, name)


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeError:
        return None


def _wide_encoding(data: bytes) -> str | None:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    start = data[:4096]
    if b"\0" not in start.rstrip(b"\0"):
        return None
    # Without a BOM, the zero bytes of UTF-16's spaces, digits and line ends give it away.
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        text = start.decode(encoding, "replace")
        mostly_latin = high_bytes.count(0) > 0.3 * len(text) and start.count(0) < 1.2 * high_bytes.count(0)
        if mostly_latin or len(_FAMILIAR.findall(text)) > 0.8 * len(text):
            return encoding
    return None


def _lines_by_width(data: bytes) -> Iterator[tuple[bool, bytes]]:
    """Each line, and whether it is in UTF-16 LE."""
    at, is_wide = 0, False
    while at < len(data):
        end = data.find(b"\n", at) + 1 or len(data)
        line = data[at:end]
        ends_wide = len(line) % 2 == 1 and data[end : end + 1] == b"\0" and data[end : end + 3] != b"\0\0\0"
        # Zero bytes are the high halves of ASCII, unless a crash left a run of them.
        has_halves = line[1::2].count(0) > len(line) // 8 and b"\0\0\0" not in line
        is_odd = _strictly(line, "utf-8") is None
        is_wide = (
            line.startswith(codecs.BOM_UTF16_LE)
            or has_halves
            or (ends_wide and not line.endswith(b"\r\n") and (is_wide or is_odd or b"\0" in line))
            or (is_wide and is_odd and _strictly(line, "cp949") is None)
        )
        if is_wide:
            end = whole.end() if (whole := _WIDE_LINE.match(data, at)) else len(data)
        yield is_wide, data[at:end]
        at = end


def _reads_as_korean(text: str) -> bool:
    """Shift-JIS and Western text can be valid CP949, but come out as rare syllables; Chinese comes out as hanja."""
    sample = re.sub(r"[\x00-\x7f]+", "", text)[:2000]
    if len(_KANA_AS_JAMO.findall(sample)) > max(1, len(sample) // 20):
        return False
    letters = re.findall(r"[가-힣\u4e00-\u9fff\uf900-\ufaff]", sample)
    common = sum("가" <= letter <= "힣" and len(letter.encode("euc_kr")) == 2 for letter in letters)
    return common >= 0.75 * len(letters)


def _damaged_or_mixed(data: bytes) -> str | None:
    """UTF-8 or CP949 that was cut short or has a stray byte, or a log to which programs appended in both."""
    lines = data.splitlines(keepends=True)
    utf8 = [_strictly(line, "utf-8") for line in lines]
    if any(text and re.search(r"[가-힣]{2}", text) for text in utf8):
        return "".join(text or _korean_line(line) for line, text in zip(lines, utf8, strict=True))
    for encoding, good_per_bad in (("utf-8", 3), ("cp949", 10)):
        text = data.decode(encoding, "replace")
        bad = text.count("\ufffd")
        good = len(text) - len(text.encode("ascii", "ignore")) - bad
        if bad and good >= good_per_bad * bad and (encoding == "utf-8" or _reads_as_korean(text)):
            return text
    return None


def _korean_line(line: bytes) -> str:
    text = _strictly(line, "cp949")
    return text if text and _reads_as_korean(text) else line.decode("utf-8", "replace")


def _guess(data: bytes) -> str:
    from charset_normalizer import from_bytes

    japanese = _strictly(data, "cp932") or ""
    if re.search(r"[\u3041-\u30ff]{2}", japanese):
        return "cp932"
    if _strictly(data, "euc_jp") and len(_KANA_AS_JAMO.findall(data[:_SAMPLE].decode("cp949", "replace"))) > 1:
        return "euc_jp"
    # Only the lines with something to judge: pages of ASCII would drown them.
    sample = b"\n".join([line for line in data.splitlines() if not line.isascii()][:500])
    if _reads_as_western(_strictly(sample, "cp1252")):
        return "cp1252"
    best = from_bytes(sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    return best.encoding if best else "cp1252"


def _reads_as_western(text: str | None) -> bool:
    """Accents stand alone or in pairs, and no symbol stands inside a word."""
    return text is not None and not re.search(
        r"[^\x00-\x7f\xa0]{4}|[À-ÿ]{3}|[A-Za-z][ƒˆ†‡‰¡-¬¯-³¶¸-¿][A-Za-z]|[a-z][ŽŠŒŸ]", text
    )
