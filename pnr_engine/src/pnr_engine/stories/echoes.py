"""Thinning an update of headlines. Outlets word one event in many ways, and few add a fact."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pnr_engine.results import Article, Sentence, Update
from pnr_engine.stories.titles import CUT_OFF
from pnr_engine.text import count_words, hash_sentences, is_content

_MOST_HEADLINES, _LEAST_ADDED_TERMS, _LEAST_WORDS = 3, 2, 5
# Among this many headlines, a word that only one uses is its writer's and not the event's.
_MANY_HEADLINES = 5
_REASON = "a headline that adds too little to the others"


def without_echoes(
    update: Update, articles: Sequence[Article], old: int, told: Sequence[str], language: str
) -> Update:
    """The first `old` articles are collection A, and `told` is what the story has reported."""
    headlines = [one for one in update.sentences if articles[one.article].analysis.title_only]
    if not headlines:
        return update

    def words(text: str) -> set[int]:
        terms = hash_sentences([text], language)[0]
        return set(terms[is_content(terms)].tolist())

    uses = Counter(term for one in articles[old:] for term in set(one.analysis.terms.tolist()))
    least_uses = 2 if len(articles) - old >= _MANY_HEADLINES else 1
    # A word that many use counts twice.
    many_uses = max(2, (len(articles) - old) / 3)
    kept = [one for one in update.sentences if one.revises or one not in headlines]
    known = {term for text in (*told, *(one.text for one in kept)) for term in words(text)}
    whole_first = sorted(headlines, key=_is_a_scrap)
    for headline in (one for one in whole_first if not one.revises):
        added = words(headline.text) - known
        shared = sum((uses[term] >= least_uses) + (uses[term] > many_uses) for term in added)
        is_worth_it = shared >= max(_LEAST_ADDED_TERMS, len(words(headline.text)) / 2.5)
        has_room = len(kept) < _MOST_HEADLINES and not _is_a_scrap(headline)
        if (is_worth_it and has_room) if kept else added:
            kept.append(headline)
            known |= added
    return _keeping(update, kept)


def _is_a_scrap(headline: Sentence) -> bool:
    return bool(CUT_OFF.search(headline.text)) or count_words(headline.text) < _LEAST_WORDS


def _keeping(update: Update, kept: list[Sentence]) -> Update:
    dropped = {one.article for one in update.sentences} - {one.article for one in kept}
    candidates = [
        replace(one, verdict="repeats", reason=_REASON)
        if one.article in dropped and one.verdict == "chosen"
        else one
        for one in update.candidates
    ]
    sentences = [one for one in update.sentences if one in kept]
    return replace(update, sentences=sentences, candidates=candidates)
