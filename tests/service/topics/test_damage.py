"""A store that has lost some of a topic, as Redis does when it evicts keys."""

from contextlib import closing

import pytest

from pnr_service.errors import BadInputError
from pnr_service.ports import Change
from pnr_service.runtime.draining import TopicsHeldError, close_open_batches, resume_held
from pnr_service.storage.headers import configure, delete_topic, read_topic
from pnr_service.storage.keys import TopicKeys
from pnr_service.topics.damage import reset_topic
from pnr_service.topics.status import service_status
from tests.service.story import BERTHS, CHARGER, FERRIES, FIRE, SCHOOLS, article, summaries, work

KEYS = TopicKeys("harbour")
LOSSES = {
    "its entries": Change(dropped_spaces={KEYS.space}),
    "its header": Change(writes={KEYS.header: None}),
}


def told(backend, topic):
    return [(one.batch, one.text) for one in summaries(backend) if one.topic == topic]


def both(text, day):
    return article(text, day), article(text, day, "healthy")


@pytest.mark.parametrize("loss", LOSSES)
def test_a_damaged_topic_stops_alone_and_goes_on_after_a_reset(scratch, loss):
    work(scratch, *both(FIRE, 1), *both(FERRIES, 2))
    scratch.store.commit(LOSSES[loss])
    work(scratch, *both(SCHOOLS, 3), *both(CHARGER, 4))
    with pytest.raises(TopicsHeldError, match=r"'harbour' waits: .*pnr topic reset harbour"):
        close_open_batches(scratch)
    assert (len(told(scratch, "healthy")), told(scratch, "harbour")) == (4, [(1, FIRE)])
    damaged, healthy = service_status(scratch, 0.0).topics
    assert (damaged.damaged, damaged.waits_for_model, damaged.held) == (True, False, 2)
    assert "evicts" in damaged.warnings[0] and not healthy.warnings

    configure(scratch.store, "harbour", {"words": 50})
    reset_topic(scratch.store, "harbour")
    assert resume_held(scratch) == []
    work(scratch, article(BERTHS, 5), flush=True)
    assert told(scratch, "harbour") == [(1, FIRE), (2, SCHOOLS), (3, CHARGER), (4, BERTHS)]
    assert read_topic(scratch.store, "harbour").settings.words == 50


def test_held_documents_that_are_lost_too_do_not_block_the_reset(scratch):
    work(scratch, article(FIRE))
    for text, day in ((FERRIES, 2), (SCHOOLS, 3)):
        scratch.store.commit(LOSSES["its entries"])
        work(scratch, article(text, day))
    reset_topic(scratch.store, "harbour")
    close_open_batches(scratch)
    assert told(scratch, "harbour") == [(1, SCHOOLS)]


def test_a_healthy_topic_is_not_reset_and_a_deleted_one_is_not_taken_for_damaged(scratch):
    work(scratch, article(FIRE), flush=True)
    with pytest.raises(BadInputError, match="not damaged"):
        reset_topic(scratch.store, "harbour")
    delete_topic(scratch, "harbour")
    work(scratch, article(FERRIES, 2), flush=True)
    assert told(scratch, "harbour")[-1] == (2, FERRIES)


def test_pages_and_search_go_on_and_a_reset_needs_no_close_to_have_failed(scratch, serve):
    for name in ("harbour", "healthy"):
        configure(scratch.store, name, {"stories": 2})
    work(scratch, *both(FIRE, 1), *both(FERRIES, 2))
    scratch.store.commit(LOSSES["its entries"])
    client = serve()
    assert client.get("/").status_code == 200
    assert "healthy" in client.get("/search", params={"q": "warehouse"}).text
    assert "pnr topic reset" in client.get("/topics/harbour").text
    reset_topic(scratch.store, "harbour")
    assert client.get("/topics/harbour").status_code == 200


def test_the_commands_name_the_topic_and_the_remedy(embedded):
    with closing(embedded.open()) as backend:
        work(backend, *both(FIRE, 1))
        backend.store.commit(LOSSES["its entries"])
    flushed = embedded.run("flush", status=1)
    assert FIRE in flushed.stdout and "`pnr topic reset harbour`" in flushed.stderr
    embedded.run("topic", "reset", "harbour")
    assert "No batch was open" in embedded.run("flush").stderr
