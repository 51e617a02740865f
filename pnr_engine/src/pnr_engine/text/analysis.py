"""A document, read once: its sentences and their terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np

from pnr_engine.arrays import Indices, Mask, running_total, spans
from pnr_engine.options import check_language
from pnr_engine.text.sentences import normalise_space, split_sentences
from pnr_engine.text.terms import Terms, hash_sentences, is_content, terms_of_sentence

# Raise this whenever the same text would give other sentences or terms.
ANALYSER_VERSION = 2


class _Packed(msgspec.Struct, array_like=True):
    sentences: list[str]
    terms: bytes
    offsets: bytes
    title: str
    title_only: bool
    excerpt: bool = False
    has_breaks: bool = False


_DECODER = msgspec.msgpack.Decoder(_Packed)


@dataclass(frozen=True, eq=False)
class Analysis:
    """Sentence i has the terms `terms[offsets[i]:offsets[i + 1]]`, one for each word, in order."""

    sentences: list[str]
    terms: Terms
    offsets: Indices
    title: str = ""
    title_only: bool = False
    excerpt: bool = False  # only some sentences, so the title is not theirs
    has_breaks: bool = False  # between lines, so no headline has run into a sentence

    @classmethod
    def of_sentences(cls, sentences: Sequence[str], language: str = "en") -> Self:
        """For text that is split already."""
        lines = [normalise_space(sentence) for sentence in sentences]
        return cls(lines, *hash_sentences(lines, language))

    @classmethod
    def join(cls, parts: Sequence["Analysis"]) -> Self:
        """The sentences of several documents, one after the other."""
        sentences: list[str] = []
        offsets, words = [np.zeros(1, np.intp)], 0
        for part in parts:
            sentences += part.sentences
            offsets.append(part.offsets[1:] + words)
            words += len(part.terms)
        terms = np.concatenate([np.empty(0, np.uint32), *(part.terms for part in parts)])
        return cls(sentences, terms, np.concatenate(offsets))

    @property
    def lengths(self) -> Indices:
        """The number of terms in each sentence."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def rows(self) -> Indices:
        """The sentence that each term is in."""
        return np.arange(len(self.sentences)).repeat(self.lengths)

    def terms_of(self, sentence: int) -> Terms:
        return self.terms[self.offsets[sentence] : self.offsets[sentence + 1]]

    def term_counts(self) -> tuple[Terms, Indices]:
        """The document's distinct content terms, ascending, and how often each occurs."""
        return np.unique(self.terms[is_content(self.terms)], return_counts=True)

    def select(self, indices: Sequence[int]) -> "Analysis":
        """The document with only these sentences."""
        rows = np.array(indices, np.intp)
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Analysis(
            list(map(self.sentences.__getitem__, indices)),
            self.terms[spans(starts, lengths)],
            running_total(lengths),
            self.title,
            self.title_only,
            excerpt=True,
            has_breaks=self.has_breaks,
        )

    def pack(self) -> bytes:
        terms, offsets = self.terms.astype("<u4").tobytes(), self.offsets.astype("<u4").tobytes()
        marks = self.title, self.title_only, self.excerpt, self.has_breaks
        return msgspec.msgpack.encode(_Packed(self.sentences, terms, offsets, *marks))

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        sentences, terms, offsets, *rest = msgspec.structs.astuple(_DECODER.decode(data))
        starts = np.frombuffer(offsets, "<u4").astype(np.intp)
        return cls(sentences, np.frombuffer(terms, "<u4"), starts, *rest)


def rewritten(text: Analysis, changes: Mapping[int, str], language: str) -> Analysis:
    """With other sentences in some rows. Only those are hashed."""
    if not changes:
        return text
    sentences, lengths = text.sentences.copy(), text.lengths
    parts, done = list[Terms](), 0
    for row in sorted(changes):
        sentences[row] = changes[row]
        own = terms_of_sentence(changes[row], language)
        parts += text.terms[done : text.offsets[row]], own
        lengths[row], done = len(own), text.offsets[row + 1]
    return Analysis(sentences, np.concatenate([*parts, text.terms[done:]]), running_total(lengths))


def blanked(text: Analysis, kept: Mask) -> Analysis:
    """Every sentence keeps its row, but only the `kept` ones their terms."""
    if kept.all():
        return text
    lengths = text.lengths
    return Analysis(text.sentences, text.terms[kept.repeat(lengths)], running_total(lengths * kept))


def analyse(text: str, *, title: str = "", language: str = "en") -> Analysis:
    """Split and hash a plain text. The title stands in for a missing text."""
    check_language(language)
    title = normalise_space(title)
    sentences = split_sentences(text, language)
    title_only = bool(title) and not sentences
    if title_only:
        sentences = [title]
    terms, offsets = hash_sentences(sentences, language)
    return Analysis(sentences, terms, offsets, title, title_only, has_breaks="\n" in text.strip())
