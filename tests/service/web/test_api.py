import gzip
import json
from urllib.parse import quote

from pnr_service.errors import UnavailableError
from pnr_service.web.links import document_link, topic_link
from tests.service.story import (
    BERTHS,
    CHARGER,
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    article,
    causes,
    lines,
    summaries,
    work,
)
from tests.waiting import eventually

HARBOUR = "/api/topics/harbour"


def texts(summary):
    return {sentence["text"] for sentence in summary["sentences"]}


def test_a_topic_from_its_settings_to_its_deletion(api, backend):
    settings = api.put(HARBOUR, json={"window": "1d", "Max-Documents": 9}).json()["settings"]
    assert (settings["window"], settings["max_documents"], settings["words"]) == ("1d", 9, 100)
    newest_first = [article(SCHOOLS, 3), article(FERRIES, 2), article(FIRE, 1)]
    posted = api.post("/api/documents", json=newest_first)
    assert (posted.status_code, posted.json()) == (202, {"accepted": 3, "rejected": []})
    service = api.get("/api/topics").json()
    assert (service["workers"], service["lag"], len(service["topics"])) == (0, 3, 1)

    assert texts(api.get(f"{HARBOUR}/preview").json()) == {SCHOOLS}
    assert api.get(HARBOUR).json()["open_batch"]["documents"] == 1
    [flushed] = api.post(f"{HARBOUR}/flush").json()["summaries"]
    assert (flushed["batch"], flushed["closed_by"]) == (3, "flush")
    assert api.get(f"{HARBOUR}/preview").json() is None

    first = api.get(f"{HARBOUR}/summaries", params={"limit": 2}).json()
    rest = api.get(f"{HARBOUR}/summaries", params={"cursor": first["next"]}).json()
    assert rest["next"] is None
    listed = [summary["id"] for summary in first["summaries"] + rest["summaries"]]
    assert listed == [summary.id for summary in reversed(summaries(backend))]
    found = api.get(f"{HARBOUR}/summaries", params={"q": "SMOKE ferries"}).json()
    assert [summary["batch"] for summary in found["summaries"]] == [2]

    assert texts(api.get(f"{HARBOUR}/catch-up?since=2026-03-02").json()) == {FERRIES, SCHOOLS}
    assert texts(api.get(f"{HARBOUR}/catch-up?after_batch=2").json()) == {SCHOOLS}
    [candidate] = api.get(f"{HARBOUR}/batches/2").json()["candidates"]
    assert (candidate["text"], candidate["verdict"]) == (FERRIES, "chosen")

    assert api.delete(HARBOUR).status_code == 204
    assert api.get(HARBOUR).json() == {"error": "there is no topic 'harbour'"}


def test_each_layout_of_documents_is_taken_and_each_rejection_named(api, backend):
    url = "/api/documents"
    assert api.post(url, content=json.dumps(article(FIRE), indent=2)).json()["accepted"] == 1
    assert api.post(f"{url}?topic=harbour", json={"text": FERRIES}).json()["accepted"] == 1
    packed = gzip.compress(lines(article(SCHOOLS), article(CHARGER)).encode())
    assert (
        api.post(url, content=packed, headers={"Content-Encoding": "gzip"}).json()["accepted"] == 2
    )

    mixed = api.post(url, content=lines({"topic": "harbour"}, article(BERTHS)) + "{broken\n")
    assert (mixed.status_code, mixed.json()["accepted"]) == (202, 1)
    empty, broken = mixed.json()["rejected"]
    assert (empty["index"], empty["cause"]) == (0, "the document has no text, html or title")
    assert (broken["index"], broken["origin"]) == (2, "request line 3")
    assert sorted(causes(backend)) == sorted([empty["cause"], broken["cause"]])
    assert empty["cause"] in api.get("/rejected?topic=harbour").text
    assert api.get("/api/topics").json()["lag"] == 5


def test_every_legal_name_and_id_is_reachable(api, backend):
    names = ["a/b", "..", "%2F", "-", "a/summaries", "https://x.example/?a=1&b#c", "港の火事 1+1"]
    work(backend, *(article(FIRE, topic=name, id=name, title=name) for name in names), flush=True)
    for name in names:
        by_query = api.get("/api/topics/-/documents/-", params={"topic": name, "id": name}).json()
        assert (by_query["topic"], by_query["id"]) == (name, name)
        if name != "..":
            encoded = quote(name, safe="")
            assert api.get(f"/api/topics/{encoded}").json()["topic"] == name
            assert api.get(f"/api/topics/{encoded}/documents/{encoded}").json() == by_query
        for link in (topic_link(name), topic_link(name, "/batches/1"), document_link(name, name)):
            assert "warehouse" in api.get(link).raise_for_status().text


def test_probes_and_metrics_with_a_worker(backend, serve):
    api = serve(backend, worker=True)
    api.post("/api/documents", json=article(FIRE))
    eventually(lambda: api.get("/readyz").status_code == 200)
    api.post(f"{HARBOUR}/flush")
    metrics = api.get("/metrics").text
    assert 'pnr_summaries_total{status="update"} 1.0' in metrics
    assert "pnr_workers 1.0" in metrics


