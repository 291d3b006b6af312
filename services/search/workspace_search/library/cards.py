"""What a list shows of a file."""

from collections.abc import Sequence

from ai_workspace.api.errors import HubError
from ai_workspace.api.library import Card, Version
from ai_workspace.common.formats import claimed_format
from workspace_search.catalogue.files import File, instant
from workspace_search.context import Context
from workspace_search.library import store
from workspace_search.reading.presence import Presence
from workspace_search.roots import disk
from workspace_search.versions.service import newer_versions


def cards_of(context: Context, files: Sequence[File], presence: Presence) -> list[Card]:
    """Those that may no longer be read are left out."""
    with context.pool.connection() as connection:
        openings = store.openings(connection, [file.content_id for file in files if file.content_id])
        newer = newer_versions(connection, context.exclusions, files)
    cards = [card_of(context, file, presence) for file in files]
    for file, card in zip(files, cards, strict=True):
        card.newer = newer.get(file.id)
        if card.status == "available":
            card.opening = openings.get(file.content_id, "")
    return [card for card in cards if card.status != "not_allowed"]


def card_of(context: Context, file: File, presence: Presence) -> Card:
    status: str = "available" if file.content_id else file.reason or "pending"
    signature, stamp = file.signature, stamp_of(file)
    try:
        with presence.reaching(file) as root:
            signature = disk.signature_of(root, file.raw_path)
    except HubError as error:
        status, stamp = error.code, ""
    return Card(
        id=file.id,
        filename=file.filename,
        type=file.type,
        folder=f"{file.label}/{file.path}".rpartition("/")[0],
        size=signature.size,
        modified_at=instant(signature.mtime_ns, context.settings.time_zone),
        status=status,
        # An edit that is not indexed yet would get the picture that a browser has kept of the old bytes.
        stamp=stamp if signature == file.signature else "",
    )


def stamp_of(file: File) -> str:
    """The bytes decide what a page shows, and their text what is covered on it."""
    is_read = file.content_id or file.reason == "empty"
    if file.sha256 and is_read and claimed_format(file.filename) in ("pdf", "image"):
        return f"{file.sha256[:24]}-{file.content_id or 0}"
    return ""


def version_of(context: Context, file: File) -> Version:
    return Version(id=file.id, filename=file.filename, modified_at=file.modified_at(context.settings.time_zone))
