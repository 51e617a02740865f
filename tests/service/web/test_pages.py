import pytest

from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed
from pnr_service.model import wording
from pnr_service.model.composing import ExplainedCandidate
from pnr_service.model.messages import Period
from pnr_service.storage.headers import configure, list_topics
from pnr_service.web.marking import Marker, differences
from pnr_service.web.pages.charts import rank_bars
from tests.service.story import FIRE, NEWS, article, injured, send, work
from tests.service.web.forms import follow, found
from tests.service.website import rss


def test_quiet_failing_and_unattended_are_told_apart(scratch, serve, site):
    api = serve()
    assert found(api.get("/"), ".welcome .primary") == ["Add your first topic"]
    work(scratch, article(FIRE), article(FIRE, 2, id="copy"), flush=True)
    add_feed(
        scratch.store, "ferries", site.url("/gone"), FeedOptions(allow_private=True), check=False
    )
    Poller(scratch).poll_due()

    page = api.get("/")
    assert found(page, "#banners .bad strong") == ["No worker running."]
    assert found(page, ".card .quiet") == ["Nothing new"]
    assert found(page, ".card .excerpt") == [FIRE]
    assert found(page, ".card.troubled .warn")[0].startswith("Feed failing since")
    assert found(api.get("/?attention=1"), ".card h2") == ["ferries"]
    assert "404" in found(api.get("/topics/ferries"), "#banners .warn")[0]


def test_topics_and_updates_are_paged_and_searched(scratch, serve):
    for number in range(30):
        configure(scratch.store, f"port-{number:02}", {"query": "Cranes" if number == 7 else ""})
    work(scratch, *(article(NEWS[day % 6], day, "a/b", id=day) for day in range(1, 26)), flush=True)
    api = serve()
    first = api.get("/")
    names = found(first, ".card h2") + found(follow(api, first, "[rel=next]"), ".card h2")
    assert names == ["a/b", *(f"port-{number:02}" for number in range(30))]
    assert found(api.get("/?q=crane"), ".card h2") == ["port-07"]

    latest = follow(api, first, ".card h2 a")
    older = follow(api, latest, "[rel=next]")
    assert (len(found(latest, ".entry")), len(found(older, ".entry"))) == (20, 5)
    assert found(api.get("/topics/a%2Fb?q=watchman"), ".entry .prose") == [NEWS[5]]


def test_a_changed_fact_leads_to_its_marked_source(scratch, serve):
    work(scratch, article(injured(3)), flush=True)
    work(scratch, article(injured(12), 2, url="javascript:go()"), flush=True)
    api = serve()
    page = api.get("/topics/harbour")
    assert (found(page, ".before del"), found(page, ".now ins")) == (["3"], ["12"])
    source = follow(api, page, ".credit a")
    assert found(source, ".prose.key mark") == [injured(12)]
    assert found(source, ".prose b")
    assert 'href="javascript' not in page.text + source.text


def test_a_refused_form_keeps_what_was_typed_and_changes_nothing(scratch, serve, site):
    api = serve(allow_private=True)
    refused = api.post("/new", data={"topic": "quay", "url": site.serve("/page", "no feed")})
    assert (refused.status_code, 'value="quay"' in refused.text) == (400, True)
    assert "Cannot add" in found(refused, "#url-cause")[0]
    assert list_topics(scratch.store) == []

    api.post("/new", data={"topic": "quay", "window": "1d"})
    assert "already" in api.post("/new", data={"topic": "quay", "window": "7d"}).text
    refused = api.post("/topics/quay/settings", data={"words": "50", "window": "7h"})
    assert (refused.status_code, 'value="7h"' in refused.text) == (400, True)
    assert api.post("/topics/quay/delete").status_code == 400
    [topic] = list_topics(scratch.store)
    assert (topic.settings.words, topic.settings.window) == (100, "1d")
    private = serve().post("/topics/quay/feeds", data={"url": site.serve("/rss", rss())})
    assert "not a public address" in private.text


