"""Keywords and key paragraphs by context dependency (Fukumoto, Suzuki and Fukumoto, 1997)."""

from pnr_engine.paragraphs.batch import batch_keywords
from pnr_engine.paragraphs.counts import TermCounts
from pnr_engine.paragraphs.extract import (
    Article,
    KeyParagraphs,
    Paragraph,
    corpus_key_paragraphs,
    key_paragraphs,
)
from pnr_engine.paragraphs.methods import PARAGRAPH_METHODS, WordNetError

__all__ = [
    "PARAGRAPH_METHODS",
    "Article",
    "KeyParagraphs",
    "Paragraph",
    "TermCounts",
    "WordNetError",
    "batch_keywords",
    "corpus_key_paragraphs",
    "key_paragraphs",
]
