"""An id that is published again and again, as a live blog is."""

import random

import pytest

from pnr_service.model.identity import WHOLE_VERSIONS, Version, marks_in
from pnr_service.search.finding import search
from pnr_service.storage.headers import configure, read_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.storage.transaction import Transaction
from pnr_service.storage.versions import Versions
from pnr_service.topics import history
from tests.service.story import FIRE, article, summaries, work

KEYS = TopicKeys("harbour")
START = 1_772_000_000


def post(n):
    return f"The ship Vessel{n} unloaded its cargo{n} at the pier{n} before the storm{n} came."


def blog(n, step=1):
    """Its version after this post, with the newest on top."""
    text = "\n\n".join(map(post, range(n, -1, -1)))
    return article(text, id="live", title="Port Selden live", published=START + step * n)


def documents(backend):
    return read_topic(backend.store, "harbour").progress.next_document


def test_the_text_that_is_stored_grows_as_the_blog_does(scratch):
    def stored_text():
        entries = scratch.store.scan(KEYS.space).items()
        return sum(len(value) for name, value in entries if name.startswith((b"x:", b"iw:")))

    work(scratch, *map(blog, range(50)))
    early = stored_text()
    work(scratch, *map(blog, range(50, 150)))
    assert stored_text() < 3 * early
    assert stored_text() < 3 * len(blog(149)["text"])


def test_what_a_revision_reads_and_writes_does_not_grow(scratch, monkeypatch):
    def ticker(numbers):
        return (article(post(n), id="live", published=START + n) for n in numbers)

    def traffic_of(numbers):
        sizes, read, commit = [], scratch.store.read, scratch.store.commit
        with monkeypatch.context() as patch:
            patch.setattr(scratch.store, "read", lambda keys: note(sizes, read(keys)))
            patch.setattr(
                scratch.store,
                "commit",
                lambda one: commit(one) and note(sizes, one.writes.values()),
            )
            for one in ticker(numbers):
                work(scratch, one)
        return sum(sizes)

    def note(sizes, values):
        sizes.extend(len(value or b"") for value in values)
        return values or [True]

    configure(scratch.store, "harbour", {"window": "1d", "max_documents": 10_000})
    work(scratch, *ticker(range(32)))
    early = traffic_of(range(32, 48))
    work(scratch, *ticker(range(48, 480)))
    assert traffic_of(range(480, 496)) < 1.1 * early


@pytest.mark.parametrize("new_analyser", [False, True])
def test_no_version_or_sentence_is_forgotten(scratch, monkeypatch, new_analyser):
    work(scratch, *map(blog, range(70)), flush=True)
    if new_analyser:
        monkeypatch.setattr("pnr_service.storage.contents.ANALYSER_VERSION", 999)
    shuffled = blog(70) | {"text": f"{post(3)} {post(40)} {post(69)} {post(20)}"}
    withdrawn = blog(0) | {"text": FIRE, "published": START - 86_400}
    work(scratch, *map(blog, (0, 5, 20, 69)), shuffled, withdrawn)
    assert documents(scratch) == 70
    work(scratch, blog(70), flush=True)
    assert (summaries(scratch)[-1].counts.sentences, documents(scratch)) == (1, 71)


def test_each_post_can_still_be_found_and_read(scratch):
    configure(scratch.store, "harbour", {"max_documents": 10})
    work(scratch, *map(blog, range(70)), flush=True)

    def text(**options):
        return history.source_document(scratch.store, "harbour", "live", **options).text

    assert text() == blog(69)["text"]
    assert text(batch=1) == blog(WHOLE_VERSIONS - 1)["text"]
    assert text(batch=3, holding=post(24)) == post(24)
    for n in (24, 31, 32, 69):
        [hit] = search(scratch, f"Vessel{n}").articles
        assert (hit.id, hit.batch) == ("live", n // 10 + 1)


def test_nothing_of_an_id_outlives_its_retention(scratch):
    configure(scratch.store, "harbour", {"retain": "1d", "max_documents": 25})
    work(scratch, *map(blog, range(70)))
    work(scratch, article(FIRE, id="other", published=START + 10 * 86_400), flush=True)
    kinds = [name.partition(b":")[0] for name in scratch.store.scan(KEYS.space)]
    assert [kind for kind in kinds if kind.startswith(b"i")] == [b"i"]


@pytest.mark.parametrize("seed", range(3))
def test_pages_of_versions_behave_as_one_list(scratch, seed):
    rng, plain, ever = random.Random(seed), [], []
    for number in range(0, 600, 2):
        transaction = Transaction(scratch.store)
        versions, chance = Versions(transaction, KEYS, "live"), rng.random()
        if plain and chance < 0.03:
            last = rng.randrange(plain[0].document, number)
            versions.expire(last)
            plain = [one for one in plain if one.document > last]
        elif plain and chance < 0.05:
            versions.rewrite(plain)
        else:
            ever.append(Version(number, 1, rng.randbytes(16), rng.randbytes(16), "", number))
            versions.extend(ever[-1:])
            plain.append(ever[-1])
        assert transaction.commit()

        versions, some = Versions(Transaction(scratch.store), KEYS, "live"), rng.choice(ever)
        assert versions.all() == plain
        assert not plain or (versions.first(), versions.latest_date) == (
            plain[0],
            plain[-1].published,
        )
        assert versions.has_content(some.content) == (some in plain)
        assert (set(marks_in(some)) <= versions.known(marks_in(some))) == (some in plain)
        later = [one for one in plain if one.document >= some.document]
        assert versions.from_document(some.document) == later[:2]
