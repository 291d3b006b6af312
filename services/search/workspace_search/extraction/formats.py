"""Which file names are worth opening, and the format that each one claims."""

_EXTENSIONS = {
    "csv": "csv tsv",
    "doc": "doc",
    "docx": "docx docm dotx",
    "eml": "eml mht mhtml",
    "epub": "epub",
    "html": "html htm xhtml",
    "hwp": "hwp",
    "hwpx": "hwpx",
    "image": "png jpg jpeg tif tiff bmp webp",
    "json": "json jsonl ndjson",
    "markdown": "md markdown",
    "msg": "msg",
    "opendocument": "odt ods odp",
    "pdf": "pdf",
    "ppt": "ppt pps",
    "pptx": "pptx pptm ppsx",
    "rtf": "rtf",
    "text": "txt",
    "xls": "xls",
    "xlsx": "xlsx xlsm xltx",
}
FORMATS = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()}


def claimed_format(filename: str) -> str | None:
    _, dot, extension = filename.rpartition(".")
    return FORMATS.get(extension.lower()) if dot else None


def is_supported(filename: str) -> bool:
    return claimed_format(filename) is not None
