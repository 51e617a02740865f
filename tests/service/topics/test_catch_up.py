"""Catching up from any moment, in the topic's zone."""

import time
from datetime import datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from pnr_service.errors import BadInputError
from pnr_service.model.dates import format_instant, parse_instant
from pnr_service.model.settings import Settings
from pnr_service.model.since import parse_since
from pnr_service.model.windows import window_at
from pnr_service.storage.headers import configure
from pnr_service.topics.catch_up import summarise_missed
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    article,
    injured,
    json_lines,
    summaries,
    work,
)

CRANE = "A crane driver was killed when his cab fell into the dock at Port Selden, police said."
# A Thursday, at 09:00 in Tokyo.
NOW = parse_instant("2026-03-12T00:00Z")


def at(clock, text, **fields):
    return article(text, published=f"2026-03-02T{clock}Z", **fields)


@pytest.mark.parametrize(
    ("typed", "local"),
    [
        ("2026-03-03", "2026-03-03T00:00"),
        ("3 March 2026 15:30", "2026-03-03T15:30"),
        ("2026-03-03T00:00Z", "2026-03-03T09:00"),
        ("2d", "2026-03-10T09:00"),
        ("2 days ago", "2026-03-10T09:00"),
        ("an hour ago", "2026-03-12T08:00"),
        ("last 12 hours", "2026-03-11T21:00"),
        ("today", "2026-03-12T00:00"),
        (" Yesterday ", "2026-03-11T00:00"),
        ("yesterday at 3pm", "2026-03-11T15:00"),
        ("08:30", "2026-03-12T08:30"),
        ("15:30", "2026-03-11T15:30"),
        ("last week", "2026-03-05T00:00"),
        ("Monday", "2026-03-09T00:00"),
        ("last thu", "2026-03-05T00:00"),
        ("March 3", "2026-03-03T00:00"),
        ("3rd Mar 15:30", "2026-03-03T15:30"),
        ("24 December", "2025-12-24T00:00"),
        ("Feb 29", "2024-02-29T00:00"),
    ],
)
def test_a_time_is_read_as_a_person_in_the_zone_means_it(typed, local):
    expected = datetime.fromisoformat(f"{local}+09:00").timestamp()
    assert parse_since(typed, NOW, "Asia/Tokyo") == expected


@pytest.mark.parametrize("typed", ["", "lately", "March", "3/4", "03/04/2026", "25:00", "Feb 30"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(BadInputError):
        parse_since(typed, NOW)


def test_a_date_with_no_year_is_that_of_an_archive():
    latest = parse_instant("2009-06-29")
    assert parse_since("15 May", NOW, "UTC", latest) == parse_instant("2009-05-15")


@pytest.mark.parametrize(
    ("window", "instant", "start", "end"),
    [
        ("1d", "2026-03-03T05:59Z", "2026-03-02T06:00:00Z", "2026-03-03T06:00:00Z"),
        ("1d", "2026-03-03T06:00Z", "2026-03-03T06:00:00Z", "2026-03-04T06:00:00Z"),
        ("1d", "2026-03-29T04:00Z", "2026-03-28T06:00:00Z", "2026-03-29T05:00:00Z"),
        ("12h", "2026-03-03T01:00Z", "2026-03-02T18:00:00Z", "2026-03-03T06:00:00Z"),
        ("7d", "2026-03-02T05:00Z", "2026-02-23T06:00:00Z", "2026-03-02T06:00:00Z"),
    ],
)
def test_windows_are_counted_from_a_time_of_day(window, instant, start, end):
    settings = Settings().changed(
        {"window": window, "timezone": "Europe/Paris", "starts_at": "7am"}
    )
    assert list(map(format_instant, window_at(parse_instant(instant), settings))) == [start, end]


def test_a_new_start_of_day_ends_the_open_window_there(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})
    work(scratch, at("05:00", FIRE))
    configure(scratch.store, "harbour", {"starts_at": "07:00"})
    work(scratch, at("08:00", FERRIES))
    assert [one.window.end for one in summaries(scratch)] == ["2026-03-02T07:00:00Z"]
    with pytest.raises(BadInputError, match="time of day"):
        configure(scratch.store, "harbour", {"starts_at": "24:30"})


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_time_inside_a_window_looks_at_the_documents_after_it(scratch, is_closed):
    configure(scratch.store, "harbour", {"window": "1d", "words": 20})
    morning = [at(f"0{hour}:00", FIRE, id=hour, source=f"Wire {hour}") for hour in range(6)]
    work(scratch, *morning, at("16:00", CRANE), at("10:00", SCHOOLS), flush=is_closed)
    assert CRANE not in "".join(one.text for one in summaries(scratch))
    found = summarise_missed(scratch.store, "harbour", since=parse_instant("2026-03-02T15:30"))
    assert (found.text, found.counts.documents, found.counts.copies) == (CRANE, 1, 0)
    assert found.keywords and all(word.lower() in CRANE.lower() for word in found.keywords)


def test_a_figure_of_the_afternoon_changes_that_of_the_morning(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})
    afternoon = at("16:00", f"{injured(12)} {FERRIES}")
    work(scratch, at("09:00", f"{injured(3)} {FERRIES}"), afternoon, flush=True)
    found = summarise_missed(scratch.store, "harbour", since=parse_instant("2026-03-02T15:30"))
    assert [(one.text, one.revises.text) for one in found.sentences] == [(injured(12), injured(3))]


