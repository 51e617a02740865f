"""From a model's name to an encoder. This is the engine's one edge to files and the network."""

import os
from functools import lru_cache

from pnr_engine.meaning.encoder import Encoder
from pnr_engine.meaning.errors import ModelError

Model = str | os.PathLike[str] | Encoder | None
"""`none`, `default`, a Hugging Face name, a folder, or an encoder of the caller's own."""

_MODELS_KEPT = 8


def load_encoder(model: Model) -> Encoder | None:
    """Downloads the model at its first use, and loads it once in a process."""
    if isinstance(model, os.PathLike):
        return _load(os.path.abspath(model))  # noqa: PTH100
    if isinstance(model, str):
        name = model.strip()
        name = name.lower() if name.lower() in ("none", "default") else name
        return None if name in ("", "none") else _load(name)
    if model is None or (hasattr(model, "encode") and hasattr(model, "identity")):
        return model
    raise TypeError(f"model must be a name, a folder or an Encoder, not {type(model).__name__}")


@lru_cache(_MODELS_KEPT)
def _load(name: str) -> Encoder:
    problem = f"cannot load the model {name!r}"
    try:
        from pnr_engine.meaning.model_files import model_files
        from pnr_engine.meaning.onnx_encoder import OnnxEncoder
    except ImportError as error:
        raise ModelError(f"{problem}: models need `pip install 'pnr[meaning]'`") from error
    try:
        files = model_files(name)
    except (ModelError, OSError, ValueError, RuntimeError) as error:
        raise ModelError(f"{problem}: {error}") from error
    try:
        return OnnxEncoder(files)
    except Exception as error:  # onnxruntime's errors have no base class of their own
        # The cause may quote the files, and this message is shown on the dashboard.
        raise ModelError(
            f"{problem}: its files are damaged, or are not a sentence encoder's"
            f" ({type(error).__name__})"
        ) from error
