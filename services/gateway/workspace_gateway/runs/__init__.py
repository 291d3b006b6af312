"""Starting and watching the worker's runs."""
