"""A story's title."""

import pytest

from pnr_engine import Article, analyse
from pnr_engine.stories.profiles import profile
from pnr_engine.stories.titles import choose_title
from tests.mixed_news import BRIDGE, STRIKE


def test_a_title_names_its_story():
    titles = ["A long way round for everyone", "Council closes Dunmere swing bridge -- 2nd Update"]
    subject = profile([Article(analyse(" ".join(BRIDGE)))], "en").subject(0)
    analyses = [analyse(BRIDGE[0], title=title) for title in titles]
    assert choose_title(analyses, "en", (), subject).text == "Council closes Dunmere swing bridge"
    assert choose_title(analyses[:1], "en", (), subject).quality < 0.1


@pytest.mark.parametrize(
    "lead",
    [
        "The mayor spoke to the striking nurses moments after they left the hospital",
        "The cracks in the Dunmere bridge may not be as severe as the council feared",
        "Maren Holt of Dunmere has been announced as the new head of transport",
        "For thousands of drivers in the valley of the Arlen, the detour adds an hour",
        "A daring band of masked jewel thieves - two in wigs - robbed a Tolvern shop",
    ],
)
def test_a_lead_is_not_cut_where_its_sense_goes_on(lead):
    assert choose_title([analyse(f"{lead}.")], "en").text == lead


def test_the_title_is_a_whole_plain_headline():
    titles = [
        "Dunmere council closes the swing bridge after engineers ...",
        "Is the Dunmere swing bridge safe?",
        "Council closes Dunmere swing bridge",
    ]
    analyses = [analyse(BRIDGE[0], title=title) for title in titles]
    assert choose_title(analyses, "en").text == titles[2]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (BRIDGE[0], "Dunmere council closed the swing bridge over the Arlen on Monday"),
        (STRIKE[0], "Nurses at Kessick General Hospital began a strike over night pay on Monday"),
        (f"Swing bridge shut in Dunmere\n\n{BRIDGE[0]}", "Swing bridge shut in Dunmere"),
        (f"Ten ways to brighten your garden\n\n{STRIKE[0]}", STRIKE[0].partition(",")[0]),
        ("word " * 5000, "word " * 13 + "word…"),
    ],
)
def test_without_a_title_a_short_clause_of_the_lead_serves(text, title):
    assert choose_title([analyse(text)], "en").text == title
