"""The content hash of files as they are now, for the evidence behind a decision."""

from ai_workspace.api.documents import RootUnavailable, SourceUnavailable
from ai_workspace.api.errors import NotAllowed
from ai_workspace.api.scans import Fingerprint, Fingerprints
from workspace_search.catalogue import files
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.reading.presence import Presence
from workspace_search.roots import disk
from workspace_search.versions.service import newer_versions


def fingerprints(context: Context, ids: list[str]) -> Fingerprints:
    plausible = [each for each in ids if each.isascii() and each.isalnum()]
    with context.pool.connection() as connection:
        present, departed = files.by_ids(connection, plausible), files.departed(connection, plausible)
        presence = Presence(context, context.allowed_roots(connection))
        newer = newer_versions(connection, context.exclusions, present.values())
    found = {each: Fingerprint(id=each, state="missing", filename=row["filename"]) for each, row in departed.items()}
    found |= {each: _fingerprint(file, presence) for each, file in present.items()}
    for each in newer:
        # One with no name is a file that the owner has withdrawn.
        found[each].newer = newer[each] if found[each].filename else None
    return Fingerprints(results=[found.get(each) or Fingerprint(id=each, state="not_found") for each in ids])


def _fingerprint(file: File, presence: Presence) -> Fingerprint:
    try:
        with presence.reaching(file) as root:
            unchanged = file.verified and disk.signature_of(root, file.raw_path) == file.signature
            sha256 = (unchanged and file.sha256) or disk.sha256_of(root, file.raw_path)
    except RootUnavailable:
        return Fingerprint(id=file.id, state="offline", filename=file.filename)
    except SourceUnavailable:
        return Fingerprint(id=file.id, state="missing", filename=file.filename)
    except NotAllowed:
        return Fingerprint(id=file.id, state="missing")
    return Fingerprint(id=file.id, state="available", filename=file.filename, content_sha256=sha256)
