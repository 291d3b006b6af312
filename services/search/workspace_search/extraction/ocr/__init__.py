"""Reads scans and photographs."""

from .reading import read_page

__all__ = ["read_page"]
