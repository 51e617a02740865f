"""A transformer in ONNX form as an `Encoder`."""

import json
import os
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer, Truncation
from xxhash import xxh3_64

from pnr_engine.meaning.encoder import Embeddings
from pnr_engine.meaning.model_files import ModelFiles
from pnr_engine.text.sentences import normalise_space

# onnxruntime reports its use to its maker, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

MOST_TOKENS = 128
_MOST_CHARACTERS = 16 * MOST_TOKENS
_DECIMALS = 4


class OnnxEncoder:
    def __init__(self, files: ModelFiles) -> None:
        pooling = json.loads(files.pooling.read_bytes()) if files.pooling else {}
        self._first_token_only = bool(pooling.get("pooling_mode_cls_token"))
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        weights = files.weights.read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # failures are raised, and need not be printed too
        # From bytes, so that the graph cannot name further files for its weights.
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._width = len(self._embed("A trial."))
        digest = xxh3_64(weights)
        digest.update(files.tokenizer.read_bytes() + bytes([self._first_token_only]))
        self.identity = digest.hexdigest()

    def encode(self, sentences: Sequence[str]) -> Embeddings:
        # One at a time: a quantised model scales its numbers by the whole batch's range.
        return np.array(list(map(self._embed, sentences))).reshape(len(sentences), self._width)

    def _embed(self, sentence: str) -> Embeddings:
        text = normalise_space(sentence[:_MOST_CHARACTERS])
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(MOST_TOKENS))
        ids = np.array([tokens.ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        # A row for each token, or only one if the graph has pooled them.
        rows = np.atleast_2d(output).astype(np.float64)
        vector = rows[0] if self._first_token_only else rows.mean(axis=0)
        unit: Embeddings = vector / (np.linalg.norm(vector) or 1.0)
        return unit.round(_DECIMALS)
