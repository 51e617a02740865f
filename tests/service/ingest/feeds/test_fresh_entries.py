import pytest

from pnr_service.ingest.feeds.fresh_entries import REMEMBERED_PAST_ENTRIES, fresh_entries
from pnr_service.ingest.files.records import Source
from pnr_service.model import rules
from pnr_service.model.dates import parse_instant
from pnr_service.model.settings import Settings
from pnr_service.model.windows import window_at
from pnr_service.storage.feeds import Subscription

NOW = parse_instant("2026-03-02T12:30Z")
HOUR = 3600


def entry(name, hours_ago=None, text="Fire."):
    published = "" if hours_ago is None else str(NOW - hours_ago * HOUR)
    return Source("feed", "port").accept_fields({"id": name, "published": published, "text": text})


def poll(entries, seen=None, retain="90d", progress=None, **options):
    subscription = Subscription(topic="port", started=seen is not None, **options)
    return fresh_entries(entries, subscription, seen or b"", Settings(retain=retain), progress, NOW)


def ids(choice):
    return [document.id for document in choice.documents]


def batch_sizes(documents, settings):
    progress, sizes = None, []
    for document in documents:
        placement = rules.place(progress, settings, document.published, NOW)
        if placement.fit == "next":
            sizes.append(0)
        sizes[-1] += 1
        progress = rules.admit(
            progress, settings, placement, arrival=NOW, sentences=1, is_copy=False
        )
    return sizes


def test_a_first_poll_makes_one_batch_of_the_last_day():
    choice = poll([entry(str(hours), hours + 0.1) for hours in range(48)])
    assert sorted(map(int, ids(choice))) == list(range(24))
    assert batch_sizes(choice.documents, Settings()) == [23, 1]
    assert all(each.published == NOW - (int(each.id) + 0.1) * HOUR for each in choice.documents)


def test_a_first_poll_sends_nothing_that_a_short_retention_would_reject():
    choice = poll([entry(str(hours), hours) for hours in range(1, 20)], retain="3h")
    assert batch_sizes(choice.documents, Settings(retain="3h")) == [4]


def test_a_first_poll_of_a_quiet_feed_takes_the_newest_match():
    entries = [entry("a", 50, "Rain."), entry("b", 90), entry("c", 70)]
    assert ids(poll(entries)) == ["a"]
    assert ids(poll(entries, match="fire")) == ["c"]


def test_undated_entries_count_as_new_and_go_last():
    assert ids(poll([entry("c"), entry("b"), entry("a", 2), entry("old", 99)])) == ["a", "b", "c"]


def test_a_backfill_takes_all_that_the_topic_retains_oldest_first():
    entries = [entry("a", 1), entry("b", 500), entry("c", 100)]
    assert ids(poll(entries, backfill=True)) == ["b", "c", "a"]
    progress = rules.Progress(NOW, window_at(NOW, Settings()))
    assert ids(poll(entries, backfill=True, retain="7d", progress=progress)) == ["c", "a"]


def test_later_polls_take_new_and_edited_entries_but_none_passed_over():
    first = poll([entry("a", 1), entry("b", 2), entry("old", 99)])
    edited = [entry("new", 0), entry("a", 1), entry("b", 2, "Edit."), entry("old", 99, "Edit.")]
    second = poll(edited, first.seen)
    assert ids(second) == ["b", "new"]
    assert ids(poll(edited, second.seen)) == []


def test_a_bad_entry_is_rejected_once():
    entries = [entry("empty", 1, "")]
    first = poll(entries)
    assert (len(first.rejections), len(poll(entries, first.seen).rejections)) == (1, 0)


def test_memory_is_bounded_yet_covers_the_whole_feed_and_the_recent_past():
    seen = b""
    pages = [[entry(f"{page}-{n}", 1) for n in range(1200)] for page in range(3)]
    for page in pages:
        seen = poll(page, seen).seen
    assert len(seen) == 8 * (1200 + REMEMBERED_PAST_ENTRIES)
    assert ids(poll(pages[2] + pages[1][:REMEMBERED_PAST_ENTRIES], seen)) == []


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("HARBOUR", True),
        ("fire harbour", True),
        ("fires, flood", True),
        ("harbour flood", False),
        ("arbour", False),
        ("港口", True),
        ("火", True),
        ("洪水", False),
        ("fire -quay", False),
        # Not well formed, but a store may hold them.
        ('(harbour "fire', True),
        ("flood), quay -", True),
        ("harbour (flood", False),
    ],
)
def test_matching(words, expected):
    found = poll([entry("a", 1, "Harbour's quay. Fire! 港口发生火灾")], match=words)
    assert (ids(found), found.matched, found.filtered) == (["a"] * expected, expected, not expected)
