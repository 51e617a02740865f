"""The fifth stage: what can be said of each candidate's shape and wording."""

import re

import numpy as np

from pnr_engine.cleaning.seams import VERB
from pnr_engine.cleaning.shapes import shapes
from pnr_engine.cleaning.signs import signs
from pnr_engine.cleaning.trimming import NO_SEAM
from pnr_engine.results import Floats
from pnr_engine.selection.context import Context
from pnr_engine.selection.names import lone_names
from pnr_engine.selection.table import Features, Table
from pnr_engine.selection.wording import Wording, is_spliced, read_wording, wording_features

_SEARCHED_LEADS, _INTRODUCING_SENTENCES = 200, 40
_WELL_KNOWN_LEADS = 2
_GIVEN_NAME = re.compile(r"[A-Z][a-z]*\.? $")
_SUBJECT_CHARACTERS, _MAIN_VERB_CHARACTERS = 12, 70
_OF_SENTENCES = ("no_full_stop", "no_verb", "title_case", "capitals", "length")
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
    features = {**table.features, **shapes(table.text), **_seams(table["seam"])}
    if context.options.language == "en":
        wordings = list(map(read_wording, table.text.sentences))
        features |= signs(table.text) | _strangers(table, context, wordings)
        features |= wording_features(table.text, wordings)
        features |= _scenes(table, context, features)
        features["cut_off"] = features["cut_off"] | list(map(is_spliced, table.text.sentences))
    # A headline is short and unfinished by design.
    if table["headline"].any():
        features |= {n: features[n] * ~table["headline"] for n in _OF_SENTENCES if n in features}
    # What tells in a whole article, where there is much to choose from, may not in a brief.
    full = 1 - features["brief"]
    features |= {f"{n}_in_full": features[n] * full for n in _BY_LENGTH if n in features}
    return table.having(features=features)


def in_any_language(features: Features) -> Features:
    """The features that carry over from the English that they were fitted on."""
    return {name: features[name] for name in _NEUTRAL}


def _seams(seam: Floats) -> Features:
    return {
        "seam": 1 - np.minimum(seam, 0.0) / NO_SEAM,
        "likely_seam": seam > -1.5,
        "possible_seam": seam > -3.0,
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


def _strangers(table: Table, context: Context, wordings: list[Wording]) -> Features:
    """People and things that only the sentence's own article has introduced."""
    corpus, query = context.corpus, context.options.query or ""
    leads = corpus.leads[-_SEARCHED_LEADS:].tolist()
    openings = " ".join(corpus.text.sentences[row][:400] for row in leads)
    known = f"{openings} {query} {query}"
    lowered = known.lower()
    starts = corpus.starts[corpus.article[table["row"]]].tolist()
    found: list[float] = []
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
        found += (
            bool(places),
            bool(places) and places[0] <= wording.subject_at + _SUBJECT_CHARACTERS,
            bool(lone) and lone[0][0] <= wording.subject_at + _SUBJECT_CHARACTERS,
            local,
            min(len(things), 2),
        )
    columns = ("surname", "surname_opens", "stranger_opens", "local_subject", "local_things")
    return dict(zip(columns, np.array(found, float).reshape(len(table), -1).T, strict=True))


def _is_surname(name: str, earlier: str) -> bool:
    """Its article first gave it after another name."""
    first = earlier.find(name)
    return first > 0 and _GIVEN_NAME.search(earlier, max(0, first - 20), first) is not None
