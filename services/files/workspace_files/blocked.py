"""What no grant opens, to the file tools or to a command."""

import re
import unicodedata

from ai_workspace.common.formats import is_key_file

DRAFT_PREFIX = ".aiw-draft-"

_BLOCKED = re.compile(
    r"\.(?:git|hg|svn|ssh|aws|azure|gcloud|gnupg|kube|docker|password-store|terraform)"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|vault-token|s3cfg|boto|my\.cnf)"
    rf"|\.env.*|\.?(?:credentials|secrets)(?:\..*)?|.*\.(?:p8|gpg|tfstate\.backup)|{re.escape(DRAFT_PREFIX)}.*"
    r"|\.?(?:credentials|secrets).*\.(?:json|ya?ml|toml|ini|cfg|conf|properties|env|xml|csv|txt|bak)"
    # This server's backups, whose folder may lie in a project.
    r"|workspace-\d{8}t[\d.]{10}z\.dump|\.workspace-draft-.*"
    # Windows shares and FAT disks also know a file by a short name, such as ENV~1.
    r"|[^.]{1,6}~\d+(?:\.[^.]{0,3})?",
    re.DOTALL,
)
# The file tools show these masked. A command could print them in a form that no mask finds.
_SECRET_SETTINGS = re.compile(
    r".*\.(?:tfvars(?:\.json)?|pkrvars\.hcl|ovpn|keytab|kubeconfig|htpasswd|har)|kubeconfig|wp-config\.php"
    r"|(?:pgpass|rclone|wg\d+|wpa_supplicant)\.conf|local\.settings\.json|(?:key|keystore|signing)\.properties"
    r"|(?:.*[-_.])?(?:secrets?|credentials)\.(?:json|ya?ml|toml|ini|cfg|conf|properties)|\.dev\.vars(?:\..*)?",
    re.DOTALL,
)
_PRIVATE_KEY = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File)")


def is_blocked(name: str) -> bool:
    return any(_BLOCKED.fullmatch(each) or is_key_file(each) for each in _spellings(name))


def is_secret_settings(name: str) -> bool:
    """Blocked for commands only."""
    return any(map(_SECRET_SETTINGS.fullmatch, _spellings(name)))


def _spellings(name: str) -> set[str]:
    """What some file system takes for the same name."""
    visible = "".join(each for each in unicodedata.normalize("NFKC", name) if unicodedata.category(each) != "Cf")
    # Through upper case first, which is how NTFS and FAT compare a dotless i.
    folded = visible.upper().casefold()
    return {folded, folded.partition(":")[0].rstrip(". ")}


def is_private_key(start: bytes) -> bool:
    return bool(_PRIVATE_KEY.match(start))
