"""What comes first, what is left out with room to spare, and why. All stories are invented."""

import numpy as np
import pytest

from pnr_engine import (
    Article,
    DictShelf,
    Memory,
    Options,
    UpdateSummarizer,
    analyse,
    compose_update,
    summarize,
)
from pnr_engine.meaning.loading import load_encoder
from pnr_engine.recipe import Recipe
from pnr_engine.text.lookup import Lookup

DAY = 86_400
DAM = "The dam above Dunmere collapsed on Friday morning."
PLACES = ["Ashby", "Brantwell", "Calder", "Elmet", "Farrow", "Garth", "Holt", "Ingle", "Jarrow"]
WORKS = ["school", "bridge", "library", "clinic", "market", "station", "depot", "museum"]
LOCAL = [
    f"The {place} council approved repairs to its flooded {work} on Monday."
    for place in PLACES
    for work in WORKS
]
FLOOD_QUERY = "Flooding in the Tarn valley: damage, evacuations and relief"


def close(articles, **options):
    current_from = options.pop("current_from", None)
    return compose_update(
        articles, [], Options(**options), Memory(DictShelf()), current_from=current_from
    )


def test_what_most_articles_lead_with_comes_first():
    leads = [
        "Governor Ilse Varga refused to resign on Thursday, despite a week of marches.",
        "Ilse Varga said on Thursday that she would not resign as governor.",
        "A defiant Governor Varga told marchers on Thursday night that she will not resign.",
    ]
    background = (
        "Dock workers in Port Selden have been on strike over unpaid wages since January. "
        "The strike by dock workers has closed Port Selden and cost exporters $40 million."
    )
    other = "The Selden stock exchange will stay shut until Sunday, its board said."
    update = summarize([f"{other} {background}", *(f"{lead} {background}" for lead in leads)])
    assert update.sentences[0].text in leads
    assert "chosen first, as the main event" in {one.reason for one in update.candidates}


def test_a_forecast_of_a_day_that_is_over_does_not_lead():
    forecasts = [
        "Governor Ilse Varga is expected to resign as governor of Selden on Thursday, aides said.",
        "Governor Ilse Varga of Selden will resign tonight after a week of marches, aides said.",
        "Selden's governor, Ilse Varga, is likely to resign on Thursday after a week of marches.",
    ]
    outcomes = [
        "Governor Ilse Varga refused on Thursday to leave office.",
        "Ilse Varga told marchers on Thursday that she is staying.",
    ]
    assert summarize(forecasts).sentences[0].text in forecasts
    assert summarize(forecasts + outcomes).sentences[0].text in outcomes


def test_the_lines_of_a_list_do_not_run_together():
    items = ["The swing bridge is shut until Friday", "Ferries are cancelled until the weekend"]
    closing = "Three schools will stay closed all week."
    update = summarize([DAM + "".join(f"\n- {item}" for item in (*items, closing))])
    assert update.text in [f"{DAM} {closing} {item}" for item in items]


def test_the_budget_is_not_filled_with_colour():
    colour = [
        "It is hard to imagine a sadder sight.",
        "Perhaps nobody should have been surprised.",
        "For many, the river has always been more than just a river.",
        "He stood on the bank and shook his head.",
        "That may be wishful thinking.",
        "Life, of course, goes on.",
    ]
    update = summarize([" ".join([DAM, *colour])])
    assert update.text == DAM
    assert all(one.fit < 0.5 for one in update.candidates if one.fit and one.text != DAM)


@pytest.mark.parametrize(
    "plain",
    [
        "Ida Voss leads Carl Denn in the count.",
        "The bank cut rates.",
        "Senator Voss (R) voted against the bill.",
        "The Getty Museum was evacuated.",
        "Ferries are running again.",
        "Die Brücke in Dunmere bleibt bis Freitag gesperrt.",
    ],
)
def test_one_plain_sentence_is_printed(plain):
    assert summarize([plain], language="de" if plain.startswith("Die") else "en").text == plain


def test_a_sentence_that_leans_is_printed_after_the_one_that_it_leans_on():
    lead = "Mayor Ines Marlow resigned on Tuesday over the harbour contracts."
    follower = "She will stay in office until an election on 4 June."
    assert summarize([f"{lead} {follower}"]).text == f"{lead} {follower}"
    assert summarize([f"{lead} {follower}"], [lead]).text == ""


