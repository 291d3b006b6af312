"""Read-only views for the dashboard, where recall gives only what fits a budget."""
