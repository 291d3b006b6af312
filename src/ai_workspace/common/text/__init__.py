"""One analyser and one scoring formula, for memory and documents alike."""

from ai_workspace.common.text.analyser import (
    ANALYSER_VERSION,
    Word,
    analyse,
    clear_caches,
    query_words,
    spelling,
    tally,
)
from ai_workspace.common.text.bm25 import K1, B, idf, term_score

__all__ = [
    "ANALYSER_VERSION",
    "K1",
    "B",
    "Word",
    "analyse",
    "clear_caches",
    "idf",
    "query_words",
    "spelling",
    "tally",
    "term_score",
]
