"""What an edition holds."""

import time

import pytest

from pnr_engine.edition import Column, Offer, allot, changed_figure
from pnr_service.delivery.briefings.compiling import compile_since
from pnr_service.delivery.briefings.formats import as_text
from pnr_service.delivery.briefings.issuing import edit_draft, upcoming
from pnr_service.delivery.briefings.notices import NO_WORKER
from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.model.briefings import phrases
from pnr_service.storage.headers import configure, delete_topic
from pnr_service.topics.stories.listing import mark_story
from tests.service.desk import Desk, texts
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    WATCHMAN,
    article,
    injured,
    summaries,
    work,
)

STRIKE = "Bakers in Dunmere went on strike over pay on Monday, leaving shops without bread."


def edit(desk, change, **options):
    version = desk.contents.draft().version
    edit_draft(desk.backend.store, "morning", version, change, **options)


def test_it_has_what_arrived_since_the_last_whatever_its_date(scratch):
    configure(scratch.store, "harbour", {"window": "7d"})
    desk = Desk(scratch, topics=["harbour", "dunmere-bakers"])
    work(scratch, article(FIRE, 10))
    first = desk.next_edition()
    assert texts(first) == [FIRE]
    assert "There is no topic “dunmere-bakers” yet." in first.notices

    work(scratch, article(FERRIES, 3), article(FIRE, 11, id="copy"))
    work(scratch, article(STRIKE, 1, "dunmere-bakers"))
    assert set(texts(desk.next_edition())) == {FERRIES, STRIKE}
    quiet = desk.next_edition()
    assert "Nothing new: Harbour and Dunmere bakers." in as_text(quiet)
    assert (texts(quiet), summaries(scratch)) == ([], [])


def test_the_first_covers_24_hours_of_arrivals(scratch):
    Desk(scratch)
    work(scratch, article(FIRE))
    for hours, expected in ((23, [FIRE]), (25, [])):
        assert (
            texts(upcoming(scratch, "morning", time.time() + hours * 3600).draft.edition)
            == expected
        )


def test_the_most_reported_comes_first_within_one_budget(scratch):
    desk = Desk(scratch, words=45)
    work(scratch, article(STRIKE, topic="bakers"))
    work(scratch, *(article(text, source=f"Wire {n}") for n, text in enumerate(NEWS)))
    edition = desk.next_edition()
    assert [section.heading for section in edition.sections] == ["Harbour", "Bakers"]
    assert 30 < len(edition.text.split()) <= 45

    desk.set(words=15)
    work(scratch, article("The bakers of Dunmere will vote on a new offer on Friday.", 2, "bakers"))
    work(scratch, article("A crane driver was killed when his cab fell into the dock.", 2))
    assert "More news than there was room for:" in as_text(desk.next_edition())


def test_a_fact_comes_once_though_two_topics_have_it(scratch):
    desk = Desk(scratch)
    again = "The port authority said that 12 people were injured in the Port Selden warehouse fire."
    work(scratch, article(injured(12), source="A"), article(FERRIES, source="B"))
    work(scratch, article(again, topic="safety"))
    edition = desk.next_edition()
    assert (set(texts(edition)), edition.covered) == ({injured(12), FERRIES}, ["Safety"])
    work(scratch, article(FERRIES, 2, "safety"))
    assert texts(desk.next_edition()) == []


def test_a_changed_figure_is_marked_and_only_its_latest_value_given(scratch):
    desk = Desk(scratch)
    work(scratch, article(injured(3), 1))
    desk.next_edition()
    work(scratch, article(injured(12), 2), article(injured(14), 3))
    edition = desk.next_edition()
    assert texts(edition) == [injured(14)]
    assert "Changed from 3 to 14." in as_text(edition)


