"""Paragraphs, sentences and their length in words."""

import re
from itertools import chain

import sentencex

# Han and kana, which are written without spaces.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD_CHARACTER = re.compile(r"\w")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
_INITIAL_OR_TITLE = re.compile(r"(?<!\S)(?:[A-ZÀ-ÞА-Я]|Dra?|Prof|MM|Mme|Mlle|Sra?|St)\. $")
_SURROGATE = re.compile("[\ud800-\udfff]")
# sentencex is quadratic in a paragraph's length when that is not ASCII.
_WINDOW_CHARACTERS = 2000


def normalise_space(text: str) -> str:
    if text.isprintable() and "  " not in text:  # the usual case, at a third of the cost
        return text.strip()
    return _SURROGATE.sub("\ufffd", " ".join(text.split()))


def split_paragraphs(text: str) -> list[str]:
    """The stretches between blank lines, each on one line."""
    has_breaks = "\n" in text or "\r" in text or "\u2029" in text
    blocks = _BLANK_LINE.split(text) if has_breaks else [text]
    return list(filter(None, map(normalise_space, blocks)))


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Unbroken stretches of `text` with white space normalised. None spans two paragraphs."""
    blocks = [_segment(block, language) for block in split_paragraphs(text)]
    pieces = chain.from_iterable(blocks if language == "en" else map(_rejoined, blocks))
    return list(filter(None, map(str.strip, pieces)))


def _rejoined(pieces: list[str]) -> list[str]:
    """In most languages but English, sentencex ends a sentence at initials and abbreviations."""
    sentences: list[list[str]] = []
    before = ""
    for piece in pieces:
        if _INITIAL_OR_TITLE.search(before[-8:]) or (before.endswith(". ") and piece[:1].islower()):
            sentences[-1].append(piece)
        else:
            sentences.append([piece])
        before = piece
    return list(map("".join, sentences))


def _segment(paragraph: str, language: str) -> list[str]:
    pieces: list[str] = []
    start, size = 0, len(paragraph) if paragraph.isascii() else _WINDOW_CHARACTERS
    head = ""  # the part of a very long sentence that lies before the window
    while True:
        window = paragraph[start : start + size]
        found: list[str] = sentencex.segment(language, window) or [window]
        if start + size >= len(paragraph):
            return [*pieces, head + found[0], *found[1:]]
        # The last piece is cut short, so the next window starts with it.
        resume = window.rfind(found[-1])
        if resume > 0:
            pieces += [head + found[0], *found[1:-1]]
            head = ""
        else:
            resume = size // 2
            head += window[:resume]
        start += resume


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
