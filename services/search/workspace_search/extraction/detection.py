"""What a file is, judged by its bytes. Business systems export HTML as .xls, and people rename files."""

import io
import re
import zipfile

from ai_workspace.common.decoding import USUAL_ENCODINGS, decoded
from ai_workspace.common.formats import claimed_format, is_worth_opening

from .model import MIB, ExtractionError, damaged, password_protected

_PLAIN = {"text", "markdown", "json", "csv", "code", "notebook", "cards", "mbox"}
_SAVED_AS_TEXT = {
    "xml": "text",
    "xls": "csv",
    "xlsx": "csv",
    "doc": "text",
    "rtf": "text",
    "html": "html",
    "eml": "eml",
    "msg": "eml",
}
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_HEIC = re.compile(rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)
_DRM = re.compile(rb"SCDSA\d|.{0,4}DRMONE|<DOCUMENT SAFER|<## NASCA DRM", re.DOTALL)
_HTML = re.compile(r"<(!doctype html|html|head|body|table|meta|div|style|p)[\s>]", re.IGNORECASE | re.ASCII)
_NOT_IN_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\ufffd]")
_SAMPLE = 8192
_ZIP_FOLDERS = {"word/": "docx", "xl/workbook.bin": "xlsb", "xl/": "xlsx", "ppt/": "pptx", "Contents/section": "hwpx"}
_MAIN_PARTS = {
    rb"spreadsheetml\.\w+\.main|ms-excel\.\w+\.macroEnabled\.main": "xlsx",
    rb"wordprocessingml\.\w+\.main": "docx",
    rb"presentationml\.\w+\.main": "pptx",
}
_OLE_STREAMS = {
    "FileHeader": "hwp",
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
    "__properties_version1.0": "msg",
}


def detect_format(data: bytes, filename: str) -> str:
    claimed = claimed_format(filename)
    if not is_worth_opening(filename.rpartition("/")[2]) or (claimed is None and not _is_text(data)):
        raise ExtractionError("unsupported", "Files of this type are not read.")
    if not data:
        raise ExtractionError("empty", "The file is empty.")
    return "code" if claimed is None else _by_signature(data, claimed) or _by_text(data, claimed)


def _is_text(data: bytes) -> bool:
    """For a type that is not known. Any bytes are letters in some code page, so only the usual ones count."""
    text, encoding = decoded(data[:_SAMPLE])
    is_plain = not _NOT_IN_TEXT.search(text[:-1]) and not text.startswith(("%PDF", "%!PS"))
    return bool(text) and is_plain and encoding in USUAL_ENCODINGS


def _by_signature(data: bytes, claimed: str) -> str | None:
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_format(data, claimed)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_format(data)
    if data.startswith(b"%PDF-") or (claimed == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if _IMAGE.match(data) or _HEIC.match(data):
        return "image"
    if _DRM.match(data):
        raise ExtractionError("encrypted", "The file is locked by document security software (DRM).")
    if data.startswith(b"HWP Document File V"):
        raise ExtractionError("unsupported", "HWP 3 files are not read. Save a copy as HWP 5 or HWPX.")
    if claimed == "xls" and data[:2] in (b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08") and data[3:4] == b"\0":
        return "xls"
    return None


def _by_text(data: bytes, claimed: str) -> str:
    start = decoded(data[:4096]).text.lstrip("\ufeff").lstrip()
    if start.startswith("{\\rtf"):
        return "rtf"
    if claimed in _PLAIN:
        return claimed
    if start.startswith("<") and (found := _by_markup(start, claimed)):
        return found
    if re.match(r"(?ai)mime-version:", start):
        return "eml"
    if claimed in _SAVED_AS_TEXT:
        return _SAVED_AS_TEXT[claimed]
    raise damaged("its content is not what its extension says")


def _by_markup(start: str, claimed: str) -> str | None:
    if "schemas-microsoft-com:office:spreadsheet" in start and re.search(r"<(\w+:)?Workbook\b", start):
        return "xml_spreadsheet"
    if "<HWPML" in start:
        return "hwpml"
    if re.search(r"<(\w+:)?wordDocument\b|progid=.Word\.Document", start):
        return "word_xml"
    if claimed == "xml":
        return claimed
    if claimed not in ("pdf", "image") and _HTML.search(start):
        return "html"
    if claimed not in ("html", "eml"):
        raise ExtractionError("unsupported", "The file holds markup that is not what its extension says.")
    return None


def _zip_format(data: bytes, claimed: str) -> str:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise damaged("its ZIP directory is missing") from None
    names = archive.namelist()
    if claimed == "archive" and not {"[Content_Types].xml", "mimetype"} & set(names):
        return claimed
    for folder, name in _ZIP_FOLDERS.items():
        if any(entry.startswith(folder) for entry in names):
            return name
    if "content.xml" in names:
        return "opendocument"
    if "META-INF/container.xml" in names:
        return "epub"
    types = archive.open("[Content_Types].xml").read(MIB) if "[Content_Types].xml" in names else b""
    found = (name for pattern, name in _MAIN_PARTS.items() if re.search(pattern, types))
    return next(found, "xlsx" if any(name.endswith("workbook.xml") for name in names) else "archive")


def _ole_format(data: bytes) -> str:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        # The readers would return what is left of a stream without complaint.
        if any(container.nb_sect <= sector <= olefile.MAXREGSECT for sector in container.fat):
            raise damaged("it is cut short")
        if container.exists("EncryptedPackage") or container.exists("EncryptedSummary"):
            raise password_protected()
        for stream, name in _OLE_STREAMS.items():
            if container.exists(stream):
                return name
    raise damaged("it holds no document stream")
