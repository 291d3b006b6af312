"""`ai-workspace browse`, `table` and `page`."""

import base64
from pathlib import Path
from typing import Annotated, Literal

import typer

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.cli import output
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.documents import DocumentId, document_path, warn
from ai_workspace.cli.output import JsonOption, say, show
from ai_workspace.common.client import Json


def browse(
    folder: Annotated[str, typer.Argument(help="A root's label and any path below it. Without it, the roots.")] = "",
    sort: Annotated[Literal["name", "date"], typer.Option(help="By date, the newest come first.")] = "name",
    _: JsonOption = False,
) -> None:
    """List a folder of documents."""
    with gateway() as client:
        pages = [client.get("/folders", folder=folder, sort=sort)]
        while (offset := pages[-1]["next_offset"]) is not None:
            pages.append(client.get("/folders", folder=folder, sort=sort, offset=offset))
    show(pages[-1] | {"results": [entry for each in pages for entry in each["results"]]}, _show_listing)


def table(
    artifact_id: DocumentId,
    sql: Annotated[str, typer.Argument(help="One SELECT. Without it, the tables are listed.")] = "",
    _: JsonOption = False,
) -> None:
    """Query the sheets or tables of a document with SQL."""
    with gateway() as client:
        show(client.post(f"{document_path(artifact_id)}/tables", {"sql": sql}), _show_tables)


def page(
    artifact_id: DocumentId,
    number: Annotated[int, typer.Argument(metavar="PAGE")] = 1,
    to: Annotated[Path | None, typer.Option(help="A new file. By default, ID-PAGE.jpg.")] = None,
    _: JsonOption = False,
) -> None:
    """Save a page of a PDF, or a picture, as an agent sees it."""
    with gateway() as client:
        reply = client.get(f"{document_path(artifact_id)}/pages/{number}")
    path = to or Path(f"{artifact_id}-{number}.jpg")
    try:
        with path.open("xb") as file:
            file.write(base64.b64decode(reply.pop("data")))
    except OSError as error:
        raise InvalidRequest(f"Cannot make the file: {error.strerror}. Give another with --to.") from None
    show(reply | {"file": str(path)}, _show_saved)


def _show_listing(reply: Json) -> None:
    def row(entry: Json) -> tuple[object, ...]:
        is_folder, status = entry["kind"] == "folder", entry.get("status", "available")
        size = f"{entry['files']:,} files" if is_folder else f"{entry['size']:,}"
        day = (entry["modified_at"] or "")[:10]
        return (
            entry["filename"] + "/" * is_folder,
            day,
            size,
            entry.get("id"),
            None if status == "available" else status,
        )

    output.table(("Name", "Modified", "Size", "ID", ""), map(row, reply["results"]))
    warn(reply["notices"])


def _show_tables(reply: Json) -> None:
    for each in reply.get("tables", ()):
        say(" · ".join(filter(None, [each["name"], each["location"], f"{each['row_count']:,} rows"])), "bold")
        say("  " + ", ".join(f"{column['name']} ({column['type']})" for column in each["columns"]))
        warn(each.get("notices", []))
    if "rows" in reply:
        output.table([output.plain(name).plain for name in reply["columns"]], reply["rows"])
    warn(reply["notices"])


def _show_saved(reply: Json) -> None:
    say(f"Page {reply['page']} of {reply['pages']} is in {reply['file']}.")
    warn(reply["notices"])
