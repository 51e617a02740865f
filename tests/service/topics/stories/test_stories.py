"""A topic with the setting `stories`, from batch to batch."""

import msgspec
import pytest

from pnr_service.errors import NotFoundError
from pnr_service.model.documents import decode_document
from pnr_service.model.settings import Settings
from pnr_service.runtime.replaying import replay
from pnr_service.storage.headers import configure
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics import history
from pnr_service.topics.catch_up import summarise_missed
from pnr_service.topics.preview import preview_open_batch
from pnr_service.topics.stories import live
from pnr_service.topics.stories.listing import list_stories, mark_story, show_story, story_documents
from tests.mixed_news import (
    BRIDGE,
    BRIDGE_LATER,
    CHEESE,
    COMET,
    MONDAY,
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
    outage = "A power failure stopped every tram in Tolvern during the morning rush hour on Monday."
    blaze = "Firefighters put out a blaze at the Harrowgate substation early on Monday."
    both = [
        "The Harrowgate substation blaze caused the power failure that stopped every Tolvern tram.",
        "Tolvern trams stopped in the rush hour as a blaze cut power at Harrowgate substation.",
        "Firefighters say a blaze at Harrowgate substation led to the Tolvern tram power failure.",
    ]
    work(world, *reports([outage, blaze], name="tram"), flush=True)
    ids = {one.id for one in list_stories(world.store, "world")}
    assert len(ids) == 2
    mark_story(world.store, "world", max(ids), "followed")
    work(world, *reports(both, 3, name="tram"), flush=True)
    [merged] = list_stories(world.store, "world")
    assert (merged.id, merged.documents, merged.mark) == (min(ids), 5, "followed")
    details = show_story(world.store, "world", max(ids))
    assert (details.id, details.aliases) == (merged.id, [max(ids)])
    assert {one.text for one in details.timeline[0].sentences} == {outage, blaze}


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
