"""Shows a job's change, from the journal."""

from ai_workspace.api.causes import Cause, code_of
from ai_workspace.api.errors import HubError, InvalidRequest, NotFound
from ai_workspace.api.jobs import Diff
from workspace_files.context import Files
from workspace_files.disk.change import Change
from workspace_files.store import journal
from workspace_files.store.jobs import Job
from workspace_files.text.documents import is_document
from workspace_files.text.lines import hunks
from workspace_files.text.masking import masked
from workspace_files.text.plain import text_in

_PAGE_CHARACTERS = 100_000


def diff_of(files: Files, job: Job, offset: int, *, for_owner: bool) -> Diff:
    """The owner approves the very text that is written, so only an agent gets it masked."""
    if job.change is None:
        raise InvalidRequest("This job is not a change to a file, so it has no diff.", field="jobId")
    if job.cleared:
        raise NotFound(journal.FORGOTTEN)
    text, notices = _described(files, job.change, for_owner)
    end = offset + _PAGE_CHARACTERS
    causes = [code_of(notice) for notice in notices]
    return Diff(diff=text[offset:end], next_offset=end if end < len(text) else None, notices=notices, causes=causes)


def _described(files: Files, change: Change, for_owner: bool) -> tuple[str, list[str]]:
    match change.action:
        case "move":
            return f"rename from {change.path}\nrename to {change.destination}\n", []
        case "make_folder" | "remove_folder":
            return f"{'new' if change.action == 'make_folder' else 'deleted'} folder {change.path}\n", []
    with files.pool.connection() as connection:
        before, after = (journal.content(connection, each) for each in (change.before, change.after))
    header = f"--- {f'a/{change.path}' if change.before else '/dev/null'}\n"
    header += f"+++ {f'b/{change.path}' if change.after else '/dev/null'}\n"
    notices: list[str] = []
    if is_document(change.path):
        try:
            texts = [files.documents.text_of(change.path, each).text + "\n" if each else "" for each in (before, after)]
            if body := "".join(hunks(*texts)):
                return header + body, [Cause.TEXT_ONLY, *_masks_in(texts)]
            notices = [Cause.SAME_TEXT, *_masks_in(texts)] if before != after else []
        except HubError as error:
            notices.append(error.message)
    elif (old := text_in(before)) is not None and (new := text_in(after)) is not None:
        if for_owner or not (masked(old).secrets or masked(new).secrets):
            return header + "".join(hunks(old, new)), []
        return header + "".join(hunks(masked(old).text, masked(new).text)), [Cause.MASKED]
    return f"{header}Binary: {len(before):,} bytes before, {len(after):,} after\n", notices


def _masks_in(texts: list[str]) -> list[str]:
    return [Cause.MASKED] if any("[masked " in text for text in texts) else []
