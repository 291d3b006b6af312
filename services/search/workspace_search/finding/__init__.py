"""Search: Meilisearch gives candidate passages, and BM25 orders their files."""
