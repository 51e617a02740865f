"""Chooses a noun's sense by how much its definition resembles the text around it."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pnr_engine.paragraphs.wordnet import Sense, WordNet
from pnr_engine.text import hash_sentences

Vector = dict[int, float]

# A cosine is worth this much log frequency. One sentence shares few words with any definition.
_SENTENCE_WEIGHT = 5
_ARTICLE_WEIGHT = 20


def unit_vector(terms: Iterable[int]) -> Vector:
    """The square roots of the content terms' counts, scaled to length 1."""
    counts = Counter(term for term in terms if term & 1)
    total = counts.total()
    return {term: math.sqrt(count / total) for term, count in counts.items()}


class SenseChooser:
    """For the nouns of one article, whose terms are given."""

    def __init__(self, wordnet: WordNet, article: Iterable[int]) -> None:
        self._wordnet = wordnet
        self._article = unit_vector(article)
        self._candidates: dict[str, list[tuple[Sense, Vector, float]]] = {}

    def choose(self, lemma: str, sentence: Vector) -> Sense:
        """`lemma` must be one of WordNet's nouns."""
        if lemma not in self._candidates:
            self._candidates[lemma] = self._score_in_article(lemma)
        return max(
            self._candidates[lemma],
            key=lambda entry: entry[2] + _SENTENCE_WEIGHT * _cosine(entry[1], sentence),
        )[0]

    def _score_in_article(self, lemma: str) -> list[tuple[Sense, Vector, float]]:
        senses = self._wordnet.senses(lemma)
        if len(senses) == 1:
            return [(senses[0], {}, 0.0)]
        own_terms = _terms(lemma)
        scored = []
        for rank, sense in enumerate(senses, 1):
            definition = _definition(self._wordnet, sense.offset).copy()
            for term in own_terms:  # the noun itself fits every sense
                definition.pop(term, None)
            frequency = math.log((1 + self._wordnet.uses(lemma, sense)) / rank) / 2
            fit = _ARTICLE_WEIGHT * _cosine(definition, self._article)
            scored.append((sense, definition, frequency + fit))
        return scored


def _cosine(first: Vector, second: Vector) -> float:
    return math.fsum(first[term] * second[term] for term in first.keys() & second.keys())


def _terms(text: str) -> list[int]:
    return list(hash_sentences([text])[0].tolist())


@lru_cache(maxsize=10_000)
def _definition(wordnet: WordNet, offset: int) -> Vector:
    """A definition is a dozen words, so those of the neighbouring senses are added."""
    senses = map(wordnet.sense, (offset, *wordnet.sense(offset).neighbours))
    return unit_vector(_terms(" ".join(f"{' '.join(s.keys)} {s.definition}" for s in senses)))
