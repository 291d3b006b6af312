"""Search: Meilisearch gives candidate passages, as does pgvector, and words and meaning order their files."""
