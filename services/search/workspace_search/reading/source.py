"""The bytes of a catalogued file, as it is now."""

from ai_workspace.api.errors import TooLarge
from workspace_search.catalogue import refresh
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.reading.presence import Presence
from workspace_search.roots import disk


def known_hash(file: File, presence: Presence) -> str | None:
    """Without opening the file, and only if it has not changed since it was hashed."""
    with presence.reaching(file) as root:
        return file.sha256 if file.verified and disk.signature_of(root, file.raw_path) == file.signature else None


def fresh_bytes(context: Context, file: File, presence: Presence) -> tuple[bytes, str]:
    """With their hash."""
    most = context.settings.max_file_bytes
    with presence.reaching(file) as root:
        snapshot = disk.snapshot(root, file.raw_path, most)
    if snapshot.data is None or snapshot.sha256 is None:
        raise TooLarge(refresh.too_large(most).detail)
    return snapshot.data, snapshot.sha256
