"""What a name says of a file or a folder: the format that it claims, and whether it is worth opening."""

import re

DEPENDENCY_FOLDERS = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
_KEY_FILE = re.compile(
    r".*\.(?:pem|key|p12|pfx|ppk|jks|keystore|kdbx|env|tfstate)|id_(?:rsa|dsa|ecdsa|ed25519)(?:\.\w+)?"
    r"|(?:credentials|secrets?|tokens?|client_secrets?(?:_.*)?|service[-_]account(?:[-_]key)?)\.json",
    re.DOTALL,
)
# Left out of the index only: in a project, these are files to work on.
_SECRET_SETTINGS = re.compile(
    r"(?:.*[-_.])?(?:secrets?|credentials?|passwords?|tokens?|api[-_]?keys?|vault|kubeconfig)(?:[-_.].*)?"
    r"\.(?:ya?ml|toml|ini|cfg|conf|config|properties|plist)"
    r"|secrets?|credentials?|passwords?|tokens?|api[-_]?keys?|[^.]*[-_](?:key|token|secret|password|rsa|ed25519)"
    r"|(?:g?shadow|passwd|htpasswd|_?netrc|pgpass|kubeconfig|env)|env\.(?:local|prod\w*|dev\w*|staging)|.*\.env\.\w+"
    r"|(?:pgpass|rclone|wg\d+|wpa_supplicant)\.conf|wp-config\.php|credentials\.xml"
    r"|.*\.(?:tfvars|tfstate\.backup|ovpn|p8|asc|gpg|pgp|keytab|kubeconfig|htpasswd|secrets?|token|har)",
    re.DOTALL,
)
_GENERATED = re.compile(
    r".*(?:[.-]min\.(?:m?js|css)|\.(?:bundle|chunk)\.(?:js|css)|\.(?:m?js|css|ts)\.map|\.lock|_pb2\.pyi?|\.pb\.go)"
    r"|go\.sum|pnpm-lock\.yaml|package-lock\.json|npm-shrinkwrap\.json",
    re.DOTALL,
)
_BUILT_FOLDERS = frozenset({"dist", "build", "target", "obj", "vendor", "coverage", "htmlcov", "pods"})
# Any other file is opened, to see whether it is text.
_NEVER_TEXT = re.compile(
    r"7z|aac|ai|alz|apk|avi|avif|bak|bin|blend|bz2|cab|class|cr2|crdownload|db|deb|dll|dmg|dng|dwg|dxf|egg|eps|exe|flac"
    r"|gguf|gif|gz|ico|img|indd|iso|jar|m4[av]|mkv|mov|mp[34g]|msi|nef|npy|obj|ogg|onnx|otf|parquet|part|pkl|ps|psd"
    r"|pst|pt|pyc|rar|raw|safetensors|so|sqlite3?|step|stl|stp|svg|tar|tgz|tmp|ttf|vmdk|wav|webm|wmv|woff2?|xz|zst|[ao]"
)
_EXTENSIONS = {
    "archive": "zip",
    "cards": "ics vcf",
    "code": "bat c cc cfg conf cpp cs css dart go gradle h hpp ini java js jsx kt lua mjs php pl properties proto ps1 "
    "py r rb rs scala scss sh sql svelte swift tf toml ts tsx vue yaml yml",
    "csv": "csv tsv",
    "doc": "doc",
    "docx": "docx docm dotx",
    "eml": "eml mht mhtml",
    "epub": "epub",
    "html": "html htm xhtml",
    "hwp": "hwp hml",
    "hwpx": "hwpx",
    "image": "png jpg jpeg tif tiff bmp webp heic heif",
    "json": "json jsonl ndjson",
    "markdown": "md markdown",
    "mbox": "mbox",
    "msg": "msg",
    "notebook": "ipynb",
    "opendocument": "odt ods odp",
    "pdf": "pdf",
    "ppt": "ppt pps",
    "pptx": "pptx pptm ppsx",
    "rtf": "rtf",
    "text": "txt log srt vtt smi ass rst tex adoc org",
    "xls": "xls",
    "xlsx": "xlsx xlsm xltx xlsb",
    "xml": "xml",
}
FORMATS = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions.split()}


def claimed_format(filename: str) -> str | None:
    _, dot, extension = filename.rpartition(".")
    return FORMATS.get(extension.lower()) if dot else None


def is_supported(filename: str) -> bool:
    return claimed_format(filename) is not None


def is_worth_opening(filename: str) -> bool:
    _, dot, extension = filename.rpartition(".")
    return is_supported(filename) or not (dot and _NEVER_TEXT.fullmatch(extension.lower()))


def is_generated(path: str) -> bool:
    """Lock files, minified files, and code that a build has written or copied."""
    *folders, name = path.lower().split("/")
    is_built = claimed_format(name) in ("code", "xml", None) and not _BUILT_FOLDERS.isdisjoint(folders)
    return (is_built and is_worth_opening(name)) or bool(_GENERATED.fullmatch(name))


def holds_secrets(filename: str) -> bool:
    return is_key_file(filename) or bool(_SECRET_SETTINGS.fullmatch(filename.lower()))


def is_key_file(filename: str) -> bool:
    """By what a file is, never by a word in its name: `tokenomics.pdf` is not one."""
    return bool(_KEY_FILE.fullmatch(filename.lower()))
