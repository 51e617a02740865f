"""Grouping, linking, importance and titles, with no service."""

import random

import numpy as np
import pytest

from pnr_engine import Article, Options, analyse
from pnr_engine.meaning.loading import load_encoder
from pnr_engine.stories.grouping import group_batch
from pnr_engine.stories.lineup import line_up
from pnr_engine.stories.profiles import Profiles, profile
from tests.mixed_news import BRIDGE, BRIDGE_LATER, CHEESE, COMET, STRIKE, quake

DAY = (0, 86_400)
NONE = profile([], "en")


def articles(texts, language="en", as_titles=False):
    return [
        Article(
            analyse("" if as_titles else text, title=text * as_titles, language=language),
            (f"outlet {number}",),
        )
        for number, text in enumerate(texts)
    ]


def grouped(texts, language="en", *, live=NONE, encoder=None, as_titles=False):
    batch = articles(texts, language, as_titles)
    return group_batch(batch, live, Options(language=language), DAY, encoder=encoder)


def found(texts, *arguments, **options):
    groups = grouped(texts, *arguments, **options).groups
    return {frozenset(texts[index] for index in group.articles) for group in groups}


@pytest.fixture(params=["none", "default"])
def encoder(request):
    return load_encoder(request.param)


@pytest.mark.parametrize("seed", range(3))
def test_teasers_fall_into_their_stories_in_any_order(encoder, seed):
    stories = [BRIDGE, STRIKE, COMET, CHEESE]
    texts = [text for story in stories for text in story]
    random.Random(seed).shuffle(texts)
    assert found(texts, encoder=encoder) == set(map(frozenset, stories))


def test_headlines_alone_are_enough_and_one_common_word_is_not(encoder):
    stories = [
        ["Dunmere swing bridge closed", "Cracks close Dunmere bridge", "Dunmere bridge is shut"],
        ["Kessick nurses begin strike", "Nurses strike over pay at Kessick hospital"],
        ["Tolvern library closed for the winter"],
        ["Schoolgirl wins national bridge and chess titles"],
    ]
    texts = [text for story in stories for text in story]
    assert found(texts, encoder=encoder, as_titles=True) == set(map(frozenset, stories))


@pytest.mark.parametrize("reports", [1, 2, 3])
def test_two_earthquakes_are_two_stories(encoder, reports):
    one, other = quake("Velmora", "Tarsk", 6.4, 12), quake("Quillon", "Ambria", 5.8, 3)
    one, other = one[:reports], other[:reports]
    assert found(one + other, encoder=encoder) == {frozenset(one), frozenset(other)}
    live = grouped(one, encoder=encoder).profiles
    assert len(grouped(other, live=live, encoder=encoder).profiles) == 2


def test_another_language_needs_no_table_of_words():
    bridge = [
        "Die Stadt Dunmere sperrt die Drehbrücke über die Arlen wegen Rissen im Träger.",
        "Risse im Träger: Die Drehbrücke in Dunmere bleibt bis zum Sommer gesperrt.",
    ]
    strike = ["Die Pflegekräfte im Krankenhaus von Kessick streiken für höhere Löhne."]
    assert found(bridge + strike, "de") == {frozenset(bridge), frozenset(strike)}


def test_a_later_batch_links_to_the_stored_story(encoder):
    first = grouped(BRIDGE + STRIKE, encoder=encoder)
    live = Profiles.unpack(first.profiles.pack())
    second = grouped(BRIDGE_LATER + COMET, live=live, encoder=encoder)
    bridge, comet = second.groups
    assert bridge.row == second.rows_of_live[first.groups[0].row]
    assert comet.row not in second.rows_of_live


def test_a_story_from_before_the_model_is_linked_by_its_words():
    live = grouped(BRIDGE).profiles
    assert len(grouped(BRIDGE_LATER, live=live, encoder=load_encoder("default")).profiles) == 1


def test_packing_again_changes_nothing(encoder):
    packed = Profiles.unpack(grouped(BRIDGE + STRIKE, encoder=encoder).profiles.pack()).pack()
    assert Profiles.unpack(packed).pack() == packed


@pytest.mark.parametrize("texts", [[], [""], ["the of and", "?!", "to be"], ["Ab"] * 3])
def test_texts_with_nothing_to_go_by_each_get_a_story(encoder, texts):
    groups = grouped(texts, encoder=encoder).groups
    assert sorted(index for one in groups for index in one.articles) == list(range(len(texts)))
    assert np.isfinite([one.importance for one in groups]).all()


def test_a_wire_report_counts_once_however_many_outlets_dress_it_up():
    wire = [f"{place} - {COMET[0]}" for place in ("TOLVERN", "LONDON", "PARIS", "OSLO", "ROME")]
    strike, comet = grouped(wire + STRIKE).groups
    assert (strike.importance.outlets, len(comet.articles), comet.importance.outlets) == (2, 5, 1)


def test_the_query_outweighs_the_outlets():
    options = Options(query="comet")
    first, *_ = group_batch(articles(BRIDGE + COMET), NONE, options, DAY).groups
    assert first.articles == [3]


def test_a_story_with_no_news_leaves_its_place_to_the_next():
    grouping = grouped(BRIDGE + STRIKE + COMET)
    bridge, strike, _ = (group.row for group in grouping.groups)
    verdicts = line_up(grouping, 1, lambda group: group.row != bridge)
    assert verdicts == {bridge: "no_news", strike: "reported"}


@pytest.mark.parametrize("as_titles", [False, True])
@pytest.mark.parametrize("lands", [("Japan", "Chilean"), ("Turkey", "Chinese")])
def test_a_country_alone_tells_two_earthquakes_apart(encoder, lands, as_titles):
    wordings = (
        "Death toll from {} earthquake rises",
        "Rescuers search rubble as {} earthquake toll rises",
    )
    one, other = ([wording.format(land) for wording in wordings] for land in lands)
    groups = found(one + other, encoder=encoder, as_titles=as_titles)
    assert groups == {frozenset(one), frozenset(other)}


def test_a_country_and_its_people_are_one_word():
    texts = ["Greek ferries halted", "Ferries halted in Greece"]
    assert len(set(map(frozenset, (profile(articles([x]), "en").terms for x in texts)))) == 1


@pytest.mark.parametrize("signed", ["{} - Coast Wire", "{} | coastwire.example", "Coast Wire: {}"])
def test_an_outlets_name_in_its_titles_joins_nothing(signed):
    source = "coastwire.example" if "example" in signed else "Coast Wire"
    titles = ["Dunmere swing bridge is closed", "Kessick nurses begin their strike"]
    batch = [Article(analyse("", title=signed.format(one)), (source,)) for one in titles]
    assert profile(batch, "en").subject(0) == profile(articles(titles, "en", True), "en").subject(0)
    assert len(group_batch(batch, NONE, Options(), DAY).groups) == 2
