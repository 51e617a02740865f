import base64
import hmac
import json
import re
import threading
import time

import pytest
from msgspec.structs import replace

from pnr_service.delivery.webhooks.payloads import body_of
from pnr_service.delivery.webhooks.sender import WebhookSender
from pnr_service.delivery.webhooks.targets import change_webhook
from pnr_service.errors import BadInputError
from pnr_service.net.client import WebClient
from pnr_service.runtime.supervisor import supervised
from pnr_service.storage import webhooks
from pnr_service.storage.headers import change_settings, delete_topic
from pnr_service.storage.leases import Lease
from pnr_service.storage.transaction import transact
from pnr_service.storage.webhooks import WEBHOOKS
from tests.service.story import (
    FERRIES,
    FIRE,
    NEWS,
    SCHOOLS,
    article,
    json_lines,
    lines,
    summaries,
    work,
)
from tests.waiting import eventually


def hook(backend, url, topic="harbour", **options):
    """Returns the secret."""
    changes = {"url": url, "allow_private": True} | options
    return transact(
        backend.store, lambda one: change_webhook(one, change_settings(one, topic, {}), changes)
    )


def batches(site, path="/hook"):
    return [json.loads(request.body)["batch"] for request in site.hits(path)]


def is_signed(request, secret):
    headers = request.headers
    signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + request.body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    return headers["Webhook-Signature"] == f"v1,{base64.b64encode(digest).decode()}"


def test_later_updates_are_signed_and_retried_in_order_from_a_stored_position(backend, site):
    work(backend, article(FIRE, 1), flush=True)
    secret = hook(backend, site.serve("/hook", status=500))
    work(backend, article(FERRIES, 2), article(FERRIES, 3, id="c"), article(SCHOOLS, 4), flush=True)

    def restart_after(seconds):
        WebhookSender(backend.store, clock=lambda: started + seconds).deliver_due()
        return batches(site)

    started = time.time()
    assert restart_after(0) == restart_after(1.9) == [2]
    assert restart_after(2.1) == restart_after(6) == [2, 2]
    site.serve("/hook", status=429, headers={"Retry-After": "100"})
    assert restart_after(7) == restart_after(106) == [2, 2, 2]
    assert "429" in WEBHOOKS.read(backend.store, "harbour").last_error
    site.serve("/hook", status=204)
    assert restart_after(108) == restart_after(999) == [2, 2, 2, 2, 4]

    assert all(is_signed(request, secret) for request in site.requests)
    assert site.requests[-1].headers["Webhook-Id"] == summaries(backend)[-1].id
    assert WEBHOOKS.read(backend.store, "harbour").failing_since is None
    delete_topic(backend, "harbour")
    assert WEBHOOKS.all(backend.store) == []


def test_quiet_batches_are_sent_when_asked_for(scratch, site):
    hook(scratch, site.serve("/hook"), nothing_new=True)
    work(scratch, article(FIRE, 1), article(FIRE, 2, id="copy"), flush=True)
    WebhookSender(scratch.store).deliver_due()
    assert [json.loads(one.body)["status"] for one in site.requests] == ["update", "nothing_new"]


def test_several_senders_deliver_each_update_once(scratch, site):
    hook(scratch, site.serve("/hook"))
    work(scratch, *(article(text, day) for day, text in enumerate(NEWS, 1)), flush=True)
    senders = [threading.Thread(target=WebhookSender(scratch.store).deliver_due) for _ in range(4)]
    for sender in senders:
        sender.start()
    for sender in senders:
        sender.join()
    assert batches(site) == [1, 2, 3, 4, 5, 6]


def test_a_dead_senders_lease_runs_out(scratch, site):
    hook(scratch, site.serve("/hook"))
    work(scratch, article(FIRE), flush=True)
    now = time.time()
    assert Lease(WEBHOOKS, scratch.store, "harbour", lambda: now).claim(bool)
    WebhookSender(scratch.store).deliver_due()
    assert batches(site) == []
    WebhookSender(scratch.store, clock=lambda: now + webhooks.LEASE_SECONDS).deliver_due()
    assert batches(site) == [1]


def test_receivers_that_never_answer_hold_up_no_other(scratch, site):
    def hang(_):
        site.closing.wait()

    dead = [f"dead-{number}" for number in range(10)]
    for topic in dead:
        hook(scratch, site.serve("/dead", hang), topic)
    hook(scratch, site.serve("/hook"))
    work(scratch, *(article(FIRE, topic=topic) for topic in dead), flush=True)
    with supervised({"sender": WebhookSender(scratch.store).run}, threading.Event()):
        eventually(lambda: len(site.hits("/dead")) == len(dead))
        work(scratch, article(FIRE), flush=True)
        eventually(lambda: batches(site) == [1])
        assert not any(one.failures for one in WEBHOOKS.all(scratch.store))
    assert not any(one.lease for one in WEBHOOKS.all(scratch.store))


