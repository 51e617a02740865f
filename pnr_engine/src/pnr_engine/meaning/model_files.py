"""A model's files: in a folder, in the Hugging Face cache, or downloaded into that."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub

from pnr_engine.meaning.errors import ModelError
from pnr_engine.options import HUB_NAME

DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Pinned, since the judges were fitted on these weights and all workers must have the same.
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")

_NEEDED = f"{TOKENIZER} and one of {', '.join(WEIGHTS)}"


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path
    pooling: Path | None


def model_files(name: str) -> ModelFiles:
    """Uses the network only for a Hugging Face model that is not in the cache."""
    if name == "default":
        return _from_hub(DEFAULT_REPOSITORY, DEFAULT_REVISION)
    folder = Path(name).expanduser()
    if folder.is_dir():
        if files := _gather(lambda file: folder / file if (folder / file).is_file() else None):
            return files
        raise ModelError(f"the folder must hold {_NEEDED}")
    if HUB_NAME.fullmatch(name):
        return _from_hub(name, None)
    if folder.is_absolute():
        raise ModelError("there is no such folder")
    raise ModelError("it is not `default`, `none`, a folder, or a Hugging Face name (OWNER/NAME)")


def _gather(find: Callable[[str], Path | None]) -> ModelFiles | None:
    tokenizer, weights = find(TOKENIZER), next(filter(None, map(find, WEIGHTS)), None)
    return ModelFiles(tokenizer, weights, find(POOLING)) if tokenizer and weights else None


def _from_hub(repository: str, revision: str | None) -> ModelFiles:
    def cached(file: str) -> Path | None:
        path = hub.try_to_load_from_cache(repository, file, revision=revision)
        return Path(path) if isinstance(path, str) else None

    if files := _gather(cached):
        return files
    try:
        offered = hub.list_repo_files(repository, revision=revision)
        weights = [file for file in WEIGHTS if file in offered][:1]
        # The weights come last, so that a download that was cut short never looks complete.
        for file in (TOKENIZER, POOLING, *weights):
            if weights and file in offered:
                hub.hf_hub_download(repository, file, revision=revision)
    except Exception as error:  # the hub lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"it is no folder here, and Hugging Face did not supply {repository} ({cause})"
        ) from error
    if files := _gather(cached):
        return files
    raise ModelError(f"it has no ONNX export on Hugging Face, which is {_NEEDED}")
