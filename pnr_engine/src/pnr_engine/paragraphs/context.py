"""The default method: counts weighted by location, the title and the topic."""

import heapq
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from pnr_engine.arrays import Indices
from pnr_engine.meaning import Encoder, Meaning
from pnr_engine.paragraphs.by_meaning import (
    ENCODED_PARAGRAPHS,
    ENCODED_WORDS,
    OPENING_PARAGRAPHS,
    nearness,
    order_by_meaning,
)
from pnr_engine.paragraphs.nouns import FILLER_WEIGHT, filler_terms
from pnr_engine.paragraphs.phrases import choose_phrases
from pnr_engine.paragraphs.reading import Ranking, Reading
from pnr_engine.paragraphs.spelling import Speller
from pnr_engine.paragraphs.weights import Weights, word_weights
from pnr_engine.text import is_content
from pnr_engine.text.terms import Terms

Rates = Callable[[Terms], Weights]
"""For each term, its share of the content words in some collection."""

_IN_TITLE = 3
_TOPIC_EXPONENT = 0.25
_CANDIDATES = 200
# A paragraph is judged by its opening, and costs the reader its words and a little more.
_JUDGED_WORDS = 150
_PARAGRAPH_COST_WORDS = 60


def by_context(
    reading: Reading,
    topic: Rates,
    elsewhere: Rates,
    keyword_limit: int,
    encoder: Encoder | None = None,
) -> Ranking:
    """`topic` covers the article's own topic, and `elsewhere` all the others."""
    words = reading.analysis.terms
    positions = np.flatnonzero(is_content(words))
    terms, term_of, counts = np.unique(words[positions], return_inverse=True, return_counts=True)
    weights = np.bincount(term_of, word_weights(reading)[positions]).astype(float)
    weights[np.isin(terms, reading.title.terms)] *= _IN_TITLE
    weights[np.isin(terms, list(filler_terms(reading.language)))] *= FILLER_WEIGHT
    own_rates = counts / len(positions)
    weights *= ((own_rates + topic(terms)) / (own_rates + elsewhere(terms))) ** _TOPIC_EXPONENT

    grouped, starts = positions[term_of.argsort(kind="stable")], counts.cumsum() - counts
    order = np.lexsort((grouped[starts], -weights))[:_CANDIDATES]
    meaning = None if encoder is None else Meaning(encoder)
    if meaning is not None:
        leading = order[:ENCODED_WORDS]
        spelt = [reading.words[position].lower() for position in grouped[starts[leading]]]
        opening = [*filter(None, reading.title.sentences), *reading.paragraphs[:OPENING_PARAGRAPHS]]
        scores = weights[leading] * nearness(spelt, opening, meaning)
        order[:ENCODED_WORDS] = leading[np.argsort(-scores, kind="stable")]
    candidates = (
        _in_commonest_form(reading, grouped[starts[term] : starts[term] + counts[term]])
        for term in order
        if weights[term]
    )
    speller = Speller([reading.analysis], [words])
    keywords = choose_phrases(speller, candidates, keyword_limit, reading.language)
    return Ranking(keywords, _cover(reading, positions, term_of, _saturated(weights), meaning), [])


def _in_commonest_form(reading: Reading, positions: Indices) -> Indices:
    """Of "sample", "samples" and "sampled", the places of the one most used as a noun."""
    forms = [reading.words[position].lower() for position in positions.tolist()]
    uses: defaultdict[str, float] = defaultdict(float)
    for form, share in zip(forms, reading.noun_shares[positions].tolist(), strict=True):
        uses[form] += share
    commonest = max(uses, key=lambda form: uses[form])
    return positions.compress([form == commonest for form in forms])


def _saturated(weights: Weights) -> Weights:
    """No term is worth more than ten times the tenth best: naming the subject is not enough."""
    ceiling = 10 * float(np.sort(weights[weights > 0])[-10:].min(initial=np.inf))
    return weights / (1 + weights / ceiling)


def _cover(
    reading: Reading,
    positions: Indices,
    term_of: Indices,
    weights: Weights,
    meaning: Meaning | None,
) -> list[int]:
    """Each next paragraph adds the most weight that those before it lack, for its length."""
    bounds = reading.paragraph_of_word.searchsorted(np.arange(len(reading.paragraphs) + 1))
    starts, lengths = bounds[:-1], np.diff(bounds).clip(max=_JUDGED_WORDS)
    costs: list[int] = (_PARAGRAPH_COST_WORDS + lengths).tolist()
    openings = positions.searchsorted(np.column_stack([starts, starts + lengths])).tolist()
    terms = [sorted(set(term_of[start:end].tolist())) for start, end in openings]
    unread: list[float] = weights.tolist()

    def gain(index: int) -> float:
        return sum(unread[term] for term in terms[index]) / costs[index]

    # Gains only fall, so a paragraph need be rescored only when it comes to the top.
    queue = sorted((-gain(index), index) for index in range(len(terms)))
    order: list[int] = []
    while queue:
        known, index = heapq.heappop(queue)
        if (current := -gain(index)) > known:
            heapq.heappush(queue, (current, index))
            continue
        order.append(index)
        for term in terms[index]:
            unread[term] = 0.0
    if meaning is None:
        return order
    leading = order[:ENCODED_PARAGRAPHS]
    places = order_by_meaning(
        [reading.paragraphs[index] for index in leading],
        [terms[index] for index in leading],
        lengths[leading].astype(float),
        np.array(costs, float)[leading],
        weights,
        meaning,
    )
    return [leading[place] for place in places] + order[ENCODED_PARAGRAPHS:]
