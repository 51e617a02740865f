"""Which independent outlets carry a sentence."""

from pnr_engine.cleaning.trimming import without_dateline
from pnr_engine.corpus import Corpus
from pnr_engine.facts import Relation, relate
from pnr_engine.results import Told
from pnr_engine.selection.verdicts import Pick

_ALIKE_COSINE = 0.4
_MOST_COMPARISONS = 2000


def _outlets(corpus: Corpus, row: int, text: str, language: str) -> tuple[str, ...]:
    """Those of B that print a row's `text`, or say the same in other words. Its own is first."""
    outlets: dict[str, str] = {}

    def add(other: int) -> None:
        for name in corpus.articles[corpus.article[other]].sources or ("",):
            outlets.setdefault(name.casefold(), name)

    add(row)
    if corpus.new_outlets <= outlets.keys():
        return tuple(outlets.values())
    comparisons = 0
    for other in corpus.neighbours(row, _ALIKE_COSINE):
        if other < corpus.old_count or corpus.sources_of(other) <= outlets.keys():
            continue
        if corpus.fingerprints[other] == corpus.fingerprints[row]:
            add(other)
        elif (comparisons := comparisons + 1) <= _MOST_COMPARISONS:
            wording = without_dateline(corpus.text.sentences[other])
            if relate(text, wording, language) is Relation.REPEATS:
                add(other)
    return tuple(outlets.values())


def credited(
    corpus: Corpus, row: int, text: str, language: str, revises: Told | None = None
) -> Pick:
    outlets = _outlets(corpus, row, text, language)
    return Pick(row, text, len(outlets), revises, tuple(filter(None, outlets[1:])))
