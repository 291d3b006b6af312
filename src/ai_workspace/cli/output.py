"""How commands print: readable by default, the reply itself with --json. Stored text never acts on the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ai_workspace.api.base import ModelT
from ai_workspace.api.errors import HubError
from ai_workspace.common.client import Json, read_as

console = Console(markup=False, emoji=False, highlight=False)
errors = Console(markup=False, emoji=False, highlight=False, stderr=True)

# With Unicode's line separators, and the characters that reorder what follows them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_wants_json: ContextVar[bool] = ContextVar("wants_json", default=False)


def _remember_format(value: bool) -> bool:
    _wants_json.set(value or _wants_json.get())
    return value


# Give a command the parameter `_: JsonOption = False`; `show` and errors then follow it.
JsonOption = Annotated[bool, typer.Option("--json", help="Print the reply as JSON.", callback=_remember_format)]


def plain(value: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", str(value)), style)


def say(value: object = "", style: str = "") -> None:
    console.print(plain(value, style), soft_wrap=True)


def warn(*notices: str) -> None:
    for notice in notices:
        errors.print(plain(notice, "yellow"), soft_wrap=True)


def stored(value: object, style: str = "", indent: int = 2) -> Text:
    """Text that someone else wrote. Its later lines stand behind a bar, so that none can pose as one of ours."""
    return plain(re.sub(r"\r?\n", "\n" + " " * indent + "│ ", str(value)), style)


def quote(value: object, style: str = "", indent: int = 2) -> None:
    """`say`, for a line that holds stored text."""
    console.print(stored(value, style, indent), soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else stored("" if cell is None else cell, "", 0) for cell in row))
    console.print(grid)


def show_json(reply: Json, readable: Callable[[], object]) -> None:
    if _wants_json.get():
        print(json.dumps(reply, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))
    else:
        readable()


def show_as(model: type[ModelT], reply: Json, readable: Callable[[ModelT], object]) -> ModelT:
    """For a reply of the server's, which --json gives as it was sent."""
    read = read_as(model, reply)
    show_json(reply, lambda: readable(read))
    return read


def show(reply: ModelT, readable: Callable[[ModelT], object]) -> None:
    """For a reply that the command put together."""
    show_json(reply.model_dump(mode="json", by_alias=True), lambda: readable(reply))


def tell(text: str, /, **facts: object) -> None:
    """For an outcome that one line says."""
    show_json({"ok": True, **facts}, lambda: say(text))


def show_error(error: HubError) -> None:
    show_json(error.body(), lambda: errors.print(plain(error.with_field, "red"), soft_wrap=True))
