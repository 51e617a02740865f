"""How many independent outlets carry a sentence."""

from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.corpus import Corpus
from pnr_engine.facts import Relation, relate

_ALIKE_COSINE = 0.4
_MOST_COMPARISONS = 2000


def count_outlets(corpus: Corpus, row: int, text: str, language: str) -> int:
    """The outlets of B that print a row's `text`, or say the same in other words."""
    outlets = corpus.sources_of(row)
    if corpus.new_outlets <= outlets:
        return len(outlets)
    comparisons = 0
    for other in corpus.neighbours(row, _ALIKE_COSINE):
        if other < corpus.old_count or (theirs := corpus.sources_of(other)) <= outlets:
            continue
        if corpus.fingerprints[other] == corpus.fingerprints[row]:
            outlets |= theirs
        elif (comparisons := comparisons + 1) <= _MOST_COMPARISONS:
            wording = without_dateline(corpus.text.sentences[other])
            if relate(text, wording, language) is Relation.REPEATS:
                outlets |= theirs
    return len(outlets)
