"""What a file is, judged by its bytes. Business systems export HTML as .xls, and people rename files."""

import io
import re
import zipfile

from ai_workspace.common.decoding import decoded
from ai_workspace.common.formats import claimed_format

from .model import ExtractionError, damaged, password_protected

_PLAIN = {"text", "markdown", "json", "csv"}
_SAVED_AS_TEXT = {"xls": "csv", "xlsx": "csv", "doc": "text", "rtf": "text", "html": "html", "eml": "eml", "msg": "eml"}
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_DRM = re.compile(rb"SCDSA\d|.{0,4}DRMONE|<DOCUMENT SAFER|<## NASCA DRM", re.DOTALL)
_HTML = re.compile(r"<(!doctype html|html|head|body|table|meta|div|style|p)[\s>]", re.IGNORECASE | re.ASCII)
_ZIP_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx", "Contents/section": "hwpx"}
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
    if claimed is None:
        raise ExtractionError("unsupported", "Files of this type are not read.")
    if not data:
        raise ExtractionError("empty", "The file is empty.")
    return _by_signature(data, claimed) or _by_text(data, claimed)


def _by_signature(data: bytes, claimed: str) -> str | None:
    if data.startswith(b"PK\x03\x04"):
        return _zip_format(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_format(data)
    if data.startswith(b"%PDF-") or (claimed == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if _IMAGE.match(data):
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
    if start.startswith("<"):
        if "schemas-microsoft-com:office:spreadsheet" in start and re.search(r"<(\w+:)?Workbook\b", start):
            return "xml_spreadsheet"
        if "<HWPML" in start:
            return "hwpml"
        if claimed not in ("pdf", "image") and _HTML.search(start):
            return "html"
        if claimed not in ("html", "eml"):
            raise ExtractionError("unsupported", "The file holds markup that is not what its extension says.")
    if re.match(r"(?ai)mime-version:", start):
        return "eml"
    if claimed in _SAVED_AS_TEXT:
        return _SAVED_AS_TEXT[claimed]
    raise damaged("its content is not what its extension says")


def _zip_format(data: bytes) -> str:
    try:
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except zipfile.BadZipFile:
        raise damaged("its ZIP directory is missing") from None
    for folder, name in _ZIP_FOLDERS.items():
        if any(entry.startswith(folder) for entry in names):
            return name
    if "content.xml" in names:
        return "opendocument"
    if "META-INF/container.xml" in names:
        return "epub"
    raise ExtractionError("unsupported", "The file is a ZIP archive, not a document.")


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
