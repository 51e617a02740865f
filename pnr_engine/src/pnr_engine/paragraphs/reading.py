"""An article as paragraphs, sentences and words."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from sys import intern
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pnr_engine.arrays import Indices
from pnr_engine.paragraphs.nouns import is_never_a_keyword, noun_share
from pnr_engine.paragraphs.spelling import word_spans
from pnr_engine.text import (
    Analysis,
    hash_sentences,
    is_content,
    normalise_space,
    split_paragraphs,
    split_sentences,
)

RUN_SENTENCES = 3


@dataclass(frozen=True, eq=False)
class Reading:
    """The lists and arrays from `words` on have one entry for each of `analysis.terms`."""

    language: str
    title: Analysis
    paragraphs: list[str]
    was_cut: bool
    analysis: Analysis
    paragraph_of_sentence: Indices
    words: list[str]
    gaps: list[str]
    """What stands between a word and the one before it in its sentence."""
    is_name: NDArray[np.bool_]
    noun_shares: NDArray[np.float64]

    @property
    def paragraph_of_word(self) -> Indices:
        return np.repeat(self.paragraph_of_sentence, self.analysis.lengths)


class Ranking(NamedTuple):
    """What a method makes of a reading: keywords and every paragraph's index, best first."""

    keywords: list[str]
    order: list[int]
    notes: list[str]


def read(text: str, title: str, language: str) -> Reading:
    """The title stands in for a missing text."""
    paragraphs = split_paragraphs(text) or split_paragraphs(normalise_space(title))
    groups = [split_sentences(paragraph, language) for paragraph in paragraphs]
    was_cut = len(groups) == 1 and len(groups[0]) >= 2 * RUN_SENTENCES
    if was_cut:
        paragraphs, groups = _runs(paragraphs[0], groups[0])
    sentences = [sentence for group in groups for sentence in group]
    analysis = Analysis(sentences, *hash_sentences(sentences, language))

    words: list[str] = []
    gaps: list[str] = []
    for sentence, count in zip(sentences, analysis.lengths.tolist(), strict=True):
        spans = word_spans(sentence, count)
        words += [intern(sentence[start:end]) for start, end in spans]
        gaps += (sentence[end:start] for (_, end), (start, _) in pairwise([(0, 0), *spans]))
    is_name = _names(analysis, words, language)
    return Reading(
        language=language,
        title=Analysis.of_sentences([title], language),
        paragraphs=paragraphs,
        was_cut=was_cut,
        analysis=analysis,
        paragraph_of_sentence=np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        words=words,
        gaps=gaps,
        is_name=is_name,
        noun_shares=np.array([noun_share(word, language) for word in words])
        * is_content(analysis.terms),
    )


def _runs(paragraph: str, sentences: list[str]) -> tuple[list[str], list[list[str]]]:
    """Short runs of sentences, each an unbroken stretch of the paragraph."""
    groups = [sentences[at : at + RUN_SENTENCES] for at in range(0, len(sentences), RUN_SENTENCES)]
    ends = list(accumulate(sentences, lambda end, s: paragraph.find(s, end) + len(s), initial=0))
    cuts = [*ends[:-1:RUN_SENTENCES], len(paragraph)]
    return [paragraph[start:end].strip() for start, end in pairwise(cuts)], groups


def _names(analysis: Analysis, words: list[str], language: str) -> NDArray[np.bool_]:
    """Capitalised words whose term mostly has a capital inside sentences too."""
    capitalised = {word for word in set(words) if word[0].isupper() and len(word) > 1}
    capitalised -= {word for word in capitalised if is_never_a_keyword(word, language)}
    capital = np.array([word in capitalised for word in words], dtype=bool)
    inside = np.arange(len(words)) > analysis.offsets[analysis.rows]
    _, term = np.unique(analysis.terms, return_inverse=True)
    votes = np.bincount(term, weights=np.where(capital, 1, -1) * inside)
    capital &= is_content(analysis.terms) & (votes[term] > 0)
    return capital
