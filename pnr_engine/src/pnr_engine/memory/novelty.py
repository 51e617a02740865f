"""Whether a sentence is news to the reader."""

from collections.abc import Sequence
from functools import partial
from math import fsum
from typing import Literal, NamedTuple

from pnr_engine.facts import Relation, gist, lexicon, may_relate, read_statement, relate
from pnr_engine.facts.changes import find_changes
from pnr_engine.facts.difference import difference_of
from pnr_engine.facts.relation import relate_by
from pnr_engine.facts.thesaurus import EVENTS
from pnr_engine.meaning import Meaning
from pnr_engine.memory.ledger import Ledger, Report
from pnr_engine.memory.series import Finding, current_figures
from pnr_engine.memory.shelf import DictShelf
from pnr_engine.memory.told import Memory
from pnr_engine.results import Told

ENCODED_TOLD = 35  # in one close, at most
_ASIDE_TERMS = 3  # more than these besides a stale figure may be news
_USUAL_COUNT = 3  # a term that was told more often counts for that much less
_TELLING_SHARE = 0.7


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
    if not texts:
        return []
    language = memory.language
    reports = [Report(text, time) for text, time in zip(texts, times, strict=True)]
    recalled, findings = memory.recall(texts), memory.ledger.look_up(reports)
    novelties = []
    for report, own, told, found in zip(
        reports, read or [()] * len(texts), recalled, findings, strict=True
    ):
        terms = gist(report.text, language)
        known = [one for one in own if may_relate(terms, gist(one.text, language))]
        novelties.append(_assess(report, [*known, *told], found, memory, meaning))
    return novelties


def _assess(
    report: Report,
    told: list[Told],
    findings: list[Finding],
    memory: Memory,
    meaning: Meaning | None,
) -> Novelty:
    """`told` comes newest first."""
    text, language = report.text, memory.language
    if changed := _changed(findings):
        return Novelty("revises", changed)
    latest = [finding.head.mentions[-1].told for finding in findings]
    revised = []
    for one in dict.fromkeys([*told, *latest]):
        cosine = None if meaning is None else partial(_cosine, meaning, text, one.text)
        relation = relate_by(cosine, text, one.text, language)
        if relation is Relation.REPEATS and not _shares_only_the_subject(text, one.text, memory):
            return Novelty("told", one)
        if relation is Relation.REVISES:
            revised.append(one)
    if revised and not findings:
        if not _changes_a_figure(text, revised[0].text, language):
            kind: Literal["superseded", "revises"]
            kind = "superseded" if report.time < revised[0].time else "revises"
            return Novelty(kind, revised[0])
        # The ledger lacks what was read but not published, and series that have long been quiet.
        findings = _ledger_of(told, language).look_up([report])[0]
        if changed := _changed(findings):
            return Novelty("revises", changed)
    if stale := _stale(text, findings, language):
        return Novelty("superseded", stale)
    return _told_in_parts(text, told, language)


def _shares_only_the_subject(text: str, told: str, memory: Memory) -> bool:
    """Any two sentences of a long story share its names, which a judge of one pair cannot know."""
    pair = difference_of(
        read_statement(text, memory.language), read_statement(told, memory.language)
    )
    if not pair.added:
        return False
    shared = pair.shared | pair.reworded
    counts = memory.times_told(sorted(shared | pair.added))
    known, new = (
        fsum(_USUAL_COUNT / max(counts[term], _USUAL_COUNT) for term in terms)
        for terms in (shared, pair.added)
    )
    return known < _TELLING_SHARE * min(new, len(shared))


def _cosine(meaning: Meaning, text: str, told: str) -> float | None:
    if told not in meaning:
        if meaning.told_encoded >= ENCODED_TOLD:
            return None
        meaning.told_encoded += 1
    return meaning.cosine(text, told)


def _changed(findings: list[Finding]) -> Told | None:
    """The sentence with the latest value told of a figure that has changed. Casualties first."""
    changed = [finding for finding in findings if finding.standing == "changed"]
    first = min(changed, key=lambda finding: not finding.figure.fate, default=None)
    return first.head.mentions[-1].told if first else None


def _stale(text: str, findings: list[Finding], language: str) -> Told | None:
    """The sentence that has overtaken this one's figure, if it has no news besides."""
    if not any(finding.standing == "stale" for finding in findings):
        return None
    statement = read_statement(text, language)
    if len(findings) < len(list(current_figures(statement))):
        return None
    for finding in findings:
        # In "the flood, which has killed 20, ..." the figure is not the point.
        if finding.standing == "stale" and "which" not in statement.words[: finding.figure.at]:
            mentions = finding.head.mentions
            pairs = [
                difference_of(statement, read_statement(one.text, language)) for one in mentions
            ]
            unknown = set.intersection(*(pair.added - pair.near for pair in pairs))
            main = statement.verbs[0].term if statement.verbs else ""
            is_news = unknown & ({main} | EVENTS | lexicon.INCIDENTS) - lexicon.COUNTING
            if not is_news - lexicon.FATES.keys() and len(unknown) <= _ASIDE_TERMS:
                return mentions[-1].told
    return None


def _changes_a_figure(text: str, told: str, language: str) -> bool:
    pair = difference_of(read_statement(text, language), read_statement(told, language))
    return any(change.figure.counted not in lexicon.EXTENTS for change in find_changes(pair))


def _ledger_of(told: list[Told], language: str) -> Ledger:
    ledger = Ledger(DictShelf(), language)
    for one in reversed(told):
        ledger.enter(one.batch, [Report(one.text, one.time)])
    return ledger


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