def test_a_topic_that_was_begun_again_is_read_from_its_start(scratch):
    desk = Desk(scratch)
    work(scratch, article(FIRE), article(SCHOOLS))
    desk.next_edition()
    delete_topic(scratch, "harbour")
    work(scratch, article(FERRIES), article(CHARGER), article(WATCHMAN))
    assert set(texts(desk.next_edition())) == {FERRIES, CHARGER, WATCHMAN}


def test_a_broken_feed_and_a_stopped_worker_are_named(scratch, site):
    url = site.serve("/coast.rss", status=500) + "?key=hunter2"
    add_feed(scratch.store, "harbour", url, FeedOptions(allow_private=True), check=False)
    Poller(scratch).poll_due()
    edition = Desk(scratch).next_edition()
    worker, feed = edition.notices
    assert worker == NO_WORKER
    assert "127.0.0.1/coast.rss (Harbour) has failed since" in feed and "500" in feed
    assert phrases.subject(edition).endswith("News may be missing")
    assert "hunter2" not in as_text(edition)


def stories(backend, **titles):
    configure(backend.store, "news", {"stories": 5, "window": "1d"})
    fire = (f"{FIRE} {more}" for more in (FERRIES, SCHOOLS, BERTHS))
    for number, text in enumerate(fire):
        work(
            backend, article(text, topic="news", source=f"Wire {number}", title=titles.get("fire"))
        )
    strike = "" if titles else STRIKE
    work(backend, article(strike, topic="news", source="Post", title=titles.get("strike")))


def test_each_story_is_a_section_and_a_headline_is_not_said_twice(scratch):
    fire, strike = "Warehouse fire closes Port Selden", "Dunmere bakers go on strike over pay"
    desk = Desk(scratch, review=True)
    stories(scratch, fire=fire, strike=strike)
    edition = desk.next_edition()
    assert [(one.heading, one.under) for one in edition.sections] == [
        (fire, "News"),
        (strike, "News"),
    ]
    assert as_text(edition).count(strike) == 1 and "Post, 1 Mar" in as_text(edition)


def test_one_event_in_many_headlines_is_told_once(scratch):
    configure(scratch.store, "news", {"stories": 5})
    desk = Desk(scratch)

    def report(*titles):
        work(scratch, *(article("", topic="news", title=one, source=one[:9]) for one in titles))
        return desk.next_edition()

    [section] = report(
        "Orrin Ferries cancels island sailings after engine fire",
        "Engine fire halts Orrin Ferries island service",
        "Island sailings scrapped by Orrin Ferries following engine fire",
        "No Orrin Ferries island sailings after engine blaze",
    ).sections
    assert [one.text for one in section.sentences] == [section.heading]
    assert texts(report("Orrin Ferries suspends island sailings over engine fire")) == []


def test_a_long_span_says_where_a_running_figure_stands(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})
    for day, (text, count) in enumerate(zip(NEWS, (3, 5, 8, 12, 14, 17), strict=True), 1):
        work(scratch, article(text, day), article(injured(count), day, id=day), flush=True)
    edition = compile_since(scratch, [], "2026-03-02", time.time(), 45, None)
    assert [text for text in texts(edition) if "injured" in text] == [injured(17)]
    assert "Changed from 3 to 17." in as_text(edition)


def test_a_new_toll_is_given_once_in_a_section():
    toll = "The death toll from the Port Selden fire has risen to 45,000-50,000, officials said."
    again = "Between 45,000 and 50,000 people have died, and rescuers are searching the rubble."
    rival = "As many as 100,000 people are feared dead in the ruins of the docks."
    before = "The death toll from the Port Selden fire has risen to 900, officials said."
    revised = {toll: before, again: "Hundreds have died.", rival: before}
    offers = [Offer(text, "en", 0.0, old) for text, old in revised.items()]
    assert allot([Column(1.0, offers)], 100) == ([[0]], [[1, 2]])
    assert changed_figure(toll, before, "en") == ("900", "45,000-50,000")


