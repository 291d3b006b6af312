"""Edits to Word, Excel and PDF files."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from ai_workspace.api.base import Matching, Storable
from ai_workspace.api.documents import PathText, ShortText
from ai_workspace.api.errors import HubError, InvalidRequest
from ai_workspace.api.jobs import Edit, PathProposal
from ai_workspace.api.projects import CamelRequest, Content, Hash

_INPUT_OF = {"create_docx": "content", "replace_text": "edits", "set_cells": "cells", "select_pages": "pages"}


class WouldLose(HubError):
    """The edit cannot be made without losing or breaking some other part of the file."""

    code, http_status = "would_lose_content", 422


class Replacement(Edit):
    all: bool = Field(False, description="Replace every occurrence. Otherwise there must be exactly one.")


class Cell(CamelRequest):
    cell: Annotated[str, Matching("[A-Za-z]{1,3}[1-9][0-9]{0,6}", "Name one cell, such as B2.")]
    text: Annotated[str, Field(max_length=32_767), Storable] | None = Field(None, description="Never a formula.")
    number: FiniteFloat | None = None
    boolean: bool | None = None
    date: datetime.date | None = None
    formula: Annotated[str, Field(max_length=8192), Storable] | None = None

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        if len(self.model_dump(exclude_none=True)) > 2:
            raise ValueError("Give one of text, number, boolean, date and formula, or none to empty the cell.")
        return self


class EditDocument(PathProposal):
    operation: Literal["create_docx", "replace_text", "set_cells", "select_pages"]
    expected_hash: Hash | None = Field(None, description="From file_read. Not for create_docx.")
    destination: PathText | None = Field(None, description="Saves the result as a new file, and keeps the original.")
    content: Content | None = Field(None, description="A paragraph a line, with # headings, - bullets, | table | rows.")
    edits: list[Replacement] = Field([], max_length=64)
    sheet: ShortText | None = Field(None, description="Needed when the workbook has several.")
    cells: list[Cell] = Field([], max_length=2000, description="Each with one value, or none to empty it.")
    pages: list[Annotated[int, Field(ge=1)]] = Field(
        [], max_length=5000, description="Those to keep, in order, from 1."
    )

    @model_validator(mode="after")
    def _has_what_the_operation_needs(self) -> Self:
        for operation, name in _INPUT_OF.items():
            if bool(getattr(self, name)) != (operation == self.operation):
                advice = "Remove {}: {} does not use it." if getattr(self, name) else "Add {}: {} needs it."
                raise InvalidRequest(advice.format(name, self.operation), field=name)
        if self.operation == "create_docx" and (self.expected_hash or self.destination):
            raise InvalidRequest("create_docx makes a new file at path. Send no hash or destination.", field="path")
        if self.operation != "create_docx" and not self.expected_hash:
            raise InvalidRequest("Add expectedHash, from file_read.", field="expectedHash")
        return self
