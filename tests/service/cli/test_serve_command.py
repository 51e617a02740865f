import re
import subprocess
from contextlib import closing

import httpx

from pnr_service.ports import Change
from pnr_service.storage.keys import ATTACHED
from pnr_service.web import serving
from tests.service.story import FIRE, article
from tests.waiting import eventually

TOKEN = "a-long-enough-test-token"


def start(installation, *arguments):
    process = installation.start(*arguments, "--port", 0, stderr=subprocess.PIPE)
    line = next(line for line in process.stderr if "http://" in line)
    address = re.search(r"http://[\d.:]+", line)[0]
    return process, httpx.Client(base_url=address, timeout=60, trust_env=False)


def test_sigterm_ends_open_streams_cleanly_and_no_secret_is_logged(installation, tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    installation.environment["PNR_TOKEN_FILE"] = "token"
    process, api = start(installation, "serve")
    with api:
        assert api.get("/topics/harbour/feed.atom?key=a-feed-key").status_code == 401
        api.headers["Authorization"] = f"Bearer {TOKEN}"
        with api.stream("GET", "/api/events") as stream:
            api.post("/api/documents", json=article(FIRE))
            api.post("/api/topics/harbour/flush").raise_for_status()
            received = stream.iter_lines()
            assert any(FIRE in line for line in received)
            process.terminate()
            # A stream that was cut off, and not ended, would raise here.
            assert not any(received)
    log = process.stderr.read()
    assert process.wait() == 0
    assert not any(text in log for text in (TOKEN, "a-feed-key", "error", "Traceback")), log


def test_a_dead_worker_stops_the_server(embedded):
    process, api = start(embedded, "serve")
    with api, closing(embedded.open()) as backend:
        eventually(lambda: api.get("/readyz").status_code == 200)
        backend.store.commit(Change(writes={ATTACHED: None}))
        assert process.wait() == 1
    assert re.search("error: the worker stopped: .*--rebuild", process.stderr.read())


def test_it_refuses_to_start_unguarded_or_on_a_taken_port(embedded):
    with serving.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        unguarded = embedded.run("serve", "--host", "0.0.0.0", "--port", port, status=2)
        assert "PNR_TOKEN" in unguarded.stderr
        assert (
            f"listen on 127.0.0.1:{port}" in embedded.run("serve", "--port", port, status=1).stderr
        )


def test_the_demo_plays_the_same_story_into_the_dashboard(embedded):
    printed = re.findall(r'"id":"(\w+)"', embedded.run("demo", "--format", "jsonl").stdout)
    process, api = start(embedded, "demo", "--serve", "--seconds", 0.5)
    with api:
        url = f"/api/topics/{api.get('/api/topics').json()['topics'][0]['topic']}/summaries"
        eventually(lambda: len(api.get(url).json()["summaries"]) == len(printed))
        assert [one["id"] for one in reversed(api.get(url).json()["summaries"])] == printed
        eventually(lambda: "Wildfire spreads across Harrow Moor" in api.get("/").text)
    assert any("The story has ended" in line for line in process.stderr)
