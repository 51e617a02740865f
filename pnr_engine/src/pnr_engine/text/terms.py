"""Words to terms: tokenising, stemming and hashing.

A term is a 32-bit hash of a word's stem, the same in every process, so nothing shares a
vocabulary. Its lowest bit is 1 for a content word and 0 for a stop word.
"""

import re
import struct
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import Stemmer
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from pnr_engine.arrays import Indices
from pnr_engine.text.sentences import UNSPACED
from pnr_engine.text.stopwords import stop_words
from pnr_engine.text.word_table import WordTable

Terms = NDArray[np.uint32]

_TOKEN = re.compile(f"([{UNSPACED}]+)|[^ {UNSPACED}]+")
# Normalising sorts each run of combining marks, in quadratic time. No writing has 30 in a row.
_RUN_OF_SIGNS = re.compile(r"([\W\uff9e\uff9f]{30})[\W\uff9e\uff9f]+")
_UNSTEMMED = ("ja", "zh")
_LONGEST_WORD = 64
_CACHED_WORDS = 200_000
_LONG_TEXT_BYTES = 2000
_SENTENCE_END = b"\xff"  # never part of UTF-8
# Lowers ASCII letters and blanks ASCII punctuation. Other bytes are left for `tokenise`.
_FOLD = bytes(
    _SENTENCE_END[0] if byte == ord("\n") else byte if byte > 127 or chr(byte).isalnum() else 32
    for byte in range(256)
).lower()

_stemmer_lock = threading.Lock()  # a stemmer has state


def tokenise(text: str) -> list[str]:
    """Lower-case words. Han and kana give overlapping pairs of characters."""
    if text.isascii() and text.isalnum():
        return [text.lower()]
    if len(text) > _LONGEST_WORD:
        text = _RUN_OF_SIGNS.sub(r"\1 ", text)
    folded = unicodedata.normalize("NFKC", text).lower().replace("\xad", "")
    separators = {ord(c): " " for c in set(folded) if unicodedata.category(c)[0] not in "LMN"}
    words: list[str] = []
    for token in _TOKEN.finditer(folded.translate(separators)):
        if run := token[1]:
            words += (run[i : i + 2] for i in range(max(1, len(run) - 1)))
        elif any(map(str.isalnum, token[0])):  # an emoji's variation selector is a mark
            words.append(token[0])
    return words


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def stem(word: str, language: str = "en") -> str:
    """The Snowball stem of a lower-case word."""
    if language in _UNSTEMMED or len(word) > _LONGEST_WORD:
        return word
    with _stemmer_lock:
        return str(_stemmer(language).stemWord(word))


def term_hash(word: str, language: str = "en") -> int:
    """The term of a lower-case word. Never 0."""
    if word in stop_words(language):
        return xxh32_intdigest(word.encode()) & ~1 or 2
    return stem_hash(stem(word, language))


def stem_hash(root: str) -> int:
    return xxh32_intdigest(root.encode()) | 1


def is_content(terms: Terms) -> NDArray[np.bool_]:
    return (terms & 1).astype(np.bool_)


class _PackedTerms(dict[bytes, bytes]):
    """The terms in each stretch between ASCII separators, worked out on first sight."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, chunk: bytes) -> bytes:
        if chunk.isascii():
            packed = term_hash(chunk.decode(), self.language).to_bytes(4, "little")
        elif chunk == _SENTENCE_END:
            packed = bytes(4)
        else:
            terms = [term_hash(word, self.language) for word in tokenise(chunk.decode())]
            packed = struct.pack(f"<{len(terms)}I", *terms)
        if len(self) >= _CACHED_WORDS:
            self.clear()
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = packed
        return packed


_packed_terms = cache(_PackedTerms)


@cache
def _word_table(language: str) -> WordTable:
    return WordTable(_packed_terms(language).__getitem__)


def _pack(text: str, language: str) -> bytes:
    folded = text.encode(errors="replace").translate(_FOLD)
    if len(folded) > _LONG_TEXT_BYTES:
        return _word_table(language).terms(folded).astype("<u4", copy=False).tobytes()
    return b"".join(map(_packed_terms(language).__getitem__, folded.split()))


def hash_sentences(sentences: Sequence[str], language: str = "en") -> tuple[Terms, Indices]:
    """Every word's term in reading order, and the n + 1 offsets at which sentences start.

    The sentences must hold no line breaks.
    """
    marked = np.frombuffer(_pack(" \n ".join(["", *sentences, ""]), language), "<u4")
    is_end = marked == 0
    ends = is_end.nonzero()[0]
    return marked[~is_end], ends - np.arange(len(ends))


def terms_of_sentence(sentence: str, language: str) -> Terms:
    return np.frombuffer(_pack(sentence, language), "<u4")


def count_terms(text: str, language: str) -> int:
    return len(_pack(text, language)) // 4


def content_terms(sentence: str, language: str) -> frozenset[int]:
    packed = _pack(sentence, language)
    return frozenset(struct.unpack(f"<{len(packed) // 4}I", packed)) - _stop_terms(language)


@cache
def _stop_terms(language: str) -> frozenset[int]:
    return frozenset(term_hash(word, language) for word in stop_words(language))
