"""Guarded changes to project files. The tools are offered only when AIW_PROJECTS is set."""
