"""What every part of AI Workspace Hub shares, and its command line."""

__version__ = "0.2.0"
