"""Compares each new note with what memory held, and points at what may be outdated. It closes nothing."""
