"""Which report is the later one, across versions of an article and changes of analyser."""

import pytest

from pnr_engine import compose_update
from pnr_service.model.dates import format_instant
from pnr_service.storage.headers import configure
from pnr_service.topics.figures import running_figures
from tests.service.story import BERTHS, FERRIES, FIRE, article, injured, json_lines, summaries, work


@pytest.fixture(autouse=True)
def daily(scratch):
    configure(scratch.store, "harbour", {"window": "1d"})


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr("pnr_service.storage.contents.ANALYSER_VERSION", 99)


def told(backend):
    return [sentence.text for summary in summaries(backend) for sentence in summary.sentences]


def test_a_late_report_revises_nothing_after_an_upgrade(scratch, upgrade):
    work(scratch, article(injured(12), 5), flush=True)
    upgrade()
    work(scratch, article(injured(3), 2), flush=True)
    work(scratch, article(injured(20), 6), flush=True)
    assert told(scratch) == [injured(12), injured(20)]


def test_a_rebuilt_memory_has_the_same_times_and_sources(scratch, upgrade):
    work(scratch, article(FIRE, id="a"), article(BERTHS, 3), flush=True)
    work(scratch, article(f"{FIRE} {injured(3)}", id="a", source="Coast Wire"), flush=True)
    work(scratch, article(BERTHS, 4, id="again"), flush=True)
    wrong_year = article(injured(12), url="https://post.example/1", published="2999-01-01")
    work(scratch, wrong_year, flush=True)
    before = running_figures(scratch.store, "harbour")
    assert [(one.value, one.time, one.source) for one in before[0].readings] == [
        (3, "2026-03-03T12:00:00Z", "Coast Wire"),
        (12, "2026-03-04T12:00:00Z", "post.example"),
    ]
    upgrade()
    assert running_figures(scratch.store, "harbour") == before
    work(scratch, article(FERRIES, 5), flush=True)
    assert running_figures(scratch.store, "harbour") == before


@pytest.mark.parametrize("is_told_first", [True, False])
@pytest.mark.parametrize("is_upgraded", [True, False])
def test_a_version_from_days_before_is_ignored(scratch, upgrade, is_told_first, is_upgraded):
    work(scratch, article(injured(40), 6, id="a"), flush=is_told_first)
    if is_upgraded:
        upgrade()
    work(scratch, article(f"{injured(3)} {FIRE}", 1, id="a"), flush=True)
    assert told(scratch) == [injured(40)]


def test_a_version_from_hours_before_adds_news_but_revises_nothing(scratch):
    work(scratch, article(injured(40), 6, id="a"), flush=True)
    work(scratch, article(f"{injured(3)} {BERTHS}", id="a", published="2026-03-06"), flush=True)
    assert told(scratch) == [injured(40), BERTHS]


@pytest.mark.parametrize("first_date", [None, "2999-01-01", "2026-03-01T12:00:00Z"])
def test_a_missing_or_impossible_date_does_not_outrank_a_real_one(scratch, first_date):
    configure(scratch.store, "harbour", {"retain": "99999d"})
    work(scratch, article(injured(3), id="a", published=first_date), flush=True)
    work(scratch, article(injured(12), 1, id="a"), flush=True)
    assert told(scratch) == [injured(3), injured(12)]


def test_new_sentence_ends_do_not_make_old_text_a_revision(scratch, upgrade, monkeypatch):
    text = "The fire broke out at 4 a.m. Tuesday and burned for six hours."
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(
            "pnr_engine.text.analysis.split_sentences", lambda text, _: text.split(". ")
        )
        work(scratch, article(text, id="a"), article(text, id="copy"), flush=True)
    upgrade()
    for name in ("a", "copy"):
        work(scratch, article(text, 2, id=name, title="Port fire"), flush=True)
    assert len(summaries(scratch)) == 1
    work(scratch, article(f"{text} {BERTHS}", 2, id="a"), flush=True)
    assert (summaries(scratch)[1].counts.sentences, summaries(scratch)[1].text) == (1, BERTHS)


def test_the_engine_is_told_from_when_news_is_current(scratch, monkeypatch):
    starts = []

    def noting(*args, **named):
        starts.append(format_instant(named["current_from"]))
        return compose_update(*args, **named)

    monkeypatch.setattr("pnr_service.topics.ranking.compose_update", noting)
    work(scratch, article(FIRE, 21), article(FERRIES, 2), flush=True)
    assert starts == ["2026-03-21T00:00:00Z"]


def test_figures_as_a_command_and_a_route(installation, backend, api):
    configure(backend.store, "harbour", {"window": "1d"})
    assert "no running figure" in installation.run("figures", "harbour").stderr
    first = article(injured(149), source="Coast \x1b[31mWire", url="https://wire.example/1")
    work(backend, first, article(injured(1760), 2, id="b"), flush=True)

    found = json_lines(installation.run("figures", "harbour", "--format", "jsonl").stdout)
    assert api.get("/api/topics/harbour/figures").json() == {"figures": found}
    [(earlier, later)] = [series["readings"] for series in found]
    assert (earlier["value"], earlier["url"]) == (149, "https://wire.example/1")
    assert later == {
        "value": 1760,
        "time": "2026-03-02T12:00:00Z",
        "source": None,
        "url": None,
        "document": "b",
        "batch": 2,
        "sentence": injured(1760),
    }
    text = installation.run("figures", "harbour").stdout
    assert "1,760  2026-03-02 12:00" in text and "\x1b" not in text
    assert "no topic" in installation.run("figures", "absent", status=1).stderr
    assert api.get("/api/topics/absent/figures").status_code == 404
