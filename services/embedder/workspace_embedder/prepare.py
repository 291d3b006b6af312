"""Makes the model ready to run. It is a program of its own, so that the service never loads these libraries.

`python -m workspace_embedder.prepare TARGET [SOURCE]` writes the graph into the folder TARGET. Without a folder
SOURCE that has the model's files, it first fetches them into TARGET.
"""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from ai_workspace.api.errors import SetupError
from workspace_embedder import graph, model
from workspace_embedder.weights import Weights


def fetch(folder: Path) -> None:
    for name in model.SHA256:
        try:
            hf_hub_download(model.REPOSITORY, name, revision=model.REVISION, local_dir=folder, token=False)
        except Exception as error:  # The library's exceptions share no base class.
            raise SetupError(
                f"Could not get {model.REPOSITORY} from Hugging Face: {error}\n"
                "Check the network, or set AIW_MODEL to a folder that holds the model, or to off."
            ) from None
        (folder / name).chmod(0o644)
    shutil.rmtree(folder / ".cache")


def prepare(target: Path, source: Path | None = None) -> None:
    if source is None:
        fetch(source := target)
    model.verify(source)
    (target / model.GRAPH).write_bytes(graph.build(Weights(source / model.WEIGHTS)).SerializeToString())


if __name__ == "__main__":
    try:
        prepare(*map(Path, sys.argv[1:3]))
    except SetupError as error:
        sys.exit(error.message)
