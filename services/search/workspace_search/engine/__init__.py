"""The Meilisearch index. It is derived from Postgres and can be rebuilt from it."""
