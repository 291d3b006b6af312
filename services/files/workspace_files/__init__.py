"""Guarded changes to project files: grants, jobs, the undo journal, tasks and the command runner."""
