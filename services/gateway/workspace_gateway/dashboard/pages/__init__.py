"""A module for each part of the navigation."""
