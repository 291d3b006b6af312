"""Find and mask credentials and personal details in Korean and English text, in linear time."""

from ai_workspace.sensitive.rule import MASK, Finding, mask_of
from ai_workspace.sensitive.scanner import (
    find_in_document,
    find_sensitive,
    mask_all,
    mask_document,
    mask_note,
    mask_table,
    mask_with_kinds,
)

__all__ = [
    "MASK",
    "Finding",
    "find_in_document",
    "find_sensitive",
    "mask_all",
    "mask_document",
    "mask_note",
    "mask_of",
    "mask_table",
    "mask_with_kinds",
]
