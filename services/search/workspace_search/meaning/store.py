from ai_workspace.common.meaning.store import VectorStore

PASSAGES = VectorStore(
    "passage",
    "passages",
    "documents",
    "SELECT digest, passage_rank(mtime_ns, number) AS rank FROM files JOIN passages USING (content_id)",
)
