"""`ai-workspace search`, `read` and `index`."""

from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ai_workspace.api.documents import (
    ACCEPT_ROOT,
    EXPLAIN_FILE,
    INDEX_STATE,
    READ_DOCUMENT,
    SEARCH_DOCUMENTS,
    SKIPPED_FILES,
    DocumentText,
    Explanations,
    IndexState,
    SearchResults,
    SkippedFile,
)
from ai_workspace.api.errors import Conflict, InvalidRequest
from ai_workspace.api.runs import RunReply
from ai_workspace.cli.calls import all_pages, perform
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, errors, plain, say, show, show_json, table, warn
from ai_workspace.cli.runs import finish_run
from ai_workspace.common.client import Client

_PAGE = 24_000
DocumentId = Annotated[str, typer.Argument(metavar="ID", help="An id from `search`.")]
Folder = Annotated[str | None, typer.Option(help="A root's label and any path below it: documents/clients.")]


def search(
    query: Annotated[list[str], typer.Argument(help="Keywords, a question, an amount or a file name.")],
    limit: Annotated[int, typer.Option(help="At most 20.")] = 5,
    folder: Folder = None,
    file_type: Annotated[str | None, typer.Option("--type", help="Extensions, such as pdf,hwp.")] = None,
    modified_after: Annotated[str | None, typer.Option(help="An ISO date or time.")] = None,
    _: JsonOption = False,
) -> None:
    """Search the documents."""
    filters = {"folder": folder, "type": file_type, "modified_after": modified_after}
    perform(SEARCH_DOCUMENTS, _show_hits, query=" ".join(query), limit=limit, **filters)


def read(
    artifact_id: DocumentId,
    offset: Annotated[int, typer.Option(help="The character to start at.")] = 0,
    limit: Annotated[int | None, typer.Option(help="Print one page of this many characters, not all.")] = None,
    find: Annotated[str | None, typer.Option(help='Print the places that have these words, or this "phrase".')] = None,
    compare_to: Annotated[str | None, typer.Option(metavar="ID", help="Print what changed from this file.")] = None,
    _: JsonOption = False,
) -> None:
    """Print a document's text, as the file is now."""
    asked = {"artifact_id": checked_id(artifact_id), "offset": offset, "find": find, "compare_to": compare_to}
    if limit is not None:
        perform(READ_DOCUMENT, _show_text, limit=limit, **asked)
        return
    with gateway() as client:
        whole, *later = all_pages(client, READ_DOCUMENT, limit=_PAGE, **asked)
    if any(page.content_sha256 != whole.content_sha256 for page in later):
        raise Conflict("The file changed while it was being read. Read it again.")
    whole.text, whole.next_offset = "".join(page.text for page in (whole, *later)), None
    if whole.matches is not None:
        whole.matches += [match for page in later for match in page.matches or ()]
    show(whole, _show_text)


def checked_id(artifact_id: str) -> str:
    if not artifact_id.isalnum():
        raise InvalidRequest("Give an id from `ai-workspace search`; paths are not accepted.", field="artifact_id")
    return artifact_id


def index(
    status: Annotated[bool, typer.Option("--status", help="Show the state of the index, without a scan.")] = False,
    skipped: Annotated[bool, typer.Option("--skipped", help="List the files that are not indexed, and why.")] = False,
    folder: Folder = None,
    explain: Annotated[str | None, typer.Option(metavar="PATH", help="Say why a file is not found.")] = None,
    accept: Annotated[
        str | None, typer.Option(metavar="ROOT", help="Accept an emptied or replaced root as it is now.")
    ] = None,
    _: JsonOption = False,
) -> None:
    """Look for changed documents, and wait until they are searchable."""
    if status + skipped + (explain is not None) + (accept is not None) > 1:
        raise InvalidRequest("Give only one of --status, --skipped, --explain and --accept.")
    if folder and not skipped:
        raise InvalidRequest("--folder goes with --skipped. A scan always covers every root.")
    if explain is not None:
        perform(EXPLAIN_FILE, _show_explanations, path=explain)
        return
    with gateway() as client:
        if skipped:
            pages = all_pages(client, SKIPPED_FILES, folder=folder, limit=5000)
            files = [file for page in pages for file in page.results]
            show_json({"ok": True, "results": [file.model_dump() for file in files]}, lambda: _show_skipped(files))
            return
        if accept is not None:
            client.call(ACCEPT_ROOT, label=accept)
        if not status:
            _run_with_progress(client)
    perform(INDEX_STATE, _show_state)


def _run_with_progress(client: Client) -> None:
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar, most = progress.add_task("Scanning", total=None), 0

        def advance(run: RunReply) -> None:
            nonlocal most
            if pending := run.counts.get("pending"):
                most = max(most, pending)
                progress.update(bar, description="Indexing", total=most, completed=most - pending)

        finish_run(client, "index", advance)


def _show_hits(reply: SearchResults) -> None:
    for hit in reply.results:
        flags = [
            hit.location,
            {"partial_terms": "partial match", "meaning": "by meaning"}.get(hit.match_mode),
            "OCR" if hit.ocr else "",
            f"{hit.more_matches} more matches" if hit.more_matches else "",
            f"newer: {hit.newer.filename}" if hit.newer else "",
            hit.status if hit.status != "available" else "",
        ]
        say(hit.path, "bold")
        say("  " + " · ".join(filter(None, [hit.id, f"{hit.modified_at:%Y-%m-%d}", *flags])), "dim")
        say("  " + " ".join(hit.snippet.split()) + "\n")
    if not reply.results:
        say("Nothing found. `ai-workspace index --explain PATH` says why a given file is not.")
    offline = [f"The root {root.label} is offline." for root in reply.roots if root.status == "offline"]
    warn(*reply.notices, *offline)


def _show_text(reply: DocumentText) -> None:
    for match in reply.matches or ():
        say(" · ".join(filter(None, [f"offset {match.offset}", match.location, match.header])), "dim")
        say(match.text)
    if reply.total_matches == 0:
        say("Nothing found.")
    if reply.header:
        warn(f"Columns: {reply.header}")
    # Printed directly: Rich would turn tabs into spaces, and is slow on a whole book.
    print(plain(reply.text).plain)
    more = [] if reply.next_offset is None else [f"There is more: --offset {reply.next_offset}"]
    masked = [f"Masked credentials and identity numbers: {reply.redactions}"] if reply.redactions else []
    warn(*reply.notices, *masked, *more)


def _show_state(state: IndexState) -> None:
    say(f"{state.indexed} indexed, {state.pending} pending, {state.skipped} skipped", "bold")
    if state.skipped:
        reasons = ", ".join(f"{count} {reason}" for reason, count in state.skipped_by_reason.items())
        say(f"Skipped: {reasons}. `ai-workspace index --skipped` lists them.")
    meaning = state.meaning
    say(f"Search by meaning is {meaning.state}: {meaning.ready} passages ready, {meaning.waiting} waiting.")
    rows = ((root.label, root.path, root.status, root.advice) for root in state.roots)
    table(("Root", "Folder", "State", ""), rows)


def _show_skipped(files: list[SkippedFile]) -> None:
    for file in files:
        say(f"{file.path}: {file.reason}. {file.detail}")
    if not files:
        say("No file is skipped.")


def _show_explanations(reply: Explanations) -> None:
    for row in reply.results:
        say(f"{row.path}: {row.state}" + (f" ({row.reason})" if row.reason else ""), "bold")
        say(f"  {row.message}")