@pytest.mark.parametrize(
    ("start", "end", "zone", "shown"),
    [
        ("03-02T00:00", "03-03T00:00", "UTC", "Mon 2 Mar 2026"),
        ("03-02T00:00", "03-09T00:00", "UTC", "2 Mar 2026 to 8 Mar 2026"),
        ("03-02T23:00", "03-03T00:00", "UTC", "2 Mar 2026, 23:00–00:00 UTC"),
        ("03-28T23:00", "03-29T22:00", "Europe/Paris", "Sun 29 Mar 2026"),
        ("03-02T08:00", "03-03T09:00", "UTC", "2 Mar 2026, 08:00 to 3 Mar 2026, 09:00 UTC"),
    ],
)
def test_windows_read_as_their_topics_zone_has_them(start, end, zone, shown):
    assert wording.span(Period(f"2026-{start}:00Z", f"2026-{end}:00Z"), zone) == shown


def test_marks_fall_on_whole_words_and_figures():
    def marked(pieces):
        return [piece.text for piece in pieces if piece.is_marked]

    mark = Marker(["port", "Port Selden", "C++", "火事"])
    assert marked(mark("Report: PORT Selden, a port, C++, 港の火事だ")) == [
        "PORT Selden",
        "port",
        "C++",
        "火事",
    ]
    assert marked(Marker([])("anything")) == []
    assert list(map(marked, differences(injured("1,200"), injured("1,900")))) == [
        ["1,200"],
        ["1,900"],
    ]
    before, after = differences("The wall is not sound at $18.", "The wall is sound at $26.")
    assert (marked(before), marked(after)) == (["not", "$18"], ["$26"])
    assert "".join(piece.text for piece in before) == "The wall is not sound at $18."
    assert list(map(marked, differences(NEWS[1], NEWS[2]))) == [[], []]


def test_bars_share_one_scale_and_stay_in_their_box():
    def contender(prior, gain, loss):
        return ExplainedCandidate("", "", None, prior, gain, loss, prior + gain - loss, "", "")

    high, low = rank_bars([contender(2, 4, 1), contender(1, 0, 2)])
    assert high.prior == pytest.approx(2 * low.prior) == low.loss
    assert 0 <= low.axis - low.loss < low.rank_at < low.axis < high.rank_at
    assert high.axis + high.prior + high.gain <= 100
    assert rank_bars([contender(0, 0, 0)])[0].prior == 0


def test_a_catch_up_that_finds_nothing_says_why_and_can_be_changed(scratch, serve):
    work(scratch, article(FIRE), flush=True)
    api = serve()
    refused = api.get("/topics/harbour/catch-up?since=lately")
    assert (refused.status_code, 'value="lately"' in refused.text) == (400, True)
    assert "'lately'" in found(refused, "[role=alert]")[0]
    assert found(api.get("/topics/harbour/catch-up?since=2026-04-01"), "[data-fragment]") == [
        "No documents since 1 Apr 2026, 00:00 UTC. The latest batch is dated 1 Mar 2026."
    ]


def test_each_candidate_says_whether_it_was_chosen(scratch, serve):
    work(scratch, article(FIRE), article(f"{FIRE} {NEWS[5]}", 2, id="second"), flush=True)
    api = serve()
    verdicts = sorted(found(api.get("/topics/harbour/batches/2"), ".candidates .badge"))
    assert [verdict.split(":")[0] for verdict in verdicts] == [
        "Chosen first, as the main event",
        "Left out",
    ]
    source = api.get("/topics/harbour/documents/second")
    assert found(source, "h1")[0].startswith("A warehouse fire")
    assert found(source, "#quoted") == [NEWS[5]]


def test_a_topic_with_no_document_yet_shows_what_waits_for_it(scratch, serve):
    configure(scratch.store, "harbour", {})
    send(scratch, article(FIRE))
    assert found(serve().get("/"), ".card .flags") == ["Shared queue: 1"]
