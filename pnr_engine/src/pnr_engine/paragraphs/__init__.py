"""Keywords and key paragraphs by context dependency (Fukumoto, Suzuki and Fukumoto, 1997)."""

from pnr_engine.paragraphs.batch import batch_keywords
from pnr_engine.paragraphs.counts import TermCounts
from pnr_engine.paragraphs.methods import PARAGRAPH_METHODS

__all__ = ["PARAGRAPH_METHODS", "TermCounts", "batch_keywords"]
