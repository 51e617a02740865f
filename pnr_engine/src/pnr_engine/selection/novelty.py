"""Whether a sentence is news to the reader."""

from collections.abc import Sequence

from pnr_engine.corpus import Corpus
from pnr_engine.facts import Relation, goes_back, keeps_figure, relate
from pnr_engine.results import Told
from pnr_engine.selection import choice
from pnr_engine.selection.choice import Verdict
from pnr_engine.selection.trimming import trim

_ALIKE_COSINE = 0.25
_COMPARED_SENTENCES = 6


def judge(text: str, time: float, told: Sequence[Told], language: str) -> Verdict | Told | None:
    """Why a sentence is no news; or the one it revises; or None. `told` comes newest first."""
    relations = [relate(text, sentence.text, language) for sentence in told]
    if Relation.REPEATS in relations:
        return choice.told(told[relations.index(Relation.REPEATS)].batch)
    if Relation.REVISES not in relations:
        return _told_in_parts(text, told, language)
    index = relations.index(Relation.REVISES)
    if time < told[index].time:
        return choice.SUPERSEDED
    for older in told[index + 1 :]:
        if goes_back(text, told[index].text, older.text, language):
            return choice.told(older.batch)
    # The figure may have been revised since, in words less like this sentence's.
    for newer in told[:index]:
        if relate(newer.text, told[index].text, language) is Relation.REVISES:
            stale = keeps_figure(text, newer.text, told[index].text, language)
            return choice.told(newer.batch) if stale else None
    return told[index]


def _told_in_parts(text: str, told: Sequence[Told], language: str) -> Verdict | None:
    """One sentence may join two that were told."""
    shorter = [one for one in told if len(one.text) < len(text)]
    if len(shorter) < 2:
        return None
    parts = [one for one in shorter if relate(one.text, text, language) is Relation.REPEATS]
    joined = " ".join(one.text for one in parts)
    if len(parts) > 1 and relate(text, joined, language) is Relation.REPEATS:
        return choice.told(parts[0].batch)
    return None


def alike_in_old(corpus: Corpus, row: int) -> list[tuple[int, str]]:
    """The sentences of A that are most like a row, each with its article, newest first."""
    cosines = corpus.vectors.similarities(row)[: corpus.old_count]
    rows = (cosines > _ALIKE_COSINE).nonzero()[0]
    nearest = sorted(
        rows[cosines[rows].argsort(kind="stable")[-_COMPARED_SENTENCES:]], reverse=True
    )
    return [(int(corpus.article[row]), trim(corpus.text.sentences[row])) for row in nearest]
