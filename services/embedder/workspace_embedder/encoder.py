"""Runs the model on one text at a time, in the calling thread."""

import ctypes
import re
import subprocess
import sys
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from ai_workspace.api.embedding import Vector
from ai_workspace.api.errors import SetupError
from workspace_embedder import model
from workspace_embedder.weights import Floats, Weights

Inputs = dict[str, Floats]

# Time and memory grow with the square of the length, so a longer text is read in windows.
_WINDOW_TOKENS = 512
_MAX_WINDOWS = 3
_LONG_RUN = re.compile("(?<![A-Za-z])[a-z]{10,}(?![A-Za-z])")


class Encoder:
    def __init__(self, folder: Path) -> None:
        with TemporaryDirectory() as scratch:
            graph = folder / model.GRAPH if (folder / model.GRAPH).exists() else _prepared(folder, Path(scratch))
            self._tokenizer = Tokenizer.from_file(str(folder / model.TOKENIZER))
            _give_back_memory()
            self._session = _session(graph)
        _give_back_memory()
        self._tokenizer.encode_special_tokens = True
        self._weights = Weights(folder / model.WEIGHTS)
        self._waves = _rotary_waves()
        positions = np.arange(_WINDOW_TOKENS)
        self._local_mask = np.where(abs(positions[:, None] - positions) <= model.LOCAL_REACH, 0, -1e4).astype("f")

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(" ".join(text.split()), add_special_tokens=False).ids)

    def understands(self, query: str) -> bool:
        """Not if it knows none of the words, or one is a run of random letters: to the model, all those are alike."""
        if any(self._is_spelt_out(run, pieces=4, shorter_than=3) for run in _LONG_RUN.findall(query)):
            return False
        words = re.findall(r"\w+", query)
        return not all(word.isascii() and self._is_spelt_out(word, pieces=3, shorter_than=4) for word in words)

    def _is_spelt_out(self, word: str, *, pieces: int, shorter_than: int) -> bool:
        """The vocabulary is large, so a real word is seldom cut into many short pieces."""
        count = len(self._tokenizer.encode(f" {word.lower()}", add_special_tokens=False))
        return count >= pieces and len(word) / count < shorter_than

    def windows(self, tokens: Sequence[int]) -> list[Inputs]:
        room = _WINDOW_TOKENS - 2
        tokens = tokens[: room * _MAX_WINDOWS]
        size = ceil(len(tokens) / ceil(len(tokens) / room)) if tokens else 1
        return [self._inputs(tokens[start : start + size]) for start in range(0, len(tokens) or 1, size)]

    def run(self, window: Inputs) -> Floats:
        """The slow part, during which other threads run."""
        state: Floats = self._session.run(None, window)[0][0]
        return state

    def embed(self, tokens: Sequence[int]) -> Vector:
        return pooled([self.run(window) for window in self.windows(tokens)])

    def _inputs(self, tokens: Sequence[int]) -> Inputs:
        rows = self._weights.rows("embeddings.tok_embeddings.weight", [model.START_TOKEN, *tokens, model.END_TOKEN])
        length = len(rows)
        waves = {name: wave[:length] for name, wave in self._waves.items()}
        return {"tokens": rows, "local_mask": self._local_mask[:length, :length].copy(), **waves}


def pooled(states: Sequence[Floats]) -> Vector:
    total = np.sum([state / np.linalg.norm(state) for state in states], axis=0, dtype=np.float64)
    vector: Vector = np.round(total / np.linalg.norm(total), 5).tolist()
    return vector


def _prepared(folder: Path, scratch: Path) -> Path:
    """The owner's own folder has only the published files, and may be read-only."""
    command = [sys.executable, "-m", "workspace_embedder.prepare", str(scratch), str(folder)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(done.stderr.strip())
    return scratch / model.GRAPH


def _session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Buffers are then reused from one small arena. Otherwise long texts leave three times as much behind.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


def _rotary_waves() -> Inputs:
    waves: Inputs = {}
    for reach, base in model.ROTARY_BASES.items():
        speeds = base ** -(np.arange(0, model.HEAD_WIDTH, 2) / model.HEAD_WIDTH)
        angles = np.outer(np.arange(_WINDOW_TOKENS), np.tile(speeds, 2))
        waves |= {f"{reach}_cos": np.cos(angles).astype("f"), f"{reach}_sin": np.sin(angles).astype("f")}
    return waves


def _give_back_memory() -> None:
    """Loading takes three times what stays in use, and glibc keeps that until it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
