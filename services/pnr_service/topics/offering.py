"""What a topic offers to an edition.

Its published summaries were each made for one window. A reader of editions has a span of their
own, and knows only what editions told, so the span's documents are summarised afresh as one.
"""

import dataclasses
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from pnr_engine import Options, Sentence, Told
from pnr_engine.catchup import latest_figures
from pnr_engine.edition import Offer, are_headlines, changed_figure, distinct_headlines
from pnr_engine.memory.ledger import Report
from pnr_engine.memory.novelty import assess
from pnr_engine.memory.outdated import find_overtaking, ledger_of
from pnr_engine.paragraphs import TermCounts, batch_keywords
from pnr_engine.selection import verdicts
from pnr_engine.text import Analysis
from pnr_service.model.briefings.draft import Mark
from pnr_service.model.briefings.edition import ChangedFigure, EditionSentence
from pnr_service.model.briefings.phrases import distinct_subject, subject_of
from pnr_service.model.catching_up import Bookmark, Part, PlacedSentence
from pnr_service.model.documents import outlet
from pnr_service.model.messages import Revised
from pnr_service.model.wording import seconds_of
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.records import StoredDocument, Topic
from pnr_service.topics.catch_up import condense, read_passages
from pnr_service.topics.encoders import topic_encoder
from pnr_service.topics.missed import published_in, retained_documents, stored_documents
from pnr_service.topics.preview import rank_so_far
from pnr_service.topics.rereading import Reread, as_bulletins, reread
from pnr_service.topics.stories.missed import by_story, find_strands, leading

# Past this many, an edition is chosen from the published summaries, as a catch-up is.
_MOST_REREAD_DOCUMENTS = 1000
_FEWEST_EARLIER_DOCUMENTS, _MOST_EARLIER_DOCUMENTS = 20, 200
_SPARE_VERDICTS = ("outweighed", "did_not_fit", "late")
_SPARE_FIT = 0.5
_STORIES_TRIED = 3  # for each place, since some have no news


class Offering(NamedTuple):
    """`sentences` are in reading order, and `spares` best first."""

    sentences: list[EditionSentence]
    spares: list[EditionSentence]
    documents: int
    sources: int
    story: str | None = None
    # A story's headline, if its articles have any, and its subject in a few words.
    title: str = ""
    subject: str = ""
    is_followed: bool = False


class Asked(NamedTuple):
    known: list[PlacedSentence]
    words: int
    # Documents that are much older get only the room that others leave.
    current_from: float


def bookmark_after(contents: TopicContents, topic: Topic, mark: Mark) -> Bookmark:
    """If the topic was deleted and begun again, its numbers mean nothing, but arrivals still do."""
    numbers, last = retained_documents(contents, topic), mark.next_document - 1
    is_replaced = last >= numbers.stop or (
        last in numbers and stored_documents(contents, [last])[0].arrival > mark.arrival
    )
    if is_replaced:
        return bookmark_at(contents, topic, mark.arrival)
    return Bookmark(first_document=mark.next_document)


def bookmark_at(contents: TopicContents, topic: Topic, arrival: float) -> Bookmark:
    def is_later(number: int) -> bool:
        [document] = stored_documents(contents, [number])
        return (document.arrival or document.time) > arrival

    numbers = retained_documents(contents, topic)
    return Bookmark(first_document=numbers.start + bisect_left(numbers, True, key=is_later))


def offer(
    contents: TopicContents, topic: Topic, parts: Sequence[Part], asked: Asked
) -> list[Offering]:
    """One offering, or one for each of the leading stories."""
    if not (places := topic.settings.stories):
        return [_offer_whole(contents, topic, parts, asked)] if parts else []
    if parts and parts[-1].is_open:
        rank_so_far(contents.transaction, topic)  # which sorts it into stories
    published = [one for part in parts for one in published_in(contents, topic, part)[1]]
    known_of, published_of = (by_story(contents, topic, one) for one in (asked.known, published))
    offerings: dict[str | None, Offering] = {}
    strands = leading(find_strands(contents, topic, parts), _STORIES_TRIED * places)
    for strand in strands:
        if len(offerings) >= places and strand.record and not strand.is_followed:
            continue
        own = asked._replace(
            known=known_of[strand.id], words=min(asked.words, topic.settings.words)
        )
        latest = _latest(strand.parts)
        read = _read(contents, topic, latest, own, strand.earlier)
        found = _offering(contents, read, latest, published_of[strand.id], own.words)
        found = _without_rewordings(found, own.known, contents.language) if strand.id else found
        if found.sentences:
            analyses = [article.analysis for article in read.articles]
            taken = [one.subject for one in offerings.values()]
            has_headline = strand.record and any(one.title for one in analyses)
            offerings[strand.id] = found._replace(
                sentences=[replace(one, story=strand.id) for one in found.sentences],
                spares=[replace(one, story=strand.id) for one in found.spares],
                documents=len(strand.numbers),
                story=strand.id,
                title=strand.record.headline.text if strand.record and has_headline else "",
                subject=_subject(analyses, contents.language, taken) if strand.id else "",
                is_followed=strand.is_followed,
            )
    news = [strand for strand in strands if strand.id in offerings]
    return [offerings[strand.id] for strand in leading(news, places)]


def _without_rewordings(
    offering: Offering, known: Sequence[PlacedSentence], language: str
) -> Offering:
    """A story that has only headlines is told in a few. The others become spares."""
    offers = [
        Offer(one.text, language, 0.0, one.revises.text if one.revises else "")
        for one in offering.sentences
    ]
    if not are_headlines([one.text for one in offers]):
        return offering
    kept = [offering.sentences[n] for n in distinct_headlines(offers, [one.text for one in known])]
    others = [one for one in offering.sentences if one not in kept]
    return offering._replace(sentences=kept, spares=others + offering.spares)


