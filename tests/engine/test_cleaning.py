"""What is taken off an article before it is ranked. All stories are invented."""

import pytest

from pnr_engine import Article, DictShelf, Memory, Options, analyse, compose_update, summarize
from pnr_engine.cleaning import clean

REPORT = [
    "The Tarn valley council closed the Dunmere swing bridge on Monday after a barge struck it.",
    "Engineers found cracks in two of the bridge's four piers, the council said.",
    "Buses will run over the Wexcombe viaduct until the repairs are finished.",
    "The barge's owner, Orrin Freight, has offered to pay for the damage.",
]
THREAD = [
    "I drive over that bridge every day and I told you it was falling down!",
    "Why do we even pay these clowns our council tax?",
    "lol you people will believe anything, my dad built that bridge",
    "Sack the lot of them, that's what I say.",
    "You clearly don't know what you're talking about, Dave.",
    "I think we should all just buy boats!!",
]


def update(*articles):
    made = [Article(analyse(text, title=title)) for title, text in articles]
    return compose_update(made, [], Options(), Memory(DictShelf()))


def test_a_thread_of_comments_is_cleaned_off_and_the_report_is_not():
    cleaned = clean([analyse("\n\n".join(REPORT + THREAD))], "en")
    assert cleaned.kept.tolist() == [True] * len(REPORT) + [False] * len(THREAD)


def test_an_earlier_cleaning_gives_the_same_ranks_and_one_of_other_articles_is_not_used():
    def articles(*texts):
        return [Article(analyse(text, title="Barge strikes the Dunmere bridge")) for text in texts]

    def compose(new, old=(), **given):
        return compose_update(new, old, Options(), Memory(DictShelf()), **given)

    first = articles("DUNMERE (Reuters) - " + "\n\n".join(REPORT + THREAD), "", "Read more »")
    second, new = articles(" ".join(REPORT[2:] + THREAD)), articles(" ".join(REPORT[:2]))
    cleanings = [compose(first).cleaning, compose(second).cleaning]
    assert cleanings[0].dropped and cleanings[0].rewritten[0] == REPORT[0]
    afresh = compose(new, first + second)
    for given in (cleanings, cleanings[1:], cleanings[::-1]):
        again = compose(new, first + second, old_cleaning=given)
        assert again.old_ranks.tolist() == afresh.old_ranks.tolist()
        assert again.candidates == afresh.candidates


def test_what_is_cleaned_off_lends_no_rank():
    def ranks(comments):
        return update(("", "\n\n".join(REPORT + comments))).ranks.tolist()

    on_buses = [line.replace("bridge", "viaduct").replace("boats", "buses") for line in THREAD]
    assert ranks(THREAD) == pytest.approx(ranks(on_buses))


@pytest.mark.parametrize(
    "front",
    [
        "Page last updated at 10:42 GMT, Monday, 2 March 2026 ",
        "Harbour Trust, via AP DUNMERE -- ",
        "(Tom Brandt/Coast Wire via Getty) ",
        "Photograph: Tom Brandt/CoastWire ",
        "(Update 6 p.m. Monday) ",
        "March 2, 2026 | By Tom Brandt, CWN ",
    ],
)
def test_a_stamp_or_credit_before_the_lead_is_trimmed(front):
    assert summarize([front + REPORT[0]]).text == REPORT[0]


@pytest.mark.parametrize(
    "lead",
    [
        "Director Ana Reyes's film The Long Weir won the top prize at the Selden festival.",
        "Five years after floods wrecked New Dunmere, its mayor said the work was half done.",
    ],
)
def test_a_lead_is_not_cut_at_a_name_where_the_text_has_kept_its_title_or_lines(lead):
    assert update(("News from the valley", lead)).text == lead
    assert update(("", f"{lead}\n\n{REPORT[0]}")).text.startswith(lead)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "https://courier.example/2026/03/bridge",
        "Read more",
        "The council said on Monday that the bridge would be…",
    ],
)
def test_the_headline_stands_in_for_a_body_that_says_nothing(body):
    found = update(("Council closes Dunmere swing bridge | Selden Courier", body))
    assert found.text == "Council closes Dunmere swing bridge"


def test_a_post_that_is_no_report_gives_its_headline_only_on_a_day_without_news():
    title = "How we rebuilt our maps and tickets"
    body = " ".join(
        f"We {verb} you will love what we have done with {part}, and we can't wait to show you."
        for verb in ("think", "hope", "believe", "know")
        for part in ("our maps", "your tickets", "our alerts", "your trips")
    )
    assert update((title, body)).text == title
    assert update((title, body), ("", REPORT[0])).text == REPORT[0]


def test_a_headline_is_not_printed_beside_its_lead():
    assert update(("Council closes Dunmere swing bridge", REPORT[0])).text == REPORT[0]


def test_a_revisions_leftover_does_not_bring_its_headline_back():
    whole = analyse(f"{REPORT[0]} He said nothing more.", title="Council closes swing bridge")
    found = compose_update([Article(whole.select([1]))], [], Options(), Memory(DictShelf()))
    assert found.text == ""
