"""All access to a project's files. Each step is taken from an open folder and follows no link."""