def test_the_command_keeps_a_topics_first_day_and_dates_each_sentence(embedded):
    embedded.run("topic", "set", "harbour", "--window", "1d", "--timezone", "Asia/Tokyo")
    backend = embedded.open()
    first = article(FIRE, published="2026-03-02T08:00+09:00")
    work(backend, first, article(FERRIES, 3), flush=True)
    backend.close()
    printed = embedded.run("catch-up", "harbour", "--since", "2026-03-02").stdout
    assert FIRE in printed and "2 Mar 2026, 08:00 JST" in printed
    later = embedded.run("subscribe", "--since", "2026-03-03", "--no-follow", "--format", "jsonl")
    assert [one["text"] for one in json_lines(later.stdout)] == [FERRIES]


def test_it_says_when_retention_has_cut_the_span(scratch, serve):
    configure(scratch.store, "harbour", {"window": "1d", "retain": "2d"})
    work(scratch, *(article(text, day) for day, text in enumerate(NEWS, 1)), flush=True)
    api = serve()
    for start, kept in (("2026-03-01", "2026-03-04T00:00:00Z"), ("2026-03-04", None)):
        found = api.get("/api/topics/harbour/catch-up", params={"since": start}).json()
        assert found.get("retained_from") == kept
    page = api.get("/topics/harbour/catch-up?after_batch=1").text
    assert "What came before 4 Mar 2026, 00:00 UTC is left out" in page


def test_a_sentence_links_to_the_version_that_holds_it(scratch, serve):
    configure(scratch.store, "harbour", {"window": "1d"})
    versions = [at("09:00", CHARGER, id="live"), at("10:00", BERTHS, id="live")]
    work(scratch, *versions, article(FERRIES, 3, id="live"), flush=True)
    api = serve()
    page = LexborHTMLParser(api.get("/topics/harbour/catch-up?since=2026-03-01").text)
    assert page.css_first("[type=datetime-local]").attributes["value"] == "2026-03-01T00:00"
    lines = page.css(".sentences li")
    assert len(lines) == 3
    for line in lines:
        source = LexborHTMLParser(api.get(line.css_first(".credit a").attributes["href"]).text)
        assert source.css_first(".prose mark").text() == line.css_first(".prose").text()
        assert "Mar 2026" in line.css_first("time").text()


def test_a_date_in_the_future_does_not_outlast_a_later_figure(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})
    wrong = article(injured(3), published=time.time() + 1e8)
    work(scratch, article(FIRE), wrong, article(injured(12), 2), flush=True)
    assert summarise_missed(scratch.store, "harbour").text == f"{FIRE} {injured(12)}"
