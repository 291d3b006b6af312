"""The model: which files it is, and its shape. Every similarity threshold in the hub was chosen for this one."""

import hashlib
from pathlib import Path

from ai_workspace.api.errors import SetupError

REPOSITORY = "ibm-granite/granite-embedding-97m-multilingual-r2"
REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
SHA256 = {
    WEIGHTS: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
    TOKENIZER: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
}
# Ours, made from the weights. A change to it or to these files needs another MODEL in `ai_workspace.api.embedding`.
GRAPH = "granite-97m-multilingual-r2.1.onnx"

WIDTH, HEADS, LAYERS = 384, 12, 12
HEAD_WIDTH = WIDTH // HEADS
START_TOKEN, END_TOKEN = 179_934, 179_938
# Every third layer attends to the whole text, and the others only to the tokens within reach.
GLOBAL_EVERY, LOCAL_REACH = 3, 64
ROTARY_BASES = {"global": 150_000.0, "local": 160_000.0}


def verify(folder: Path) -> None:
    advice = f"It must hold {WEIGHTS} and {TOKENIZER} of {REPOSITORY} at revision {REVISION}. Or set AIW_MODEL=off."
    for name, expected in SHA256.items():
        try:
            with (folder / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise SetupError(f"Cannot read {name} in the model's folder: {error.strerror}. {advice}") from None
        if found != expected:
            raise SetupError(f"The model's folder has another {name}. {advice}")
