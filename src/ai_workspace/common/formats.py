"""What a name says of a file or a folder: the format that it claims, and whether it is worth opening."""

import re

DEPENDENCY_FOLDERS = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
_KEY_FILE = re.compile(
    r".*\.(?:pem|key|p12|pfx|ppk|jks|keystore|kdbx|env|tfstate)|id_(?:rsa|dsa|ecdsa|ed25519)(?:\.\w+)?"
    r"|(?:credentials|secrets?|tokens?|client_secrets?(?:_.*)?|service[-_]account(?:[-_]key)?)\.json",
    re.DOTALL,
)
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


def is_key_file(filename: str) -> bool:
    """By what a file is, never by a word in its name: `tokenomics.pdf` is not one."""
    return bool(_KEY_FILE.fullmatch(filename.lower()))
