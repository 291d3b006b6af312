"""`ai-workspace search`, `read` and `index`."""

from collections.abc import Iterator
from typing import Annotated
from urllib.parse import quote

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ai_workspace.api.errors import Conflict, InvalidRequest
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, errors, plain, say, show, table
from ai_workspace.cli.runs import finish_run
from ai_workspace.common.client import Client, Json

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
    with gateway() as client:
        show(client.get("/documents", query=" ".join(query), limit=limit, **filters), _show_hits)


def read(
    artifact_id: DocumentId,
    offset: Annotated[int, typer.Option(help="The character to start at.")] = 0,
    limit: Annotated[int | None, typer.Option(help="Print one page of this many characters, not all.")] = None,
    find: Annotated[str | None, typer.Option(help='Print the places that have these words, or this "phrase".')] = None,
    compare_to: Annotated[str | None, typer.Option(metavar="ID", help="Print what changed from this file.")] = None,
    _: JsonOption = False,
) -> None:
    """Print a document's text, as the file is now."""
    path, asked = document_path(artifact_id), {"find": find, "compare_to": compare_to}
    with gateway() as client:
        pages = [client.get(path, offset=offset, limit=_PAGE if limit is None else limit, **asked)]
        while limit is None and pages[-1]["next_offset"] is not None:
            pages.append(client.get(path, offset=pages[-1]["next_offset"], limit=_PAGE, **asked))
    if len({page["content_sha256"] for page in pages}) > 1:
        raise Conflict("The file changed while it was being read. Read it again.")
    whole = pages[0] | {"next_offset": pages[-1]["next_offset"], "text": "".join(page["text"] for page in pages)}
    if "matches" in whole:
        whole["matches"] = [match for page in pages for match in page["matches"]]
    show(whole, _show_text)


def document_path(artifact_id: str) -> str:
    if not artifact_id.isalnum():
        raise InvalidRequest("Give an id from `ai-workspace search`; paths are not accepted.", field="artifact_id")
    return f"/documents/{quote(artifact_id)}"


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
    with gateway() as client:
        if skipped:
            show({"ok": True, "results": list(_all_skipped(client, folder))}, _show_skipped)
        elif explain is not None:
            show(client.request("GET", "/index/explain", query={"path": explain}), _show_explanations)
        else:
            if accept is not None:
                client.post("/index/accept", {"label": accept})
            if not status:
                _run_with_progress(client)
            show(client.get("/index"), _show_state)


def _run_with_progress(client: Client) -> None:
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar, most = progress.add_task("Scanning", total=None), 0

        def advance(run: Json) -> None:
            nonlocal most
            if pending := run["counts"].get("pending"):
                most = max(most, pending)
                progress.update(bar, description="Indexing", total=most, completed=most - pending)

        finish_run(client, "index", advance)


def _all_skipped(client: Client, folder: str | None) -> Iterator[Json]:
    offset = 0
    while offset is not None:
        page = client.get("/index/skipped", folder=folder, offset=offset, limit=5000)
        yield from page["results"]
        offset = page["next_offset"]


def _show_hits(reply: Json) -> None:
    for hit in reply["results"]:
        flags = [
            hit["location"],
            hit["match_mode"] == "partial_terms" and "partial match",
            hit["match_mode"] == "meaning" and "by meaning",
            hit["ocr"] and "OCR",
            hit["more_matches"] and f"{hit['more_matches']} more matches",
            f"newer: {hit['newer']['filename']}" if "newer" in hit else "",
            hit["status"] != "available" and hit["status"],
        ]
        say(hit["path"], "bold")
        say("  " + " · ".join(filter(None, [hit["id"], hit["modified_at"][:10], *flags])), "dim")
        say("  " + " ".join(hit["snippet"].split()) + "\n")
    if not reply["results"]:
        say("Nothing found. `ai-workspace index --explain PATH` says why a given file is not.")
    offline = [f"The root {root['label']} is offline." for root in reply["roots"] if root["status"] == "offline"]
    warn(reply["notices"] + offline)


def _show_text(reply: Json) -> None:
    for match in reply.get("matches", ()):
        say(" · ".join(filter(None, [f"offset {match['offset']}", match["location"], match.get("header")])), "dim")
        say(match["text"])
    if reply.get("total_matches") == 0:
        say("Nothing found.")
    if "header" in reply:
        warn([f"Columns: {reply['header']}"])
    # Printed directly: Rich would turn tabs into spaces, and is slow on a whole book.
    print(plain(reply["text"]).plain)
    more = [] if reply["next_offset"] is None else [f"There is more: --offset {reply['next_offset']}"]
    masked = [f"Masked credentials and identity numbers: {reply['redactions']}"] if reply["redactions"] else []
    warn(reply["notices"] + masked + more)


def _show_state(state: Json) -> None:
    say(f"{state['indexed']} indexed, {state['pending']} pending, {state['skipped']} skipped", "bold")
    if state["skipped"]:
        reasons = ", ".join(f"{count} {reason}" for reason, count in state["skipped_by_reason"].items())
        say(f"Skipped: {reasons}. `ai-workspace index --skipped` lists them.")
    if meaning := state.get("meaning"):
        say(
            f"Search by meaning is {meaning['state']}: {meaning['ready']} passages ready, {meaning['waiting']} waiting."
        )
    rows = ((root["label"], root["path"], root["status"], root["advice"]) for root in state["roots"])
    table(("Root", "Folder", "State", ""), rows)


def _show_skipped(reply: Json) -> None:
    for row in reply["results"]:
        say(f"{row['path']}: {row['reason']}. {row['detail']}")
    if not reply["results"]:
        say("No file is skipped.")


def _show_explanations(reply: Json) -> None:
    for row in reply["results"]:
        say(f"{row['path']}: {row['state']}" + (f" ({row['reason']})" if row["reason"] else ""), "bold")
        say(f"  {row['message']}")


def warn(notices: list[str]) -> None:
    for notice in notices:
        errors.print(plain(notice, "yellow"), soft_wrap=True)
