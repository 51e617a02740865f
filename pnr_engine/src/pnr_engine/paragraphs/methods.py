"""The methods' names. This module loads nothing heavy, so a command line can import it."""

PARAGRAPH_METHODS = ("context", "paper", "no-wsd", "vector", "tfidf", "lead")


class WordNetError(LookupError):
    """WordNet, which `paper` needs, is missing or damaged. The message says how to get it."""
