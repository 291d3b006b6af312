"""The search service: roots, the file catalogue, extracted text and its index."""
