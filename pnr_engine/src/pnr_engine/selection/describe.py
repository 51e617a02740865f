"""The second stage: what can be said of each candidate, in its article and in its batch."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pnr_engine.cleaning.seams import VERB
from pnr_engine.cleaning.shapes import shapes
from pnr_engine.cleaning.signs import signs
from pnr_engine.cleaning.trimming import NO_SEAM
from pnr_engine.results import Floats
from pnr_engine.selection.context import Context
from pnr_engine.selection.names import lone_names
from pnr_engine.selection.subject import subject_shares
from pnr_engine.selection.table import Table
from pnr_engine.selection.wording import Wording, is_spliced, read_wording, wording_features
from pnr_engine.text.terms import Indices

Features = dict[str, NDArray[Any]]

_BRIEF_SENTENCES, _FULL_SENTENCES = 5, 12
_ECHO_COSINE, _MOST_ECHOES = 0.35, 20
_SEARCHED_LEADS, _INTRODUCING_SENTENCES = 200, 40
_WELL_KNOWN_LEADS = 2
_GIVEN_NAME = re.compile(r"[A-Z][a-z]*\.? $")
_SUBJECT_CHARACTERS, _MAIN_VERB_CHARACTERS = 12, 70
_BY_LENGTH = (
    *("definite_subject", "no_name", "no_verb", "undated_past", "length", "speech", "colons"),
    *("local_subject", "names_a_day", "no_full_stop", "local_things", "definites"),
)
_NEUTRAL = (
    *("very_short", "long", "cut_off", "no_full_stop", "starts_small", "digits", "quotes"),
    *("open_quote", "open_bracket", "questions", "exclamations", "symbols", "headline", "lead"),
    *("second", "depth", "brief", "alone", "article_length", "furniture", "echoes", "relevance"),
    *("off_subject", "article_relevance", "unqueried", "today", "story", "rank", "batch_size"),
    *("names_subject", "lead_off_subject", "opening_on_subject", "opening_off_subject"),
)


def describe(table: Table, context: Context) -> Table:
    features = shapes(table.text) | _place(table, context) | _company(table, context)
    if context.options.language == "en":
        wordings = list(map(read_wording, table.text.sentences))
        features |= signs(table.text) | _strangers(table, context, wordings)
        features |= wording_features(table.text.sentences, wordings)
        features |= _scenes(table, context, features)
        features["cut_off"] = features["cut_off"] | list(map(is_spliced, table.text.sentences))
    # A headline is short and unfinished by design.
    for name in ("no_full_stop", "no_verb", "title_case", "capitals", "length"):
        if name in features:
            features[name] = features[name] * ~table["headline"]
    # What tells in a whole article, where there is much to choose from, may not in a brief.
    full = 1 - features["brief"]
    features |= {f"{n}_in_full": features[n] * full for n in _BY_LENGTH if n in features}
    return replace(table, features=features)


def in_any_language(features: Features) -> Features:
    """The features that carry over from the English that they were fitted on."""
    return {name: features[name] for name in _NEUTRAL}


def _place(table: Table, context: Context) -> Features:
    """Where it stands in its article, and what kind of article that is."""
    corpus, rows, headline = context.corpus, table["row"], table["headline"]
    position, length = corpus.position[rows], corpus.kept_lengths[corpus.article[rows]]
    full, opinion = _fullness(length), corpus.cleaned.opinion[rows]
    return {
        "headline": headline,
        "lead": (position == 0) & ~headline,
        "second": position == 1,
        "depth": np.log1p(np.minimum(position, 60)) / 2,
        "brief": (1 - full) * ~headline,
        "alone": (length == 1) & ~headline,
        "article_length": np.log(np.clip(length, 10, 200) / 25),
        "opinion": opinion * full,
        "opinion_lead": opinion * (position == 0) * full,
        # The true lead, if what stands above it is a caption or a headline after all.
        "under_furniture": corpus.cleaned.furniture[rows - 1] * (position == 1),
        "furniture": corpus.cleaned.furniture[rows] * ~headline,
        "seam": 1 - np.minimum(table["seam"], 0.0) / NO_SEAM,
        "likely_seam": table["seam"] > -1.5,
        "possible_seam": table["seam"] > -3.0,
    }


def _scenes(table: Table, context: Context, features: Features) -> Features:
    """A caption sets a scene in the present tense, and in text with no lines stands first."""
    corpus, rows = context.corpus, table["row"]
    unbroken = [not corpus.articles[n].analysis.has_breaks for n in corpus.article[rows].tolist()]
    tops = features["lead"] * (1 - features["brief"]) * np.array(unbroken)
    tenseless = [not VERB.search(text, 0, _MAIN_VERB_CHARACTERS) for text in table.text.sentences]
    untold = ~(features["speech"] | features["past_or_future"])
    return {
        "tops_untold": tops * untold,
        "tops_tenseless": tops * tenseless,
        "tops_a_scene": tops * untold * tenseless,
    }


def _fullness(lengths: Indices) -> Floats:
    """0 for a brief, which has no room for colour, and 1 for a whole article."""
    return np.clip((lengths - _BRIEF_SENTENCES) / (_FULL_SENTENCES - _BRIEF_SENTENCES), 0.0, 1.0)


def _company(table: Table, context: Context) -> Features:
    """How it stands to the query and to the other articles. A brief has too few words to tell."""
    corpus, rows, agenda = context.corpus, table["row"], context.agenda
    article = corpus.article[rows]
    full = _fullness(corpus.kept_lengths[article])
    echoes, before = [], []
    context.compare(rows.tolist())
    for row in rows.tolist():
        others, cosines = context.alike(row)
        is_new = others >= corpus.old_count
        close = others[is_new & (cosines > _ECHO_COSINE)][:_MOST_ECHOES]
        echoes.append(len(set(corpus.article[close].tolist())))
        before.append(cosines[~is_new].max(initial=0.0))
    subject = context.relevance if context.relevance.any() else agenda.story
    sums = np.bincount(corpus.article, subject / np.sqrt(1 + corpus.position), len(corpus.lengths))
    of_article = sums / np.sqrt(np.maximum(corpus.kept_lengths, 1))
    named = subject_shares(corpus, context.options)
    opening = np.bincount(corpus.article, named * agenda.weight, len(corpus.articles))[article]
    queried = full * bool(context.options.query)
    return {
        "names_subject": np.sqrt(named[rows]) * queried,
        "lead_off_subject": (corpus.position[rows] == 0) * (named[rows] == 0) * queried,
        "opening_on_subject": np.sqrt(np.minimum(opening, 1.0)) * queried,
        "opening_off_subject": (opening == 0) * queried,
        "echoes": np.log1p(echoes),
        "like_earlier": np.array(before),
        "relevance": np.sqrt(_share(context, subject)[rows]) * full,
        "off_subject": (subject[rows] == 0) * full,
        "article_relevance": np.sqrt(of_article[article] / (of_article.max() or 1.0)) * full,
        "unqueried": full * (not context.relevance.any()),
        "today": _share(context, agenda.today)[rows] * full,
        "story": _share(context, agenda.story)[rows] * full,
        "rank": np.sqrt(_share(context, np.maximum(context.ranks, 0.0))[rows]) * full,
        "batch_size": np.log(min(len(corpus.articles) - corpus.old_articles, 20)) * full / 2,
    }


def _share(context: Context, values: Floats) -> Floats:
    """Each row's value against B's greatest."""
    return values / (float(values[context.corpus.old_count :].max()) or 1.0)


def _strangers(table: Table, context: Context, wordings: list[Wording]) -> Features:
    """People and things that only the sentence's own article has introduced."""
    corpus, query = context.corpus, context.options.query or ""
    leads = " ".join(corpus.text.sentences[row][:400] for row in corpus.leads[-_SEARCHED_LEADS:])
    known = f"{leads} {query} {query}"
    lowered = known.lower()
    starts = corpus.starts[corpus.article[table["row"]]].tolist()
    found = []
    for row, start, wording in zip(table["row"].tolist(), starts, wordings, strict=True):
        earlier = " ".join(corpus.text.sentences[start : min(row, start + _INTRODUCING_SENTENCES)])
        lone = [
            (at, name)
            for at, name in lone_names(wording.names)
            if name in earlier and known.count(name) < _WELL_KNOWN_LEADS
        ]
        places = [at for at, name in lone if _is_surname(name, earlier)]
        things = [
            noun
            for noun in wording.definite_nouns
            if f" {noun}" in earlier and lowered.count(noun) < _WELL_KNOWN_LEADS
        ]
        noun = wording.definite_noun
        local = bool(noun) and f" {noun}" in earlier and lowered.count(noun) < _WELL_KNOWN_LEADS
        found.append(
            (
                bool(places),
                bool(places) and places[0] <= wording.subject_at + _SUBJECT_CHARACTERS,
                bool(lone) and lone[0][0] <= wording.subject_at + _SUBJECT_CHARACTERS,
                local,
                min(len(things), 2),
            )
        )
    columns = ("surname", "surname_opens", "stranger_opens", "local_subject", "local_things")
    return dict(zip(columns, np.array(found, float).T, strict=True))


def _is_surname(name: str, earlier: str) -> bool:
    """Its article first gave it after another name."""
    first = earlier.find(name)
    return first > 0 and _GIVEN_NAME.search(earlier, max(0, first - 20), first) is not None
