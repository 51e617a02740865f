"""Finds and reads WordNet on this computer: the only I/O that key paragraphs need."""

import os
import zipfile
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

from pnr_engine.paragraphs.methods import WordNetError
from pnr_engine.paragraphs.wordnet import WordNet

_SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/local/WordNet-3.0/dict")


def find_wordnet() -> Path:
    """A folder or nltk's wordnet.zip. When PNR_WORDNET is set, only that is tried."""
    if named := os.environ.get("PNR_WORDNET"):
        places = [Path(named).expanduser()]
    else:
        import nltk.data

        corpora = [Path(folder, "corpora") for folder in nltk.data.path]
        places = [*map(Path, _SYSTEM_FOLDERS)]
        places += [folder / name for folder in corpora for name in ("wordnet", "wordnet.zip")]
    for place in places:
        if os.access(place / "data.noun", os.R_OK) or zipfile.is_zipfile(place):
            return place
    if named:
        raise WordNetError(
            f"PNR_WORDNET is {named}, which holds no WordNet (no data.noun). "
            "Correct it, or unset it and run `pnr wordnet`."
        )
    raise WordNetError(
        "the method `paper` needs WordNet, which is not installed. Run `pnr wordnet`, or set "
        "PNR_WORDNET to the folder of a copy. The other methods do not need it."
    )


@cache
def read_wordnet(place: Path) -> WordNet:
    try:
        folder: Traversable = place if place.is_dir() else zipfile.Path(place, "wordnet/")
        return WordNet(lambda name: (folder / name).read_bytes())
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise WordNetError(
            f"the WordNet in {place} is damaged ({error}). Delete it and run `pnr wordnet`."
        ) from error
