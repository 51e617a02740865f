"""Turning the engine's choice into a summary message and its explanation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from pnr_service.model.dates import format_instant
from pnr_service.model.messages import (
    MAX_OTHER_SOURCES,
    MAX_SUMMARY_BYTES,
    ClosedBy,
    Counts,
    Period,
    Revised,
    Summary,
    SummarySentence,
    SummaryStory,
)
from pnr_service.model.windows import Window

if TYPE_CHECKING:
    from pnr_engine import Sentence, Update


class Citation(msgspec.Struct, frozen=True, array_like=True):
    """What a summary says about the document that a sentence came from."""

    id: str
    url: str | None
    source: str | None
    published: str


class Heading(msgspec.Struct, frozen=True, kw_only=True):
    topic: str
    batch: int
    closed_by: ClosedBy | None
    window: Window
    method: str
    query: str | None
    counts: Counts


class ExplainedCandidate(msgspec.Struct, frozen=True, omit_defaults=True):
    """A leading candidate. Its rank is its prior, plus its gain from B, less its loss from A.

    `fit` is the judged chance that it is fit to send.
    """

    text: str
    document: str
    source: str | None
    prior: float
    gain: float
    loss: float
    rank: float
    verdict: str
    reason: str
    fit: float | None = None
    story: str | None = None


class ExplainedStory(msgspec.Struct, frozen=True):
    """A leading story of a batch. Its importance is made of the four fields after it."""

    id: str
    title: str
    verdict: str
    importance: float
    outlets: int
    growth: float
    novelty: float
    relevance: float


def period(window: Window) -> Period:
    return Period(format_instant(window.start), format_instant(window.end))


def compose_summary(
    heading: Heading,
    update: "Update",
    citations: Sequence[Citation],
    keywords: list[str],
    stories: Sequence[SummaryStory | None] | None = None,
) -> Summary:
    """`stories` has the story of each sentence."""
    sentences = [cite(sentence, citations[sentence.article]) for sentence in update.sentences]
    if stories:
        pairs = zip(sentences, stories, strict=True)
        sentences = [replace(one, story=story.id if story else None) for one, story in pairs]
    summary = Summary(
        topic=heading.topic,
        batch=heading.batch,
        status="update" if sentences else "nothing_new",
        closed_by=heading.closed_by,
        window=period(heading.window),
        method=heading.method,
        query=heading.query,
        text=update.text,
        sentences=sentences,
        keywords=keywords,
        counts=heading.counts,
    )
    # A message that the broker refuses would hold up its topic for good.
    while summary.sentences and len(msgspec.json.encode(summary)) > MAX_SUMMARY_BYTES:
        kept = summary.sentences[: len(summary.sentences) * 3 // 4]
        summary = replace(summary, sentences=kept, text=" ".join(s.text for s in kept))
    if stories is not None:
        told = filter(None, stories[: len(summary.sentences)])
        summary = replace(summary, stories=list(dict.fromkeys(told)))
    return summary.sealed()


def explain_candidates(update: "Update", citations: Sequence[Citation]) -> list[ExplainedCandidate]:
    return [
        ExplainedCandidate(
            text=candidate.text,
            document=citations[candidate.article].id,
            source=citations[candidate.article].source,
            prior=_rounded(candidate.prior),
            gain=_rounded(candidate.gain),
            loss=_rounded(candidate.loss),
            rank=_rounded(candidate.rank),
            verdict=candidate.verdict,
            reason=candidate.reason,
            fit=candidate.fit and round(candidate.fit, 2),
        )
        for candidate in update.candidates
    ]


def cite(sentence: "Sentence", citation: Citation) -> SummarySentence:
    revises = sentence.revises
    return SummarySentence(
        text=sentence.text,
        document=citation.id,
        url=citation.url,
        source=citation.source,
        published=citation.published,
        score=float(sentence.score),
        sources=sentence.sources,
        revises=Revised(revises.batch, revises.text) if revises else None,
        other_sources=sentence.other_sources[:MAX_OTHER_SOURCES],
    )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
