"""What a caller may choose. This module loads nothing heavy, so a command line can import it."""

import re
from dataclasses import dataclass

METHODS = ("pnr", "pnr2", "pnr2-alg1", "pr-b", "pr-ab", "pr-ab-a", "lead")

# Every Snowball language, and two that need no stemmer.
LANGUAGES = (
    *("ar", "ca", "cs", "da", "de", "el", "en", "eo", "es", "et", "eu", "fa", "fi", "fr", "ga"),
    *("hi", "hu", "hy", "id", "it", "ja", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr"),
    *("st", "sv", "ta", "tr", "yi", "zh"),
)

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
"""A model on Hugging Face."""


def check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise ValueError(f"unknown language {language!r}: choose from {', '.join(LANGUAGES)}")


@dataclass(frozen=True)
class Options:
    """How a topic is summarised."""

    query: str | None = None
    words: int = 100
    method: str = "pnr"
    language: str = "en"
    strict: bool = False
    """Print only sentences that bear on the query."""

    def __post_init__(self) -> None:
        if not isinstance(self.query, str | None):
            raise ValueError(f"query must be text or None, not {type(self.query).__name__}")
        if isinstance(self.words, bool) or not isinstance(self.words, int) or self.words < 1:
            raise ValueError(f"words must be a whole number above 0, not {self.words!r}")
        if self.method not in METHODS:
            raise ValueError(f"unknown method {self.method!r}: choose from {', '.join(METHODS)}")
        check_language(self.language)
        if not isinstance(self.strict, bool):
            raise ValueError(f"strict must be True or False, not {self.strict!r}")
        if self.strict and not (self.query or "").strip():
            raise ValueError("strict needs a query: it prints only what bears on one")
