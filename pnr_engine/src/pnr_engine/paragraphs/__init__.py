"""Keywords and key paragraphs by context dependency (Fukumoto, Suzuki and Fukumoto, 1997).

Names load on first use, so that a command line can list the methods without loading numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pnr_engine.paragraphs.methods import PARAGRAPH_METHODS, WordNetError

if TYPE_CHECKING:
    from pnr_engine.paragraphs.batch import batch_keywords
    from pnr_engine.paragraphs.counts import TermCounts
    from pnr_engine.paragraphs.extract import (
        KeyParagraphs,
        Paragraph,
        TopicArticle,
        corpus_key_paragraphs,
        key_paragraphs,
    )

__all__ = [
    "PARAGRAPH_METHODS",
    "KeyParagraphs",
    "Paragraph",
    "TermCounts",
    "TopicArticle",
    "WordNetError",
    "batch_keywords",
    "corpus_key_paragraphs",
    "key_paragraphs",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"batch_keywords": "batch", "TermCounts": "counts"}.get(name, "extract")
    return getattr(import_module(f"{__name__}.{module}"), name)
