"""Text to sentences to terms, with no data to download."""

from pnr_engine.text.analysis import ANALYSER_VERSION, Analysis, analyse
from pnr_engine.text.markup import html_to_text, looks_like_html
from pnr_engine.text.sentences import (
    count_words,
    normalise_space,
    split_paragraphs,
    split_sentences,
)
from pnr_engine.text.stopwords import stop_words
from pnr_engine.text.terms import hash_sentences, is_content, stem, term_hash, tokenise

__all__ = [
    "ANALYSER_VERSION",
    "Analysis",
    "analyse",
    "count_words",
    "hash_sentences",
    "html_to_text",
    "is_content",
    "looks_like_html",
    "normalise_space",
    "split_paragraphs",
    "split_sentences",
    "stem",
    "stop_words",
    "term_hash",
    "tokenise",
]
