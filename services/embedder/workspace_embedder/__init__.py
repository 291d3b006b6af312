"""The embedder: the one copy of the model that turns text into vectors, for memory and search."""

import os

# These libraries read their settings when they are imported. The first two would otherwise report to their makers.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    OPENBLAS_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
)
