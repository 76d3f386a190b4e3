"""Sentence vectors from all-MiniLM-L6-v2, kept in a cache file so that a text is encoded once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 32
BATCH = 64


class Encoder:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._known: dict[str, np.ndarray] = {}
        if cache.exists():
            stored = np.load(cache)
            self._known = dict(
                zip(stored["texts"].tobytes().decode().split("\n"), stored["vectors"], strict=True)
            )

    def common_words(self) -> list[str]:
        """The whole words of the model's vocabulary, the most frequent first."""
        ids = self._tokenizer.get_vocab()
        return sorted((word for word in ids if word.isascii() and word.isalpha()), key=ids.__getitem__)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        if new:
            self._add(new)
        return np.array([self._known[text] for text in texts], np.float32)

    def _add(self, texts: list[str]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
        by_length: dict[int, list[tuple[str, list[int]]]] = {}
        for text in texts:
            ids = self._tokenizer.encode(text).ids
            by_length.setdefault(len(ids), []).append((text, ids))
        for group in by_length.values():
            for start in range(0, len(group), BATCH):
                batch, rows = zip(*group[start : start + BATCH], strict=True)
                ids = np.array(rows)
                inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
                vectors = np.mean(session.run(None, inputs)[0], axis=1)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
                self._known.update(zip(batch, vectors.astype(np.float16), strict=True))
        names = np.frombuffer("\n".join(self._known).encode(), np.uint8)
        np.savez(self._cache, texts=names, vectors=np.array(list(self._known.values())))