def _subject(analyses: Sequence[Analysis], language: str, taken: Collection[str]) -> str:
    openings = (sentence for one in analyses for sentence in one.sentences[:2])
    keywords = batch_keywords(analyses, TermCounts(), language)
    return distinct_subject(subject_of(keywords, openings, language), keywords, taken)


def _latest(parts: Sequence[Part]) -> list[Part]:
    """As many as are read again."""
    first = [number for part in parts for number in part.missed][-_MOST_REREAD_DOCUMENTS:][0]
    cut = (part._replace(missed=[n for n in part.missed if n >= first]) for part in parts)
    return [part for part in cut if part.missed]


def _offer_whole(
    contents: TopicContents, topic: Topic, parts: Sequence[Part], asked: Asked
) -> Offering:
    numbers = [number for part in parts for number in part.missed]
    if len(numbers) > _MOST_REREAD_DOCUMENTS:
        known, passages = read_passages(contents, topic, parts, asked.known)
        offered = [sentence for passage in passages for sentence in passage.sentences]
        options = dataclasses.replace(topic.settings.options, words=asked.words)
        chosen = condense(known, offered, options, topic_encoder(topic.settings))
        sentences = [_marked(one, contents.language) for one in reversed(chosen)]
        # Reading a firehose's every document only to count outlets would cost too much.
        latest = stored_documents(contents, numbers[-_MOST_REREAD_DOCUMENTS:])
        return Offering(sentences, [], len(numbers), _count_outlets(latest))
    count = min(max(len(numbers), _FEWEST_EARLIER_DOCUMENTS), _MOST_EARLIER_DOCUMENTS)
    earlier = range(retained_documents(contents, topic).start, numbers[0])[-count:]
    published = [one for part in parts for one in published_in(contents, topic, part)[1]]
    return _offering(
        contents, _read(contents, topic, parts, asked, earlier), parts, published, asked.words
    )


def _read(
    contents: TopicContents,
    topic: Topic,
    parts: Sequence[Part],
    asked: Asked,
    earlier: Sequence[int],
) -> Reread:
    known, words, current_from = asked
    return reread(contents, topic, parts, known, earlier, words=words, current_from=current_from)


def _offering(
    contents: TopicContents,
    found: Reread,
    parts: Sequence[Part],
    published: list[PlacedSentence],
    words: int,
) -> Offering:
    candidates, language = found.update.candidates, contents.language
    # An editor may move any sentence, so each must stand alone.
    leaning = {one.text for one in candidates if one.reason == verdicts.FOLLOWS.reason}
    chosen = [one for one in found.update.sentences if one.text not in leaning]
    fit = (one for one in candidates if one.verdict in _SPARE_VERDICTS and one.fit)
    spares = [
        Sentence(one.text, one.article, 0.0, 1)
        for one in sorted(fit, key=lambda one: -(one.fit or 0.0) * one.rank)
        if (one.fit or 0.0) >= _SPARE_FIT
    ]
    sentences = _up_to_date(found, [*chosen, *spares], published, len(chosen))
    printed = {one.text: _marked(one, language) for one in sentences[: len(chosen)]}
    for figure in _running_figures(found, published, Options(language=language, words=words)):
        printed.setdefault(figure.text, _marked(figure, language))
    others = {one.text: _marked(one, language) for one in sentences if one.text not in printed}
    documents = stored_documents(contents, [number for part in parts for number in part.missed])
    return Offering(
        list(printed.values()), list(others.values()), len(documents), _count_outlets(documents)
    )


def _up_to_date(
    found: Reread, sentences: list[Sentence], published: list[PlacedSentence], judged: int
) -> list[PlacedSentence]:
    """A sentence whose figure has moved on gives way to the one that says so.

    Only the first `judged` have been compared with what the reader knows.
    """
    reports = [Report(one.text, found.time_of(one)) for one in sentences]
    later = find_overtaking(reports, ledger_of(as_bulletins(published), found.memory.language))
    by_text = {one.text: one for one in published}
    current = []
    for place, (sentence, report, told) in enumerate(zip(sentences, reports, later, strict=True)):
        is_overtaken = told is not None and told.time > report.time and told.text in by_text
        cited = by_text[told.text] if told and is_overtaken else found.cited(sentence)
        if is_overtaken or place >= judged:
            time = told.time if told and is_overtaken else report.time
            [novelty] = assess([cited.text], [time], found.memory)
            revised: Told | None = novelty.told if novelty.kind == "revises" else None
            revises = Revised(revised.batch, revised.text) if revised else None
            cited = replace(cited, score=sentence.score, revises=revises)
        current.append(cited)
    return current


def _running_figures(
    found: Reread, published: list[PlacedSentence], options: Options
) -> Iterator[PlacedSentence]:
    """Over a long span, ranking alone may miss where a figure that kept changing now stands."""
    by_text = {one.text: one for one in published}
    for text in latest_figures(as_bulletins(published), options):
        [novelty] = assess([text], [seconds_of(by_text[text].published)], found.memory)
        if novelty.kind in ("news", "revises"):
            told = novelty.told if novelty.kind == "revises" else None
            revises = Revised(told.batch, told.text) if told else None
            yield replace(by_text[text], revises=revises, score=max(1.0, by_text[text].score))


def _marked(sentence: PlacedSentence, language: str) -> EditionSentence:
    revises = sentence.revises
    values = changed_figure(sentence.text, revises.text, language) if revises else None
    return EditionSentence(**asdict(sentence), change=ChangedFigure(*values) if values else None)


def _count_outlets(documents: Sequence[StoredDocument]) -> int:
    return len({outlet(one.citation.source, one.citation.url) for one in documents} - {""}) or 1
