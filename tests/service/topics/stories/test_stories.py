"""A topic with the setting `stories`, from batch to batch."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import body_of
from pnr_service.errors import NotFoundError
from pnr_service.ingest.demo import MIXED_SETTINGS, mixed_documents
from pnr_service.model.documents import decode_document
from pnr_service.model.settings import Settings
from pnr_service.runtime.replaying import replay
from pnr_service.storage.contents import TopicContents
from pnr_service.storage.headers import configure, require_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.transaction import MissingValueError, Transaction
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.preview import preview_open_batch, rank_so_far
from pnr_service.topics.stories import live
from pnr_service.topics.stories.listing import list_stories, mark_story, show_story, story_documents
from tests.mixed_news import (
    BLAZE,
    BLAZE_AND_OUTAGE,
    BRIDGE,
    BRIDGE_LATER,
    CHEESE,
    COMET,
    MONDAY,
    OUTAGE,
    STRIKE,
    TUESDAY,
    quake,
    reports,
)
from tests.service.story import summaries, work

SETTINGS = {"window": "1d", "stories": 2, "words": 40}


@pytest.fixture
def world(scratch, caplog):
    configure(scratch.store, "world", SETTINGS)
    yield scratch
    assert not [one for one in caplog.get_records("call") if one.exc_info], "the engine failed"


def subjects(summary):
    return [sentences[0].document.split("-")[0] for _, sentences in summary.sections]


def story_of(backend, document):
    [story] = (one for one, ids in story_documents(backend.store, "world") if document in ids)
    return story


def test_the_leading_stories_are_reported_each_within_the_words(world):
    work(world, *MONDAY, *TUESDAY, flush=True)
    monday, tuesday = summaries(world)
    assert subjects(monday) == subjects(tuesday) == ["bridge", "strike"]
    assert [(s.status, s.documents, s.sources) for s in monday.stories] == [
        ("new", 3, 3),
        ("new", 2, 2),
    ]
    assert [(s.id, s.since, s.status) for s in tuesday.stories] == [
        (s.id, "2026-03-02T12:00:00Z", "continuing") for s in monday.stories
    ]
    for _, sentences in monday.sections + tuesday.sections:
        assert len({one.document.split("-")[0] for one in sentences}) == 1
        assert sum(len(one.text.split()) for one in sentences) <= 40


def test_a_topic_without_stories_has_none_of_their_fields(scratch):
    work(scratch, *MONDAY, flush=True)
    assert b'"stor' not in msgspec.json.encode(summaries(scratch))


def test_replay_equals_the_service(backend, scratch):
    configure(backend.store, "world", SETTINGS)
    work(backend, *MONDAY, *TUESDAY[:2])
    preview_open_batch(backend.store, "world")
    work(backend, *TUESDAY[2:], flush=True)
    documents = [decode_document(msgspec.json.encode(one)) for one in MONDAY + TUESDAY]
    assert summaries(backend) == replay(scratch, documents, SETTINGS)
    assert list_stories(backend.store, "world") == list_stories(scratch.store, "world")


def test_copies_and_revisions_stay_with_their_original(world):
    comet = MONDAY[0]
    copy = comet | {"id": "copy", "source": "Echo", "published": "2026-03-03T12:00:00Z"}
    revised = copy | {"id": comet["id"], "text": f"{COMET[0]} {CHEESE[0]}"}
    only_a_copy = copy | {"id": "late copy", "published": "2026-03-20T12:00:00Z"}
    work(world, *MONDAY, copy, revised, only_a_copy, flush=True)
    members = [ids for _, ids in story_documents(world.store, "world")]
    assert len(members) == 3
    assert [comet["id"], "copy", "late copy"] in members
    assert (summaries(world)[-1].status, summaries(world)[-1].stories) == ("nothing_new", [])


@pytest.mark.parametrize("published", [MONDAY[0]["published"], "2026-03-03T12:00:00Z"])
@pytest.mark.parametrize(
    "added", [{"text": CHEESE[0]}, {"text": "", "title": "Ewe's cheese wins gold medal - Echo"}]
)
def test_a_revision_joins_its_first_version_whatever_it_adds(world, added, published):
    comet = MONDAY[0]
    work(world, *MONDAY, comet | added | {"source": "Echo", "published": published}, flush=True)
    assert len(list_stories(world.store, "world")) == 3
    assert story_of(world, comet["id"]).documents == 2


def test_one_earthquakes_toll_never_revises_the_others(world):
    def toll(town, province, dead):
        return f"The death toll from the {town} earthquake in {province} has risen to {dead}."

    work(
        world,
        *reports(quake("Velmora", "Tarsk", 6.4, 12), name="velmora"),
        *reports(quake("Quillon", "Ambria", 5.8, 3), 3, name="quillon"),
        *reports([toll("Velmora", "Tarsk", 31)], 4, name="velmora"),
        flush=True,
    )
    first, second, third = summaries(world)
    assert second.stories[0].id != first.stories[0].id == third.stories[0].id
    assert "killing 3 people" in second.text
    assert not any(sentence.revises for sentence in second.sentences)
    assert "12 people" in third.sentences[0].revises.text


def test_two_stories_never_print_the_same_sentence(world):
    configure(world.store, "world", {"words": 200})
    shared = "The government declared a national day of mourning on Monday, its spokesman said."
    bridge, strike = (
        f"{shared} {' '.join(BRIDGE + BRIDGE_LATER)}",
        f"{shared} {' '.join(STRIKE * 2)}",
    )
    work(
        world,
        *reports([bridge, *BRIDGE], name="b"),
        *reports([strike, *STRIKE], name="s"),
        flush=True,
    )
    [summary] = summaries(world)
    assert (len(summary.stories), summary.text.count(shared)) == (2, 1)


def test_a_followed_story_is_always_reported_and_a_muted_one_never(world):
    configure(world.store, "world", {"stories": 1})
    work(world, *MONDAY, flush=True)
    mark_story(world.store, "world", story_of(world, "strike-2-0").id, "followed")
    work(world, *TUESDAY, flush=True)
    assert subjects(summaries(world)[1]) == ["strike"]
    mark_story(world.store, "world", story_of(world, "bridge-2-0").id, "muted")
    news = "The cracked Dunmere swing bridge over the Arlen will reopen in May, the council said."
    work(world, *reports([news], 4, name="bridge"), flush=True)
    assert summaries(world)[2].status == "nothing_new"
    assert [one.verdict for one in history.explain(world.store, "world", 3).stories] == ["muted"]


def test_a_story_of_the_preview_keeps_its_id_and_can_be_muted(world):
    work(world, *MONDAY)
    bridge, strike = preview_open_batch(world.store, "world").summary.stories
    assert [one.id for one in list_stories(world.store, "world")][:2] == [bridge.id, strike.id]
    mark_story(world.store, "world", bridge.id, "muted")
    work(world, flush=True)
    [summary] = summaries(world)
    assert (subjects(summary), summary.stories[0].id) == (["strike", "comet"], strike.id)


def test_stories_that_prove_the_same_merge_and_the_old_id_resolves(world):
    work(world, *reports([OUTAGE, BLAZE], name="tram"), flush=True)
    ids = {one.id for one in list_stories(world.store, "world")}
    assert len(ids) == 2
    mark_story(world.store, "world", max(ids), "followed")
    work(world, *reports(BLAZE_AND_OUTAGE, 3, name="tram"), flush=True)
    [merged] = list_stories(world.store, "world")
    assert (merged.id, merged.documents, merged.mark) == (min(ids), 5, "followed")
    details = show_story(world.store, "world", max(ids))
    assert (details.id, details.aliases) == (merged.id, [max(ids)])
    assert {one.text for one in details.timeline[0].sentences} == {OUTAGE, BLAZE}


def test_a_quiet_story_ends_and_goes_with_retention(world):
    configure(world.store, "world", {"retain": "14d"})
    work(world, *MONDAY, *reports(BRIDGE_LATER, 12, name="bridge"), flush=True)
    old, new = story_of(world, "bridge-2-0"), story_of(world, "bridge-12-0")
    assert (old.status, new.status) == ("ended", "new")
    mark_story(world.store, "world", old.id, "followed")
    work(world, *reports(CHEESE, 30, name="cheese"), flush=True)
    with pytest.raises(NotFoundError):
        show_story(world.store, "world", old.id)
    fields = world.store.scan(TopicKeys("world").space)
    kinds = sorted(name.split(b":")[0] for name in fields if name.startswith((b"s", b"marks")))
    assert kinds == [b"s", b"sb", b"sd", b"story"]


def test_past_the_limit_of_live_stories_the_smallest_end_first(world, monkeypatch):
    monkeypatch.setattr(live, "MAX_LIVE_STORIES", 2)
    work(
        world,
        *MONDAY,
        *TUESDAY,
        *reports([f"{COMET[0]} It is bright."], 3, name="comet"),
        flush=True,
    )
    assert story_of(world, "comet-2-0").id != story_of(world, "comet-3-0").id
    assert story_of(world, "strike-2-0").id == story_of(world, "strike-3-0").id


def test_a_catch_up_keeps_the_stories_apart(world):
    work(world, *MONDAY, *TUESDAY)
    missed = summarise_missed(world.store, "world")
    assert subjects(missed) == ["bridge", "strike"]
    assert [(one.status, one.documents) for one in missed.stories] == [("new", 5), ("new", 3)]
    later = summarise_missed(world.store, "world", after_batch=1)
    assert [(one.status, one.documents) for one in later.stories] == [
        ("continuing", 2),
        ("continuing", 1),
    ]


def test_stories_can_be_switched_on_and_off(world):
    configure(world.store, "world", {"stories": 0})
    work(world, *MONDAY, flush=True)
    configure(world.store, "world", {"stories": 3})
    work(world, *TUESDAY, MONDAY[0] | {"id": "copy"}, flush=True)
    assert summarise_missed(world.store, "world").sections[-1][0] is None
    configure(world.store, "world", {"stories": 0})
    work(world, *reports(quake("Velmora", "Tarsk", 6.4, 12), 4, name="quake"), flush=True)
    assert [(one.status, bool(one.stories)) for one in summaries(world)] == [
        ("update", False),
        ("update", True),
        ("update", False),
    ]


def test_the_usual_limit_on_documents_does_not_cut_a_day_of_stories():
    with_stories = Settings().changed({"stories": 5})
    assert with_stories.max_documents == 50_000
    assert with_stories.changed({"stories": 0}) == Settings()
    assert Settings().changed({"stories": 5, "max_documents": 500}).max_documents == 500
    assert Settings(max_documents=40).changed({"stories": 5}).max_documents == 40


def test_a_mark_on_a_story_of_the_preview_outlives_its_joining_an_earlier_one(world):
    work(world, *reports([OUTAGE], name="tram"), *reports([BLAZE], 3, name="blaze"))
    fire, trams = list_stories(world.store, "world")
    mark_story(world.store, "world", fire.id, "muted")
    work(world, *reports(BLAZE_AND_OUTAGE, 3, name="both"), flush=True)
    assert [(one.id, one.mark) for one in list_stories(world.store, "world")] == [
        (trams.id, "muted")
    ]


def headlines(titles, day=2):
    return [one | {"title": one["text"], "text": ""} for one in reports(titles, day, name="h")]


def test_headlines_that_reword_one_event_are_told_once(world):
    configure(world.store, "world", {"words": 100})
    closing = [
        "Council closes Dunmere swing bridge over cracks",
        "Dunmere swing bridge shut by worried council",
        "Cracks spell trouble for Dunmere swing bridge",
        "Dunmere swing bridge: cracks prompt sudden closure",
        "Elderly Dunmere swing bridge succumbs to cracks",
    ]
    ferry = [
        "Free ferry will carry commuters while Dunmere swing bridge is shut",
        "Dunmere commuters get free ferry beside swing bridge",
    ]
    work(world, *headlines(closing + ferry), flush=True)
    [summary] = summaries(world)
    told = [sentence.text for sentence in summary.sentences]
    assert sorted(one in ferry for one in told) == [False, True]
    candidates = history.explain(world.store, "world", 1).candidates
    assert {one.text for one in candidates if one.verdict == "chosen"} == set(told)


def test_a_poor_headline_never_retitles_a_story_but_later_news_does(world):
    def title_after(titles, day):
        work(world, *headlines(titles, day), flush=True)
        [story] = list_stories(world.store, "world")
        return story.title

    first = title_after(["Council closes Dunmere swing bridge", "Dunmere swing bridge is shut"], 2)
    assert title_after(["Why the council closes Dunmere swing bridge, and what ..."], 5) == first
    reopens = "Council reopens Dunmere swing bridge"
    assert title_after([reopens], 6) == reopens


def test_a_slack_message_heads_each_story_and_keeps_within_its_limits(world):
    work(world, *MONDAY, flush=True)
    [summary] = summaries(world)
    message = json.loads(body_of(summary, "slack", "UTC"))
    headers = [one["text"]["text"] for one in message["blocks"] if one["type"] == "header"]
    assert headers[1:] == [story.title for story in summary.stories]
    assert all(one.text.rstrip(".") in message["text"] for one in summary.sentences)
    notes = [one["elements"][0]["text"] for one in message["blocks"] if one["type"] == "context"]
    assert notes == ["new · 3 outlets", "new · 2 outlets"]

    many = [replace(summary.stories[0], id=str(n), title="<!here> " * 30) for n in range(100)]
    told = [replace(summary.sentences[0], story=one.id) for one in many for _ in range(9)]
    body = body_of(replace(summary, stories=many, sentences=told), "slack", "UTC")
    blocks = json.loads(body)["blocks"]
    assert len(blocks) == 50 and b"<!here>" not in body
    assert max(len(one.get("elements", ())) for one in blocks) == 10


def test_the_demos_mixed_feed_falls_into_its_twelve_stories(scratch):
    told = replay(scratch, mixed_documents(), MIXED_SETTINGS)
    sizes = [len(ids) for _, ids in story_documents(scratch.store, "mixed-feed")]
    assert sizes == [9, 9, 9, 7, 3, 2, 1, 1, 1, 1, 1, 1]
    tolls = (one for summary in told for one in summary.sentences if "Velmora" in one.text)
    assert [one.revises.batch for one in tolls if one.revises] == [1, 2, 4]


def test_a_close_that_another_overtook_is_decided_again_and_logs_no_fault(world):
    configure(world.store, "world", {"retain": "2d"})
    work(world, *MONDAY, *TUESDAY)
    slow = Transaction(world.store)
    topic = require_topic(slow, "world")
    keys = TopicKeys("world")
    TopicContents(slow, "world", "en").collection(topic.progress.open.numbers)
    slow.read([keys.live_stories, *map(keys.document, topic.progress.open.numbers)])
    work(world, *reports(COMET, 20, name="later"), flush=True)
    with pytest.raises(MissingValueError, match="closed the batch meanwhile"):
        rank_so_far(slow, topic)


def test_a_story_with_no_sentence_fit_to_send_is_told_once_by_its_headline(world):
    title = "Council closes Dunmere swing bridge over cracks"
    text = "Well, I think we all saw this coming, didn't we? And honestly, I love it. Don't you?"
    [post] = (one | {"title": f"{title} - Outlet 0"} for one in reports([text], name="post"))
    [again] = (one | {"title": title} for one in reports([f"Oh dear. {text}"], 3, name="post"))
    work(world, post, again, flush=True)
    first, second = summaries(world)
    assert (first.text, first.stories[0].title, second.status) == (title, title, "nothing_new")