def test_text_stays_text_in_slack(scratch, site):
    hook(scratch, site.serve("/hook"), format="slack")
    title = "Port *closed* <!channel> & <https://x.example|ferries> halted by warehouse fire"
    link = "https://coast.example/a|b><!here>?x=1&y=2"
    work(scratch, article(FIRE), flush=True)
    WebhookSender(scratch.store).deliver_due()
    [summary] = summaries(scratch)
    assert [one.body for one in site.requests] == [body_of(summary, "slack", "UTC")]

    def in_slack(text, count, **fields):
        sentences = [replace(summary.sentences[0], text=text, **fields)] * count
        return json.loads(body_of(replace(summary, text=text, sentences=sentences), "slack", "UTC"))

    message = in_slack(title, 1, source="<@U1>", url=link)
    long = in_slack("Quay & berths " * 400, 60, url="javascript:go()")
    assert len(long["blocks"]) <= 50
    escaped = title.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert (message["text"].endswith(escaped), message["mrkdwn"]) == (True, False)
    _, section, context = message["blocks"]
    assert section["text"] == {"type": "plain_text", "text": escaped, "emoji": False}
    assert [element["text"] for element in context["elements"]] == [
        "&lt;@U1&gt;",
        "<https://coast.example/a%7Cb%3E%3C%21here%3E?x=1&amp;y=2|Read the source>",
    ]
    assert "javascript" not in json.dumps(long)
    assert all(len(block["text"]["text"]) <= 3000 for block in long["blocks"] if "text" in block)


def test_private_addresses_and_redirects_are_refused(scratch, site):
    with pytest.raises(BadInputError, match="--allow-private"):
        hook(scratch, site.serve("/hook"), allow_private=False)
    hook(scratch, f"http://hooks.example:{site.port}/hook", allow_private=False)
    hook(scratch, site.serve("/moved", status=307, headers={"Location": "/hook"}), "other")
    work(scratch, article(FIRE), article(FIRE, topic="other"), flush=True)
    WebhookSender(scratch.store, client=WebClient(resolver=lambda _: ["127.0.0.1"])).deliver_due()
    assert [request.path for request in site.requests] == ["/moved"]
    assert "not a public address" in WEBHOOKS.read(scratch.store, "harbour").last_error


def test_the_api_gives_the_secret_once_and_trusts_no_more_than_its_server(scratch, serve, site):
    url, topic = site.serve("/hook"), "/api/topics/harbour"
    refused = serve().put(topic, json={"webhook": {"url": url, "allow_private": True}})
    assert "--allow-private" in refused.json()["error"]

    api = serve(allow_private=True)
    secret = api.put(topic, json={"webhook": url}).json()["webhook"]["secret"]
    work(scratch, article(FIRE), flush=True)
    eventually(lambda: api.get(topic).json()["webhook"]["position"] == 1)
    assert [is_signed(request, secret) for request in site.requests] == [True]
    assert not any(secret in api.get(path).text for path in (topic, "/topics/harbour/settings"))
    assert api.put(topic, json={"webhook": None}).json()["webhook"] is None


def test_the_commands_set_deliver_export_and_import(embedded, site):
    token = "T0k3n" * 5
    url = site.serve(f"/hook/{token}")
    made = embedded.run("topic", "set", "harbour", "--webhook", url, "--allow-private")
    secret = re.search(r"whsec_\S+", made.stderr)[0]
    embedded.run("publish", "-", stdin=lines(article(FIRE)))
    embedded.run("worker", "--drain", "--flush")
    assert [is_signed(request, secret) for request in site.requests] == [True]

    exported = embedded.run("topic", "export").stdout
    assert not any(hidden in exported + made.stdout for hidden in (token, secret))
    assert "warning" not in embedded.run("topic", "import", stdin=exported).stderr
    [entry] = json_lines(exported)
    whole = entry | {"topic": "whole", "webhook": entry["webhook"] | {"url": site.url("/plain")}}
    imported = embedded.run("topic", "import", stdin=lines(entry | {"topic": "copy"}, whole))
    assert re.search(r"copy: .*\*\*\*.*\n.*whole .* whsec_", imported.stderr)

    backend = embedded.open()
    urls = {one.topic: one.target.url for one in WEBHOOKS.all(backend.store)}
    backend.close()
    assert urls == {"harbour": url, "whole": site.url("/plain")}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("invalid_blocks\x1b\n", "invalid_blocks"),
        ("<title>Error</title><pre>Cannot POST /T0k3nT0k3nT0k3nT0k3n</pre>", "Cannot POST /***"),
        ("x" * 9000, "x" * 199 + "…"),
    ],
    ids=["words", "a page", "long"],
)
def test_a_refusal_gives_the_receivers_reason(scratch, site, body, reason):
    hook(scratch, site.serve("/T0k3nT0k3nT0k3nT0k3n", body, status=400))
    work(scratch, article(FIRE), flush=True)
    WebhookSender(scratch.store).deliver_due()
    assert WEBHOOKS.read(scratch.store, "harbour").last_error.endswith(f"400 Bad Request: {reason}")


@pytest.mark.parametrize(
    ("secret", "keys"),
    [("c2VjcmV0cw==", [b"secrets", b"c2VjcmV0cw=="]), ("not base64!", [b"not base64!"])],
)
def test_a_secret_without_its_prefix_is_good_for_either_reading(scratch, site, secret, keys):
    changes = {"url": site.serve("/hook"), "allow_private": True}
    transact(
        scratch.store,
        lambda one: change_webhook(one, change_settings(one, "harbour", {}), changes, secret),
    )
    work(scratch, article(FIRE), flush=True)
    WebhookSender(scratch.store).deliver_due()
    [(_, _, headers, body)] = site.requests
    signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
    digests = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    assert headers["Webhook-Signature"].split() == [f"v1,{digest}" for digest in digests]


def test_an_answer_whose_body_never_ends_counts_by_its_status(scratch, site):
    def endless(request):
        request.send_response(200)
        request.send_header("Transfer-Encoding", "chunked")
        request.end_headers()
        site.closing.wait()

    hook(scratch, site.serve("/hook", endless))
    work(scratch, article(FIRE, 1), article(FERRIES, 2), flush=True)
    WebhookSender(scratch.store).deliver_due()
    assert batches(site) == [1, 2]
    assert WEBHOOKS.read(scratch.store, "harbour").failing_since is None