def test_a_followed_story_rises_and_a_muted_one_is_left_out(scratch):
    Desk(scratch)
    stories(scratch)
    work(scratch, flush=True)

    def order():
        return [
            one.story for one in upcoming(scratch, "morning", time.time()).draft.edition.sections
        ]

    fire, strike = order()
    mark_story(scratch.store, "news", strike, "followed")
    assert order() == [strike, fire]
    mark_story(scratch.store, "news", fire, "muted")
    assert order() == [strike]


def test_a_story_with_no_headline_is_named_by_its_subject(scratch):
    desk = Desk(scratch)
    stories(scratch)
    fire, strike = (section.heading for section in desk.next_edition().sections)
    assert "Selden" in fire and "bakers" in strike.lower()
    assert max(len(fire.split()), len(strike.split())) <= 5


@pytest.mark.parametrize(
    ("name", "text", "heading"),
    [
        ("bp-oil-spill", "Shares in BP fell after the oil spill.", "BP oil spill"),
        ("port_selden", "The fire at Port Selden is out, say people in Selden.", "Port Selden"),
        ("covid-19", "", "Covid-19"),
        ("iPhone recall", "", "iPhone recall"),
    ],
)
def test_a_heading_reads_as_a_person_would_write_it(name, text, heading):
    assert phrases.heading(name, [text]) == heading


def test_two_stories_on_one_subject_get_different_headings():
    keywords, text = ["spill", "Orrin", "oil", "shares"], "An oil spill hit the Orrin terminal."
    subject = phrases.subject_of(keywords, [text], "en")
    assert subject == phrases.distinct_subject(subject, keywords, []) == "Orrin oil spill"
    assert phrases.distinct_subject(subject, keywords, [subject]) == "Orrin oil spill: shares"


def test_what_is_dropped_does_not_come_back(scratch):
    desk = Desk(scratch, review=True)
    work(scratch, article(FIRE), article(injured(3)), article(WATCHMAN), flush=True)
    published = summaries(scratch)
    for text in (WATCHMAN, injured(3)):
        line = texts(desk.next_edition()).index(text)
        edit(desk, lambda draft, line=line: draft.noted("Read on.").edited("drop", 0, line))
    work(scratch, article(WATCHMAN, 2, "police"), article(FERRIES, 2))
    waiting = desk.next_edition()
    assert (set(texts(waiting)), waiting.note, desk.editions) == ({FIRE, FERRIES}, "Read on.", [])
    edit(desk, lambda draft: draft, send=True)

    reworded = "A night watchman has been arrested by police on suspicion of starting the blaze."
    work(scratch, article(reworded, 3), article(injured(12), 3))
    tomorrow = desk.next_edition()
    assert texts(tomorrow) == [injured(12)]
    assert "Changed" not in as_text(tomorrow)
    assert summaries(scratch)[:1] == published


def test_a_draft_keeps_its_order_until_there_is_more_news(scratch):
    desk = Desk(scratch, review=True)
    work(scratch, article(FIRE), article(FERRIES))
    before = texts(desk.next_edition())
    edit(desk, lambda draft: draft.edited("down", 0, 0))
    assert texts(desk.next_edition()) == before[::-1]
    assert desk.sender.send_now("morning").outcome == "held"
    desk.sender.send_now("morning", reviewed=True)
    assert [texts(one) for one in desk.editions] == [before[::-1]]


def test_a_brief_is_of_a_span_of_dates_in_the_topics_zone(scratch):
    configure(scratch.store, "harbour", {"window": "1d", "timezone": "Asia/Tokyo"})
    early = article(FERRIES, published="2026-03-03T01:00+09:00")
    work(scratch, article(FIRE, 1), early, article(FIRE, 4, id="copy"), flush=True)
    edition = compile_since(scratch, [], "2026-03-03", time.time(), 100, None)
    assert (texts(edition), edition.timezone) == ([FERRIES], "Asia/Tokyo")