def test_current_news_comes_before_any_number_of_late_articles():
    late = [Article(analyse(text), (f"o{n}",), (n % 10) * DAY) for n, text in enumerate(LOCAL)]
    late.sort(key=lambda article: article.time)
    update = close([*late, Article(analyse(DAM), time=20.5 * DAY)], current_from=20 * DAY)
    assert update.sentences[0].text == DAM
    assert len(update.sentences) > 1, "late news still gets the room that is left"


def test_no_shorter_sentence_is_said_not_to_fit():
    stories = [DAM, *LOCAL[:: len(WORKS) + 1]]
    update = summarize(stories, words=45)
    longest = max(len(sentence.text.split()) for sentence in update.sentences[1:])
    left_out = [one for one in update.candidates if one.verdict != "chosen"]
    assert "outweighed" in {one.verdict for one in left_out}
    assert all(len(one.text.split()) > longest for one in left_out if one.verdict == "did_not_fit")


@pytest.mark.parametrize("model", [None, "default"])
def test_strict_prints_only_what_bears_on_the_query(model):
    flood = "The River Tarn flooded 400 homes on Monday."
    others = [
        "Dunmere United signed a new goalkeeper on Tuesday for a club record fee.",
        "A court awarded damages to a singer over a leaked album on Monday.",
    ]
    update = summarize([flood, *others], query=FLOOD_QUERY, strict=True, model=model)
    assert update.text == flood
    assert [one.verdict for one in update.candidates].count("off_query") == len(others)


def test_a_close_encodes_about_a_hundred_sentences_however_large_the_batch():
    class Counting:
        encoder, encoded = load_encoder("default"), 0
        identity = encoder.identity

        def encode(self, sentences):
            self.encoded += len(sentences)
            return self.encoder.encode(sentences)

    memory, encoder = Memory(DictShelf()), Counting()
    memory.remember(1, [text.replace("approved", "debated") for text in LOCAL])
    texts = [f"{text} Ward {n} of {text[4:]}" for n in range(8) for text in LOCAL]
    articles = [Article(analyse(text)) for text in texts]
    assert compose_update(articles, [], Options("floods"), memory, encoder=encoder).sentences
    assert 0 < encoder.encoded <= 110


def test_colour_deep_in_an_article_is_left_unread_and_still_explained():
    colour = [
        f"The {bird} seem to like the quiet {place} in the evening."
        for bird in ("herons", "swans", "geese", "gulls", "coots")
        for place in ("weir", "towpath", "meadow", "orchard", "millpond")
    ]
    articles = [Article(analyse(" ".join([DAM, LOCAL[0], *colour])))]
    glanced, read = (
        compose_update(articles, [], Options(), Memory(DictShelf()), recipe=Recipe(glance=glance))
        for glance in (True, False)
    )
    assert glanced.sentences == read.sentences and LOCAL[0] in glanced.text
    unread = [one for one in glanced.candidates if one.reason.startswith("at a glance")]
    assert len(unread) > 10 and {one.text for one in unread} <= set(colour)
    assert all(one.verdict in ("minor", "not_standalone") and one.fit < 0.1 for one in unread)
    brief = close([Article(analyse(" ".join([DAM, *colour[:4]])))])
    assert not any(one.reason.startswith("at a glance") for one in brief.candidates)


def test_a_lookup_finds_exactly_the_known_hashes():
    rng = np.random.default_rng(0)
    known = {*rng.integers(0, 2**18, 300).tolist(), *rng.integers(0, 2**32 - 1, 300).tolist()}
    asked = np.array([*known, *rng.integers(0, 2**18, 300), 2**32 - 1], np.uint32)
    lookup = Lookup(known)
    places, entries = lookup.find(asked)
    assert places.tolist() == [n for n, one in enumerate(asked.tolist()) if one in known]
    assert lookup.hashes[entries].tolist() == asked[places].tolist()


def test_two_half_sentences_spliced_together_are_not_printed():
    spliced = "Two men were fined over a stolen van in Ashby. near the weir as the water rose."
    assert summarize([f"{DAM} {spliced} {LOCAL[0]}"]).text == f"{DAM} {LOCAL[0]}"


def test_a_changed_figure_is_printed_once_however_many_report_it():
    told = "The Dunmere flood has killed 12 people."
    reports = [
        "The death toll from the Dunmere flood has risen to 30 as divers search the mill race.",
        "Ministers promised a public inquiry into the Dunmere flood, which has killed 30 people.",
        "Churches held vigils on Sunday after the Dunmere flood killed 30 people.",
    ]
    topic = UpdateSummarizer()
    topic.update([told])
    assert sum(one.revises is not None for one in topic.update(reports).sentences) == 1
