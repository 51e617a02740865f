"""Whether a sentence is news to the reader."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pnr_engine.facts import Relation, goes_back, keeps_figure, relate
from pnr_engine.meaning import Meaning
from pnr_engine.memory.told import Memory
from pnr_engine.results import Told


class Novelty(NamedTuple):
    """`told` is the sentence that says it already, that supersedes it, or that it revises."""

    kind: Literal["news", "told", "superseded", "revises"]
    told: Told | None = None


NEWS = Novelty("news")


def assess(
    texts: Sequence[str],
    times: Sequence[float],
    memory: Memory,
    *,
    read: Sequence[Sequence[Told]] | None = None,
    meaning: Meaning | None = None,
) -> list[Novelty]:
    """How each text stands to what the reader knows. The likeliest to be printed come first.

    `read[i]` holds further sentences like `texts[i]` that the reader knows, newest first.
    """
    known = zip(texts, times, read or [()] * len(texts), memory.recall(texts), strict=True)
    return [_judge(text, time, [*own, *told], memory.language) for text, time, own, told in known]


def _judge(text: str, time: float, told: Sequence[Told], language: str) -> Novelty:
    """`told` comes newest first."""
    relations = [relate(text, sentence.text, language) for sentence in told]
    if Relation.REPEATS in relations:
        return Novelty("told", told[relations.index(Relation.REPEATS)])
    if Relation.REVISES not in relations:
        return _told_in_parts(text, told, language)
    index = relations.index(Relation.REVISES)
    if time < told[index].time:
        return Novelty("superseded", told[index])
    for older in told[index + 1 :]:
        if goes_back(text, told[index].text, older.text, language):
            return Novelty("told", older)
    # The figure may have been revised since, in words less like this sentence's.
    for newer in told[:index]:
        if relate(newer.text, told[index].text, language) is Relation.REVISES:
            stale = keeps_figure(text, newer.text, told[index].text, language)
            return Novelty("told", newer) if stale else NEWS
    return Novelty("revises", told[index])


def _told_in_parts(text: str, told: Sequence[Told], language: str) -> Novelty:
    """One sentence may join two that were told."""
    shorter = [one for one in told if len(one.text) < len(text)]
    if len(shorter) < 2:
        return NEWS
    parts = [one for one in shorter if relate(one.text, text, language) is Relation.REPEATS]
    joined = " ".join(one.text for one in parts)
    if len(parts) > 1 and relate(text, joined, language) is Relation.REPEATS:
        return Novelty("told", parts[0])
    return NEWS
