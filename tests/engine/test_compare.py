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
