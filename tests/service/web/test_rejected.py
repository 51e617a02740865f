from pnr_service.runtime import rejected_pages
from pnr_service.runtime.follower import Follower
from pnr_service.storage.headers import configure, delete_topic
from pnr_service.storage.publishing import rejection_counts
from tests.service.story import FERRIES, FIRE, SCHOOLS, article, causes, lines, work
from tests.service.web.forms import follow, found, press


def bad(count, topic="harbour"):
    return [article("", topic=topic, id=f"{topic}-{number}") for number in range(count)]


def test_a_rejection_is_retried_or_dismissed_once(backend, api):
    configure(backend.store, "harbour", {"retain": "2d"})
    work(backend, article(FIRE, 9), *bad(1), article(FERRIES, 1))
    page = api.get("/rejected")
    assert "would be rejected again" in found(press(api, page, "Retry"), "[role=alert]")[0]
    configure(backend.store, "harbour", {"retain": "30d"})
    assert found(press(api, page, "Retry"), ".outcome") == ["Sent 1 document again."]
    assert FERRIES in api.get("/topics/harbour/preview").text
    press(api, page, "Dismiss")
    assert rejection_counts(backend.store) == {"harbour": 1}
    assert found(press(api, api.get("/rejected"), "Dismiss"), "h2") == ["Nothing is rejected"]
    assert causes(backend) == []

    work(backend, f'{{"text": "{SCHOOLS}"}}'.encode())
    press(api, api.get("/rejected"), "Retry", into="schools")
    assert SCHOOLS in api.get("/topics/schools/preview").text


def test_rejections_go_with_their_topic_or_all_at_once_but_later_ones_show(backend, api):
    configure(backend.store, "harbour", {})
    work(backend, *bad(3), *bad(2, "quay"), b"no topic")
    delete_topic(backend, "harbour")
    assert len(causes(backend)) == len(found(api.get("/rejected"), ".rejection")) == 3
    asked = press(api, api.get("/rejected?topic=quay"), "Dismiss all")
    assert "2 rejected documents" in asked.text
    press(api, asked, "Dismiss all")
    assert rejection_counts(backend.store) == {"": 1}
    work(backend, *bad(1, "quay"))
    assert len(causes(backend)) == len(found(api.get("/rejected"), ".rejection")) == 2


def test_pages_list_each_rejection_once(backend, api):
    work(backend, *bad(70), *bad(30, "quay"), *bad(10, "ferries"))
    pages = [api.get("/rejected")]
    while found(pages[-1], "[rel=next]"):
        pages.append(follow(api, pages[-1], "[rel=next]"))
    listed = [payload for page in pages for payload in found(page, "pre")]
    assert (len(pages), len(listed), len(set(listed))) == (3, 110, 110)


def test_a_page_reads_only_the_end_of_a_long_log(scratch, serve, monkeypatch):
    work(scratch, *bad(1, "quay"))
    work(scratch, *bad(2000))
    api, read, real = serve(), [], Follower.read

    def counting(self, timeout):
        read.extend((reading := real(self, timeout)).messages)
        return reading

    monkeypatch.setattr(Follower, "read", counting)
    monkeypatch.setattr(rejected_pages, "MOST_RECORDS", 1000)
    assert "harbour-1999" in found(api.get("/rejected"), "pre")[0]
    assert len(read) == 50
    empty = api.get("/rejected?topic=quay")
    assert found(empty, "h2") == ["None in this part of the log"]
    assert "quay-0" in follow(api, empty, "[rel=next]").text


def test_the_command_clears_one_or_all(embedded):
    embedded.run("publish", "-", stdin=lines(*bad(3), *bad(1, "quay")), status=3)
    first = embedded.run("rejected", "list", "--format", "jsonl").stdout.split('"id":"')[1][:12]
    assert "Dismissed 1 rejection." in embedded.run("rejected", "clear", first).stderr
    embedded.run("rejected", "clear", first, status=1)
    assert "Dismissed 3 rejections." in embedded.run("rejected", "clear").stderr
