"""Topic state: pure folds of events, and the tables that hold their results."""
