"""Turns text and lines that stand on a page into paragraphs and tables, in reading order. Pure functions."""

from .model import Block, Box, Paragraph, Phrase, Rule, Rules, Span, Table
from .page import read_layout

__all__ = ["Block", "Box", "Paragraph", "Phrase", "Rule", "Rules", "Span", "Table", "read_layout"]