def test_without_a_worker_no_metric_suggests_a_stalled_one(serve):
    api = serve()
    assert api.get("/readyz").status_code == api.head("/healthz").status_code == 200
    metrics = api.get("/metrics").text
    assert "pnr_workers 0.0" in metrics
    assert "pnr_ready" not in metrics


def test_an_outage_is_a_503_and_passes(scratch, serve, monkeypatch):
    def fail(*_):
        raise UnavailableError("the store is away")

    api = serve()
    with monkeypatch.context() as patch:
        patch.setattr(scratch.store, "read", fail)
        reply = api.get(f"{HARBOUR}/summaries")
        assert (reply.status_code, reply.json()) == (503, {"error": "the store is away"})
        eventually(lambda: api.get("/readyz").status_code == 503)
        assert api.get("/healthz").status_code == api.get("/metrics").status_code == 200
    eventually(lambda: api.get("/readyz").status_code == 200)


def test_a_document_comes_with_keywords_and_key_paragraphs(scratch, serve):
    text = "\n\n".join(NEWS)
    work(scratch, article(text, id="w", title="Warehouse fire"), flush=True)
    work(scratch, article(f"{FIRE} The quay is safe again.", 2, id="w"), flush=True)
    api = serve()
    first = api.get(f"{HARBOUR}/documents/w", params={"batch": 1, "ratio": 0.5}).json()
    assert [paragraph["text"] for paragraph in first["all_paragraphs"]] == NEWS
    assert len(first["paragraphs"]) == 3
    assert all(NEWS[one["index"]] == one["text"] for one in first["paragraphs"])
    assert any("warehouse" in keyword.lower() for keyword in first["keywords"])
    assert api.get(f"{HARBOUR}/documents/w").json()["batch"] == 2


def test_bad_requests_name_their_cause_and_change_nothing(scratch, serve):
    work(scratch, article(FIRE), flush=True)
    api = serve()
    before = api.get(HARBOUR).json()
    packed = {"Content-Encoding": "gzip"}
    too_large = b" " * (16 * 2**20 + 1)
    for request, options, status, cause in [
        ("POST /api/documents", {}, 400, "must be a JSON document"),
        ("POST /api/documents", {"content": "<html>fire</html>"}, 400, "must be a JSON document"),
        ("POST /api/documents", {"json": {"text": FIRE}}, 400, "has no topic"),
        ("POST /api/documents", {"content": "{}\n" * 1001}, 400, "1,000 bad documents"),
        ("POST /api/documents", {"content": too_large}, 413, "16 MiB"),
        ("POST /api/documents", {"content": iter([too_large])}, 413, "16 MiB"),
        (
            "POST /api/documents",
            {"content": gzip.compress(too_large), "headers": packed},
            413,
            "16 MiB",
        ),
        ("POST /api/documents", {"content": "{}", "headers": packed}, 400, "gzip"),
        ("POST /api/documents", {"headers": {"Content-Encoding": "br"}}, 415, "'br'"),
        (f"PUT {HARBOUR}", {"json": {"words": 5, "window": "7h"}}, 400, "must divide a day"),
        (f"PUT {HARBOUR}", {"json": {"words": 5, "webhook": "ftp://x"}}, 400, "http://"),
        (f"PUT {HARBOUR}", {"json": {"webhook": {"url": 3}}}, 400, "bad webhook"),
        (f"PUT {HARBOUR}", {"json": {"colour": 1}}, 400, "unknown setting 'colour'"),
        (f"PUT {HARBOUR}", {"json": []}, 400, "JSON object"),
        ("PUT /api/topics/a%00b", {"json": {}}, 400, "control characters"),
        (f"GET {HARBOUR}/summaries?limit=0", {}, 400, "limit"),
        (f"GET {HARBOUR}/catch-up", {}, 400, "since"),
        (f"GET {HARBOUR}/catch-up?since=03/04/2026", {}, 400, "ambiguous"),
        (f"GET {HARBOUR}/batches/two", {}, 400, "integer"),
        (f"GET {HARBOUR}/batches/2", {}, 404, "batches 1 to 1"),
        (f"GET {HARBOUR}/documents/lost", {}, 404, "no document 'lost'"),
        (f"GET {HARBOUR}/documents/w?ratio=nan", {}, 400, "ratio"),
        ("POST /api/topics/other/flush", {}, 404, "no topic 'other'"),
        ("GET /api/events?after=yesterday", {}, 400, "Last-Event-ID"),
        ("PATCH /api/topics", {}, 405, "Not Allowed"),
    ]:
        reply = api.request(*request.split(), **options)
        assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text
    assert api.get(HARBOUR).json() == before


def test_openapi_describes_the_routes_and_its_references_resolve(serve):
    schema = serve().get("/openapi.json").json()

    def references(node):
        if isinstance(node, dict):
            yield from [node["$ref"]] if "$ref" in node else []
            node = list(node.values())
        for child in node if isinstance(node, list) else []:
            yield from references(child)

    known = {f"#/components/schemas/{name}" for name in schema["components"]["schemas"]}
    assert "#/components/schemas/Summary" in set(references(schema)) <= known
    assert {"/api/documents", "/api/events", "/api/topics/{topic}/documents/{id}"} <= {
        *schema["paths"]
    }
    assert set(schema["paths"]["/api/topics/{topic}"]) == {"get", "put", "delete"}
