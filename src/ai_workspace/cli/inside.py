"""`ai-workspace browse`, `table` and `page`."""

import base64
from pathlib import Path
from typing import Annotated, Literal

import typer

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.folders import BROWSE_FOLDER, FolderEntry, Listing
from ai_workspace.api.pages import VIEW_PAGE
from ai_workspace.api.tables import QUERY_TABLE, TableReply
from ai_workspace.cli import output
from ai_workspace.cli.calls import all_pages, perform
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.documents import DocumentId, checked_id
from ai_workspace.cli.output import JsonOption, say, show, show_json, warn


def browse(
    folder: Annotated[str, typer.Argument(help="A root's label and any path below it. Without it, the roots.")] = "",
    sort: Annotated[Literal["name", "date"], typer.Option(help="By date, the newest come first.")] = "name",
    _: JsonOption = False,
) -> None:
    """List a folder of documents."""
    with gateway() as client:
        pages = all_pages(client, BROWSE_FOLDER, folder=folder, sort=sort)
    pages[-1].results = [entry for each in pages for entry in each.results]
    show(pages[-1], _show_listing)


def table(
    artifact_id: DocumentId,
    sql: Annotated[str, typer.Argument(help="One SELECT. Without it, the tables are listed.")] = "",
    _: JsonOption = False,
) -> None:
    """Query the sheets or tables of a document with SQL."""
    perform(QUERY_TABLE, _show_tables, artifact_id=checked_id(artifact_id), sql=sql)


def page(
    artifact_id: DocumentId,
    number: Annotated[int, typer.Argument(metavar="PAGE")] = 1,
    to: Annotated[Path | None, typer.Option(help="A new file. By default, ID-PAGE.jpg.")] = None,
    _: JsonOption = False,
) -> None:
    """Save a page of a PDF, or a picture, as an agent sees it."""
    with gateway() as client:
        reply = client.call(VIEW_PAGE, artifact_id=checked_id(artifact_id), page=number)
    path = to or Path(f"{artifact_id}-{number}.jpg")
    try:
        with path.open("xb") as file:
            file.write(base64.b64decode(reply.data))
    except OSError as error:
        raise InvalidRequest(f"Cannot make the file: {error.strerror}. Give another with --to.") from None

    def readable() -> None:
        say(f"Page {reply.page} of {reply.pages} is in {path}.")
        warn(*reply.notices)

    show_json(reply.model_dump(by_alias=True, exclude={"data"}) | {"file": str(path)}, readable)


def _show_listing(reply: Listing) -> None:
    def row(entry: FolderEntry) -> tuple[object, ...]:
        is_folder = entry.kind == "folder"
        size = f"{entry.files:,} files" if is_folder else f"{entry.size:,}"
        day = entry.modified_at and entry.modified_at.date()
        trouble = None if entry.status == "available" else entry.status
        return entry.filename + "/" * is_folder, day, size, entry.id, trouble

    output.table(("Name", "Modified", "Size", "ID", ""), map(row, reply.results))
    warn(*reply.notices)


def _show_tables(reply: TableReply) -> None:
    for each in reply.tables or ():
        say(" · ".join(filter(None, [each.name, each.location, f"{each.row_count:,} rows"])), "bold")
        say("  " + ", ".join(f"{column.name} ({column.type})" for column in each.columns))
        warn(*each.notices)
    if reply.rows is not None:
        output.table([output.plain(name).plain for name in reply.columns or ()], reply.rows)
    warn(*reply.notices)
