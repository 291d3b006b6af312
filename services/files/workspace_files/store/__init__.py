"""The SQL of projects, jobs, tasks and the undo journal."""
