"""Keywords for a batch of documents, from their hashed terms."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from pnr_engine.paragraphs.counts import TermCounts, openings
from pnr_engine.paragraphs.nouns import FILLER_WEIGHT, filler_terms
from pnr_engine.paragraphs.spelling import Speller, Written, is_noun_phrase
from pnr_engine.text import Analysis, is_content
from pnr_engine.text.terms import Terms

BATCH_KEYWORDS = 8
_CANDIDATES = 40
_EXAMPLES = 8  # occurrences of a term that decide its phrase
_HALF_WEIGHT_WORDS = 100  # a word this far into its document counts half
NOVELTY = 0.3
# What precedes an author's or an agency's name.
_CREDIT = re.compile(
    r"(?:^|[(|] ?)(?:(?:\w+ing )?[Bb]y|BY):? (?:[A-Z][\w.'’-]* (?:and )?){0,5}$|\($"
)


def batch_keywords(
    analyses: Sequence[Analysis], earlier: TermCounts, language: str = "en"
) -> list[str]:
    """What these documents are about, best first. `earlier` counts the topic before them."""
    speller = Speller(*openings(analyses), language)
    keywords: dict[str, None] = {}
    told: set[int] = set()
    for term, positions in _candidates(speller.terms, speller.starts, earlier, language):
        if term in told:
            continue
        phrase = speller.phrase(positions)
        if phrase and phrase.terms & told:
            phrase = speller.phrase(positions, grow=False)
        if not phrase:
            continue
        if _is_credit(phrase.example):
            told |= phrase.terms
        elif is_noun_phrase(phrase.example, language):
            told |= phrase.terms
            keywords[phrase.text] = None
            if len(keywords) == BATCH_KEYWORDS:
                break
    return list(keywords)


def _is_credit(written: Written) -> bool:
    return written.text[0].isupper() and bool(_CREDIT.search(written.before[-80:]))


def _candidates(
    words: Terms, starts: list[int], earlier: TermCounts, language: str
) -> Iterator[tuple[int, list[int]]]:
    """The weightiest terms, each with a few of its positions."""
    content = np.flatnonzero(is_content(words))
    if not len(content):
        return
    # One sort groups the terms and keeps each one's positions in order.
    keys = np.sort(words[content].astype(np.int64) << 31 | content)
    positions, sorted_terms = keys & 0x7FFFFFFF, keys >> 31
    edges = np.flatnonzero(np.concatenate([[True], sorted_terms[1:] != sorted_terms[:-1], [True]]))
    firsts, counts = edges[:-1], edges[1:] - edges[:-1]
    depths = positions - np.repeat(starts[:-1], np.diff(starts))[positions]
    weights = np.add.reduceat(_HALF_WEIGHT_WORDS / (_HALF_WEIGHT_WORDS + depths), firsts)

    best = np.flatnonzero(weights >= np.sort(weights)[-3 * _CANDIDATES :][0])
    terms = sorted_terms[firsts[best]].astype(np.uint32)
    # The count over what the whole topic leads one to expect: x / m of the χ² test.
    share = len(content) / (len(content) + earlier.total)
    expected = (counts[best] + earlier.of(terms)) * share
    scores = weights[best] * ((counts[best] + 1) / (expected + 1)) ** NOVELTY
    fillers = filler_terms(language)
    scores[[term in fillers for term in terms.tolist()]] *= FILLER_WEIGHT
    order = np.lexsort((positions[firsts[best]], -scores))[:_CANDIDATES]
    for term, group in zip(terms[order].tolist(), best[order].tolist(), strict=True):
        first, end = edges[group : group + 2].tolist()
        yield term, positions[first : end : 1 + (end - first - 1) // _EXAMPLES].tolist()
