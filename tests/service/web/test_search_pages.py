"""Search and a batch's articles, in the API and on pages."""

from pnr_service.search import indexing
from pnr_service.topics import outlets
from tests.service.story import FERRIES, FIRE, NEWS, SCHOOLS, article, work
from tests.service.web.test_pages import follow, found
from tests.waiting import eventually

ODD = "AT&T and the U.S. Coast Guard told WHO that Haiti’s H1N1 lab in Port-au-Prince was shut."


def test_the_api_searches_and_pages(backend, api):
    work(
        backend, *(article(text, day, id=str(day)) for day, text in enumerate(NEWS, 1)), flush=True
    )
    query = {"q": "port OR smoke", "limit": 2}
    first = api.get("/api/search", params=query).json()
    assert [hit["id"] for hit in first["articles"]] == ["5", "2"]
    assert ([hit["batch"] for hit in first["updates"]], first["complete"]) == ([5, 2], True)
    more = {"kind": "article", "cursor": first["next_articles"]}
    rest = api.get("/api/search", params=query | more).json()
    assert ([hit["id"] for hit in rest["articles"]], rest["updates"]) == (["1"], [])
    assert rest["next_articles"] is None

    page = api.get("/api/topics/harbour/summaries", params=query).json()
    older = api.get("/api/topics/harbour/summaries", params=query | {"cursor": page["next"]}).json()
    assert [one["batch"] for one in page["summaries"] + older["summaries"]] == [5, 2, 1]
    for query, status in (("q=a+OR", 400), ("q=a&topic=no", 404), (f"q=a&cursor={2**63}", 400)):
        assert api.get(f"/api/search?{query}").status_code == status


def test_a_server_indexes_though_no_one_searches(scratch, serve, monkeypatch):
    monkeypatch.setattr(indexing, "_PAUSE_SECONDS", 0.01)
    serve()
    work(scratch, article(FIRE))
    eventually(lambda: scratch.search_index.place_of(("harbour", "article"), 0) is not None)


def test_every_keyword_leads_to_a_marked_hit(scratch, serve):
    work(scratch, article(f"{ODD} {FIRE}", topic="a/b", id="1"), flush=True)
    work(scratch, article(f"{SCHOOLS} {ODD.upper()}", 2, topic="a/b", id="2"))
    api = serve()
    for path in ("", "/documents/1", "/documents/2"):
        page = api.get(f"/topics/a%2Fb{path}")
        chips = found(page, ".keywords a")
        assert len(chips) > 3
        for number, chip in enumerate(chips, 1):
            assert found(follow(api, page, f".keywords li:nth-child({number}) a"), "mark"), chip


def test_a_malformed_search_keeps_what_was_typed(scratch, serve):
    refused = serve().get("/search?q=fire+(court")
    assert (refused.status_code, 'value="fire (court"' in refused.text) == (400, True)
    assert "at character 6" in found(refused, "[role=alert]")[0]


def test_a_batch_lists_its_articles_by_outlet(scratch, serve, monkeypatch):
    monkeypatch.setattr(outlets, "ARTICLES_PER_PAGE", 2)
    work(
        scratch,
        article(FIRE, id="1", url="https://www.gull.example/1", title="Fire <b>"),
        article(FERRIES, id="2", source="Coast Wire"),
        article(FIRE, id="3", source="coast wire", title="Fire <b>"),
        flush=True,
    )
    api = serve()
    page = api.get("/topics/harbour/batches/1")
    assert found(page, ".outlet h3") == ["Coast Wire 2"]
    assert found(page, ".outlet li > a") == [FERRIES, "Fire <b>"]
    assert found(page, ".outlet .quiet") == ["Copy"]
    assert found(follow(api, page, "#articles .pager a"), ".outlet h3") == ["gull.example 1"]
    listed = api.get("/api/topics/harbour/batches/1/articles?page=2").json()
    assert (listed["outlets"][0]["articles"][0]["id"], listed["next"]) == ("1", None)
    assert api.get("/api/topics/harbour/batches/2/articles").status_code == 404
