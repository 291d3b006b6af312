"""How a command performs an operation."""

from collections.abc import Callable
from typing import Any, TypeVar

import typer

from ai_workspace.api.documents import DocumentText, SkippedFiles
from ai_workspace.api.folders import Listing
from ai_workspace.api.jobs import Diff
from ai_workspace.api.operation import Operation, ReplyT
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import show_as
from ai_workspace.common.client import Client, Json

PageT = TypeVar("PageT", DocumentText, SkippedFiles, Listing, Diff)


def perform(operation: Operation[Any, ReplyT], readable: Callable[[ReplyT], object], /, **fields: Any) -> ReplyT:
    """Asks the gateway, and shows the reply."""
    with gateway() as client:
        return show_as(operation.reply, client.send(operation, fields), readable)


def fields_of(command: typer.Context) -> Json:
    """For a command whose parameters are named as the fields of its request are."""
    return {name: value for name, value in command.params.items() if name != "_"}


def all_pages(client: Client, operation: Operation[Any, PageT], /, **fields: Any) -> list[PageT]:
    pages = [client.call(operation, **fields)]
    while pages[-1].next_offset is not None:
        pages.append(client.call(operation, **fields | {"offset": pages[-1].next_offset}))
    return pages
