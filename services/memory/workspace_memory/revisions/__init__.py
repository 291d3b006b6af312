"""Corrections: retracting, forgetting, renaming, merging and setting a stage."""
