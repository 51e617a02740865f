"""Update summaries: text in, ranks and summaries out.

Beyond its own data files, it reads only a model (`meaning.loading`) and WordNet
(`paragraphs.dictionary`), and each only when asked to use it.

Names load on first use, so that importing `pnr_engine.options` does not load numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pnr_engine.catchup import catch_up
    from pnr_engine.comparison import compare
    from pnr_engine.compose import compose_update
    from pnr_engine.meaning import Encoder, ModelError
    from pnr_engine.memory.ledger import Reading, Series
    from pnr_engine.memory.shelf import DictShelf, Shelf
    from pnr_engine.memory.told import Memory
    from pnr_engine.options import LANGUAGES, METHODS, Options
    from pnr_engine.paragraphs import key_paragraphs
    from pnr_engine.ranking.solver import Solution, solve
    from pnr_engine.results import Article, Bulletin, Candidate, Cleaning, Sentence, Told, Update
    from pnr_engine.summarizer import UpdateSummarizer, summarize
    from pnr_engine.text import ANALYSER_VERSION, Analysis, analyse, html_to_text

__all__ = [
    "ANALYSER_VERSION",
    "LANGUAGES",
    "METHODS",
    "Analysis",
    "Article",
    "Bulletin",
    "Candidate",
    "Cleaning",
    "DictShelf",
    "Encoder",
    "Memory",
    "ModelError",
    "Options",
    "Reading",
    "Sentence",
    "Series",
    "Shelf",
    "Solution",
    "Told",
    "Update",
    "UpdateSummarizer",
    "analyse",
    "catch_up",
    "compare",
    "compose_update",
    "html_to_text",
    "key_paragraphs",
    "solve",
    "summarize",
]

_MODULES = {
    "catchup": ("catch_up",),
    "comparison": ("compare",),
    "memory.ledger": ("Reading", "Series"),
    "compose": ("compose_update",),
    "meaning": ("Encoder", "ModelError"),
    "options": ("LANGUAGES", "METHODS", "Options"),
    "paragraphs": ("key_paragraphs",),
    "ranking.solver": ("Solution", "solve"),
    "results": ("Article", "Bulletin", "Candidate", "Cleaning", "Sentence", "Told", "Update"),
    "memory.told": ("Memory",),
    "memory.shelf": ("DictShelf", "Shelf"),
    "summarizer": ("UpdateSummarizer", "summarize"),
    "text": ("ANALYSER_VERSION", "Analysis", "analyse", "html_to_text"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
