"""Paragraphs, sentences and their length in words."""

import re

from pnr_engine.text.lines import unwrap
from pnr_engine.text.sentence_ends import split_line

# Han and kana, which are written without spaces.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD_CHARACTER = re.compile(r"\w")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_OTHER_ASCII_SPACES = "\n\t\r\v\f\x1c\x1d\x1e\x1f"
_SURROGATE = re.compile("[\ud800-\udfff]")


def normalise_space(text: str) -> str:
    # The usual case, at a fraction of the cost.
    is_plain = text.isascii() and not any(map(text.__contains__, _OTHER_ASCII_SPACES))
    if (is_plain or text.isprintable()) and "  " not in text:
        return text.strip()
    return _SURROGATE.sub("\ufffd", " ".join(text.split()))


def split_paragraphs(text: str) -> list[str]:
    """The stretches between blank lines, each on one line."""
    blocks = _BLANK_LINE.split(text) if _has_breaks(text) else [text]
    return list(filter(None, map(normalise_space, blocks)))


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Unbroken stretches of `text` with white space normalised. None spans two paragraphs.

    Only the bullets and footnote marks between them are left out.
    """
    sentences: list[str] = []
    for block in _BLANK_LINE.split(text) if _has_breaks(text) else [text]:
        for part in unwrap(block, language) if _has_breaks(block) else [block]:
            sentences += split_line(normalise_space(part), language)
    return sentences


def _has_breaks(text: str) -> bool:
    return "\n" in text or "\r" in text or "\u2029" in text


def count_words(sentence: str) -> int:
    """Words by white space; two Han or kana characters count as one."""
    chunks = sentence.split()
    if sentence.isascii() or not _UNSPACED_RUN.search(sentence):
        return len(chunks)
    return sum(map(_words_in_chunk, chunks))


def _words_in_chunk(chunk: str) -> int:
    others = _UNSPACED_RUN.split(chunk)
    characters = len(chunk) - sum(map(len, others))
    if not characters:
        return 1
    return (characters + 1) // 2 + sum(1 for other in others if _WORD_CHARACTER.search(other))
