"""Bringing the past in and taking everything out."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
