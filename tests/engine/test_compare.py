"""The judgement of a pair, as a library offers it."""

import pytest

from benchmarks.pair_labels import invented_pairs
from pnr_engine import compare
from pnr_engine.facts import read_statement

RAISED = "The Norvale central bank raised interest rates for mortgage holders across the country."


@pytest.mark.parametrize("model", [None, "default"])
@pytest.mark.parametrize(
    ("new", "told", "verdict"),
    [
        (RAISED.replace("raised", "cut"), RAISED, "news"),
        (RAISED.replace("Norvale", "Eastmark"), RAISED, "news"),
        ("Norvale's central bank held interest rates steady for mortgage holders.", RAISED, "news"),
        ("Interest rates for mortgage holders were raised by Norvale's bank.", RAISED, "repeats"),
        ("The fire has injured 12 people.", "The fire has injured three people.", "revises"),
        ("Twelve towns have reported floods.", "Ten towns have reported floods.", "revises"),
        ("The mill made a profit of $4m.", "The mill made revenue of $9m.", "news"),
        (
            "The alert is at 6 on a 6-point scale.",
            "The alert is at 5 on a 6-point scale.",
            "revises",
        ),
        ("The gale has left 900 people without power.", "The gale has killed 9 people.", "news"),
        ("The port is closed until Monday.", "The port is closed.", "news"),
        ("", RAISED, "news"),
    ],
)
def test_verdicts(new, told, verdict, model):
    assert compare(new, told, model=model) == verdict


def test_the_shipped_weights_lose_almost_none_of_the_invented_news():
    others = [pair for pair in invented_pairs() if pair.label != "repeats"]
    lost = [pair.new for pair in others if compare(pair.new, pair.told) == "repeats"]
    assert len(others) > 100 and len(lost) <= 1, lost


def test_a_list_of_numbers_is_compared_whole():
    prices = "Prices at the close were " + "; ".join(map(str, range(100, 130))) + "."
    assert read_statement(prices, "en").figures == []
    assert compare(prices.replace("117", "171"), prices) == "revises"
    assert compare(prices.replace("were", "are"), prices) == "repeats"


def test_news_at_the_end_of_a_very_long_sentence_is_kept():
    start = "The council discussed " + "roads and schools and " * 80
    assert compare(start + "the mayor resigned.", start + "parks.") == "news"


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="told must be a string"):
        compare(RAISED, None)
    with pytest.raises(ValueError, match="language"):
        compare(RAISED, RAISED, language="xx")


COPY = (
    "Officials in Port Selden said the {} along the northern coast would last until the spring, "
    "and that fishing boats must stay in harbour."
)


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ("clean-up", "cleanup", "repeats"),
        ("search by the coast guard", "search by the coastguard", "repeats"),
        ("inquiry led by Edda Lindqvist", "inquiry led by Edda Lindqvest", "repeats"),
        ("inquiry led by Edda Hallorann", "inquiry led by Edda Halorann", "repeats"),
        ("environmental survey", "enviromental survey", "repeats"),
        ("survey by the government", "survey by the goverment", "repeats"),
        ("patrols by Iran", "patrols by Iraq", "news"),
        ("patrols by Gambia", "patrols by Zambia", "news"),
        ("patrols by Austria", "patrols by Australia", "news"),
        ("inquiry led by Daniel Voss", "inquiry led by Daniela Voss", "news"),
        ("contacts", "contracts", "news"),
        ("work to re-cover wrecks", "work to recover wrecks", "news"),
    ],
)
def test_a_spelling_is_no_news_but_another_word_is(one, other, verdict):
    one, other = COPY.format(one), COPY.format(other)
    assert compare(one, other) == compare(other, one) == verdict


def test_a_name_one_letter_apart_is_news_in_a_short_sentence():
    assert compare("Andersen has resigned.", "Anderson has resigned.") == "news"


@pytest.mark.parametrize(
    ("new", "told"),
    [
        (
            "Citing a weak currency and dearer imported fuel, Norvale's central bank lowered "
            "interest rates, weeks before ministers present the autumn budget.",
            "The Norvale central bank raised interest rates, citing a weak currency and the cost "
            "of imported fuel, as the government prepared its autumn budget.",
        ),
        (
            "Pellam has released a patch for the flaw that lets thieves get into its routers.",
            "Pellam will release a patch for the grave flaw that lets thieves hijack its routers.",
        ),
        (
            "More than 9,000 people are now involved in the clean-up, as oil reached Tern Island.",
            "There are now 2,600 boats involved in the clean-up.",
        ),
        (
            "The mayor has shut the schools over a fever that has killed more than 100 in Karsten.",
            "The fever has killed 176 people in Karsten.",
        ),
        (
            "Halden chairman Edda Voss was invited to the Town Hall meeting.",
            "A choice may not be made until Halden chairman Edda Voss has met the Town Hall.",
        ),
        (
            "The ministry says it has no evacuation flights from Vessia planned.",
            "More than 500 citizens have been evacuated from Vessia aboard five flights.",
        ),
    ],
)
def test_another_turn_of_one_matter_is_plain_news(new, told):
    assert compare(new, told) == "news"


@pytest.mark.parametrize(
    ("new", "told"),
    [
        (
            "A Vessian diver has been confirmed dead after the Port Selden ferry sinking.",
            "There are reports of deaths after the Port Selden ferry sinking.",
        ),
        (
            "Orrin Freight has refloated the stranded tanker off the northern coast of Norvale.",
            "Tugs gathered on Monday in a bid by Orrin Freight to refloat the stranded tanker off "
            "the northern coast of Norvale, where it has lain for a month.",
        ),
        (
            "A 61-year-old man has been pulled alive from the rubble of a collapsed hotel in "
            "Norvale's capital, nine days after the earthquake.",
            "A 14-year-old girl has been pulled from the rubble of a building destroyed by the "
            "earthquake in Norvale.",
        ),
        (
            "Portugal identified its first case of H5 marsh fever, the ministry said.",
            "Doctors used a rapid test when they identified the first case of H5 marsh fever in a "
            "patient last week.",
        ),
    ],
)
def test_a_development_in_the_words_of_the_told_sentence_is_news(new, told):
    assert compare(new, told) == "news"
