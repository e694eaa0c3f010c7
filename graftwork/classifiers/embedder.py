"""The ONNX sentence embedder. It is downloaded once; after that nothing here touches the network."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import onnxruntime
import tokenizers

from graftwork.classifiers.cache import cache_folder
from graftwork.classifiers.vectors import Vectors, unit
from graftwork.errors import UsageError, reason

T = TypeVar("T")
R = TypeVar("R")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CHARACTERS_PER_TOKEN = 12
"""More than any text has on average, so cutting there only spares the tokenizer what it would drop."""
REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
"""A branch can move, and the thresholds were fitted to these weights."""


class Encoded(NamedTuple):
    vector: Vectors
    """Already rounded as it will be stored, so that scoring it again later gives the same figures."""
    states: Vectors
    """One per token, the opening and closing marks included."""


class Embedder:
    def __init__(self, model: str, file: str, tokens: int) -> None:
        weights, vocabulary = _obtain(model, file), _obtain(model, "tokenizer.json")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
        except Exception as error:  # both libraries raise bare exceptions
            raise UsageError(f"the model {model} cannot be loaded: {reason(error)}") from error
        if len(self._session.get_outputs()[0].shape) != 3:
            raise UsageError(f"the model {model} cannot be used: its first output must have a vector for each token")
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=tokens)
        self._tokenizer = tokenizer.compile()
        self._inputs = [given.name for given in self._session.get_inputs()]
        # One thread more than cores, so that no core idles while a thread waits for the interpreter.
        self._pool = ThreadPoolExecutor(CORES + 1, "embed")
        self.tokens = tokens
        self._weights = weights

    @cached_property
    def checksum(self) -> str:
        """Names the model by its weights, wherever they were loaded from."""
        with open(self._weights, "rb") as weights:
            return file_digest(weights, "sha256").hexdigest()[:16]

    @cached_property
    def dimensions(self) -> int:
        return len(self.encode("").vector)

    def encode(self, text: str) -> Encoded:
        """One text per inference: a quantized model's output depends on its batch-mates."""
        ids = np.array(
            [self._tokenizer.encode(text[: self.tokens * CHARACTERS_PER_TOKEN], encode_special_tokens=True).ids]
        )
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return Encoded(unit(states.sum(axis=0)).astype(np.float16).astype(np.float32), states)

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = self.map(lambda text: self.encode(text).vector, texts)
        return np.array(vectors, np.float32) if vectors else np.empty((0, 0), np.float32)

    def map(self, work: Callable[[T], R], things: Sequence[T]) -> list[R]:
        """Run `work`, which calls `encode`, on every core."""
        if len(things) < 2:
            return [work(thing) for thing in things]
        size = min(16, len(things) // (4 * CORES) + 1)
        runs = [things[start : start + size] for start in range(0, len(things), size)]
        return [result for results in self._pool.map(lambda run: [work(t) for t in run], runs) for result in results]

    def vocabulary(self) -> list[str]:
        """The tokenizer's pieces by id, without SentencePiece's mark for the start of a word."""
        ids: dict[str, int] = self._tokenizer.get_vocab()
        return [piece.removeprefix("▁") for piece in sorted(ids, key=ids.__getitem__)]

    def count_tokens(self, word: str) -> int:
        return len(self._tokenizer.encode(word, add_special_tokens=False, encode_special_tokens=True))


def _obtain(model: str, file: str) -> str:
    """The path of one of the model's files, in the folder that `model` names or in Graftwork's cache."""
    if (folder := Path(model).expanduser()).is_absolute() or model.startswith("."):
        if not (folder / file).is_file():
            raise UsageError(f"the model folder {model} has no {file}")
        return str(folder / file)
    cache = cache_folder() / "models" / model
    if not (cache / file).is_file():
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        revision = REVISIONS.get(model)
        try:
            # This fails at once, where a download retries for half a minute.
            get_hf_file_metadata(hf_hub_url(model, file, revision=revision))
            hf_hub_download(model, file, revision=revision, local_dir=cache)
        except Exception as error:  # the hub's errors share no base class
            raise UsageError(
                f"the model {model} is not cached and could not be downloaded ({type(error).__name__}). Connect once, "
                f"or set GRAFTWORK_MODEL to the full path of a folder with {file} and tokenizer.json, or use --no-embed"
            ) from error
    return str(cache / file)
