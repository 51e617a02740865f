"""The forms that add, change, close and delete a topic."""

import time

from fastapi import APIRouter, Request
from starlette.responses import Response

from pnr_service.delivery.webhooks.targets import change_webhook, new_secret
from pnr_service.errors import BadFieldsError, BadInputError, Causes, OutdatedError
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import Settings, spelt_duration
from pnr_service.model.wording import count
from pnr_service.storage import headers
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.topics.retention import loss_by_shortening
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import TheService, TopicName
from pnr_service.web.links import topic_link
from pnr_service.web.pages.editing import (
    Filled,
    Question,
    check_life,
    clashes,
    edited,
    go,
    number_in,
    same_topic,
)
from pnr_service.web.pages.feeds import typed_feed
from pnr_service.web.pages.settings_page import (
    NO_FEED,
    settings_values,
    show_settings,
    webhook_values,
)
from pnr_service.web.rendering import render

router = APIRouter()

_NO_TOPIC = {"topic": "", "query": "", "window": "", **NO_FEED}
_TARGET_FIELDS = {"webhook_url": "url", "webhook_format": "format", "nothing_new": "nothing_new"}


@router.get("/new")
def new_topic_page(request: Request) -> Response:
    return render(request, "new.html", form=Filled(_NO_TOPIC))


@router.post("/new")
def add_topic(request: Request, service: TheService, form: Form) -> Response:
    changes = {name: form[name] for name in ("query", "window") if form.get(name, "").strip()}
    causes, name, feed = Causes(), "", None

    def refuse_known(transaction: Transaction) -> None:
        if headers.find_topic(transaction, name):
            cause = f"there is a topic {name!r} already; add feeds in its settings"
            raise BadFieldsError({"topic": cause})

    def decide(transaction: Transaction) -> None:
        refuse_known(transaction)
        headers.change_settings(transaction, name, changes)
        if feed:
            feed.subscribe(transaction)

    with causes.of("topic"):
        name = check_topic_name(form.get("topic", ""))
        refuse_known(Transaction(service.store))
    with causes.of("window"):
        Settings().changed(changes)
    if form.get("url", "").strip():
        feed = typed_feed(service, name or "unnamed", edited(form, NO_FEED), causes)
    try:
        causes.raise_any()
        transact(service.store, decide)
    except BadInputError as error:
        return render(request, "new.html", 400, form=Filled(_NO_TOPIC, form, error))
    return go(topic_link(name))


@router.get("/topics/{topic}/settings")
def settings_page(request: Request, service: TheService, name: TopicName) -> Response:
    return show_settings(request, service, name)


@router.post("/topics/{topic}/settings")
def save_settings(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    def decide(transaction: Transaction) -> None:
        topic = same_topic(transaction, name, form)
        causes = Causes(clashes(form, stored := settings_values(topic)))
        with causes.of("settings"):
            wanted = service.change_settings(transaction, name, edited(form, stored)).settings
        causes.raise_any()
        loss = loss_by_shortening(transaction, topic, wanted, time.time())
        if loss and loss.batches > (number_in(form, "remove_batches") or 0):
            raise Question(
                request,
                form,
                f"keeping only {spelt_duration(wanted.retain)} removes {loss} for good, "
                "when the next batch closes",
                button="Save, and remove them",
                answer={"remove_batches": str(loss.batches)},
                back=topic_link(name, "/settings"),
            )

    try:
        transact(service.store, decide)
    except BadInputError as error:
        return show_settings(request, service, name, form, {"settings": error})
    return go(topic_link(name, "/settings") + "#saved")


@router.post("/topics/{topic}/webhook")
def save_webhook(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    def decide(transaction: Transaction) -> str | None:
        topic = same_topic(transaction, name, form)
        if "remove" in form:
            return change_webhook(transaction, topic, {"url": ""})
        stored = webhook_values(WEBHOOKS.find(transaction, name))
        causes = Causes(clashes(form, stored))
        changes = {_TARGET_FIELDS[field]: value for field, value in edited(form, stored).items()}
        if "url" in changes and service.allow_private:
            changes["allow_private"] = True
        secret = new_secret() if "new_secret" in form else None
        with causes.of("webhook_url"):
            secret = change_webhook(transaction, topic, changes, secret) or secret
        causes.raise_any()
        return secret

    try:
        secret = transact(service.store, decide)
    except BadInputError as error:
        return show_settings(request, service, name, form, {"webhook": error})
    if secret:
        response = show_settings(request, service, name, secret=secret)
        response.headers["Cache-Control"] = "no-store"
        return response
    return go(topic_link(name, "/settings") + ("#webhook" if "remove" in form else "#hook-saved"))


@router.post("/topics/{topic}/flush")
def flush_topic(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    batch, seen = number_in(form, "batch"), number_in(form, "documents")

    def check(topic: Topic) -> None:
        if batch is not None and check_life(topic, form).last_batch >= batch:
            raise OutdatedError(f"batch {batch} has closed already, and no later one was closed")
        tally = topic.progress and topic.progress.open
        if tally and seen is not None and tally.documents > seen:
            raise Question(
                request,
                form,
                f"the batch has gained {count(tally.documents - seen, 'document')} since this "
                "preview, so its update may differ",
                button="Close it all the same",
                answer={"documents": ""},
                back=topic_link(name, "/preview"),
            )

    service.flush(name, check)
    return go(topic_link(name))


@router.post("/topics/{topic}/delete")
def delete(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    same_topic(Transaction(service.store), name, form)
    if "sure" not in form:
        error = BadInputError("tick the box to confirm")
        return show_settings(request, service, name, form, {"delete": error})
    headers.delete_topic(service.backend, name)
    return go("/")
