"""Keywords for a batch of documents, from their hashed terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from pnr_engine.arrays import Indices, runs
from pnr_engine.cleaning.datelines import after_dateline
from pnr_engine.paragraphs.counts import TermCounts, openings
from pnr_engine.paragraphs.nouns import FILLER_WEIGHT, filler_terms
from pnr_engine.paragraphs.spelling import Speller
from pnr_engine.paragraphs.subjects import choose_subjects
from pnr_engine.text import Analysis, is_content
from pnr_engine.text.terms import Terms, count_terms

BATCH_KEYWORDS = 8
_CANDIDATES = 40
_HEADER_SENTENCES = 2
_HALF_WEIGHT_WORDS = 100  # a word this far into its document counts half
_NOVELTY = 0.25  # more, and the main subject drops out; less, and every batch reads alike


def batch_keywords(
    analyses: Sequence[Analysis], earlier: TermCounts, language: str = "en"
) -> list[str]:
    """What these documents are about, best first. `earlier` counts the topic before them."""
    documents, parts = openings(analyses)
    pairs = zip(documents, parts, strict=True)
    speller = Speller(documents, [_without_datelines(*pair, language) for pair in pairs])
    candidates = _candidates(speller.terms, speller.starts, earlier, language)
    return choose_subjects(speller, candidates, BATCH_KEYWORDS, language)


def _without_datelines(document: Analysis, terms: Terms, language: str) -> Terms:
    """Where, when and by whom it was filed is not its subject. Those terms become 0, no word's."""
    terms = terms.copy()
    for row, sentence in enumerate(document.sentences[:_HEADER_SENTENCES]):
        if end := after_dateline(sentence):
            start = document.offsets.item(row)
            terms[start : start + count_terms(sentence[:end], language)] = 0
    return terms


def _candidates(
    words: Terms, starts: list[int], earlier: TermCounts, language: str
) -> Iterator[Indices]:
    """The positions of each of the weightiest terms."""
    content = is_content(words).nonzero()[0]
    if not len(content):
        return
    # One sort groups the terms and keeps each one's positions in order.
    keys = words[content].astype(np.int64) << 31 | content
    keys.sort()
    positions, sorted_terms = keys & 0x7FFFFFFF, keys >> 31
    firsts, counts = runs(sorted_terms)
    bounds = np.array(starts)
    depths = positions - bounds[:-1].repeat(bounds[1:] - bounds[:-1])[positions]
    weights = np.add.reduceat(_HALF_WEIGHT_WORDS / (_HALF_WEIGHT_WORDS + depths), firsts)

    best = (weights >= np.sort(weights)[-3 * _CANDIDATES :][0]).nonzero()[0]
    terms = sorted_terms[firsts[best]].astype(np.uint32)
    # The count over what the whole topic leads one to expect: x / m of the χ² test.
    share = len(content) / (len(content) + earlier.total)
    expected = (counts[best] + earlier.of(terms)) * share
    scores = weights[best] * ((counts[best] + 1) / (expected + 1)) ** _NOVELTY
    scores[list(map(filler_terms(language).__contains__, terms.tolist()))] *= FILLER_WEIGHT
    order = np.lexsort((positions[firsts[best]], -scores))[:_CANDIDATES]
    for group in best[order].tolist():
        yield positions[firsts[group] : firsts[group] + counts[group]]
