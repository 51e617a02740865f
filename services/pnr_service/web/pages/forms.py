"""The pages that change something. A refused form comes back with its cause and what was typed."""

from collections.abc import Mapping
from functools import partial

from fastapi import APIRouter, Request
from msgspec.structs import asdict
from starlette.responses import RedirectResponse, Response

from pnr_engine.options import LANGUAGES, METHODS
from pnr_service.delivery.webhooks.targets import change_webhook
from pnr_service.errors import BadInputError
from pnr_service.ingest.feeds.subscriptions import FeedOptions, add_feed, remove_feed
from pnr_service.model.documents import check_topic_name
from pnr_service.model.settings import SETTING_NAMES, Settings
from pnr_service.storage import headers
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.storage.webhooks import WEBHOOKS
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import Service, TheService, TopicName
from pnr_service.web.links import topic_link
from pnr_service.web.pages.views import header
from pnr_service.web.rendering import render

router = APIRouter()


@router.get("/new")
def new_topic_page(request: Request) -> Response:
    return render(request, "new.html", form={}, error=None)


@router.post("/new")
def add_topic(request: Request, service: TheService, form: Form) -> Response:
    changes = {name: form[name] for name in ("query", "window") if form.get(name, "").strip()}
    try:
        name = check_topic_name(form.get("topic", ""))
        Settings().changed(changes)
        if headers.read_topic(service.store, name):
            raise BadInputError(f"there is a topic {name!r} already; add feeds in its settings")
        # The settings come first, or the poller might fill a batch under the defaults.
        headers.configure(service.store, name, changes)
        if form.get("url", "").strip():
            try:
                _add_feed(service, name, form)
            except BadInputError:
                headers.delete_topic(service.backend, name)
                raise
    except BadInputError as error:
        return render(request, "new.html", 400, form=form, error=str(error))
    return _go(topic_link(name))


@router.get("/topics/{topic}/settings")
def settings_page(request: Request, service: TheService, name: TopicName) -> Response:
    return _settings(request, service, name)


@router.post("/topics/{topic}/settings")
def save_settings(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    changes = {key: form[key] for key in SETTING_NAMES if key in form}
    # Left as it was, this limit follows the setting `stories`.
    stored = headers.read_topic(service.store, name)
    if stored and changes.get("max_documents") == str(stored.settings.max_documents):
        del changes["max_documents"]
    try:
        transact(service.store, partial(service.change_settings, name=name, changes=changes))
    except BadInputError as error:
        return _settings(request, service, name, form, {"settings": str(error)})
    return _go(topic_link(name, "/settings") + "#saved")


@router.post("/topics/{topic}/feeds")
def subscribe(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    try:
        _add_feed(service, name, form)
    except BadInputError as error:
        return _settings(request, service, name, form, {"feeds": str(error)})
    return _go(topic_link(name, "/settings") + "#feeds")


@router.post("/topics/{topic}/feeds/remove")
def unsubscribe(service: TheService, name: TopicName, form: Form) -> Response:
    remove_feed(service.store, name, form.get("feed", ""))
    return _go(topic_link(name, "/settings") + "#feeds")


@router.post("/topics/{topic}/webhook")
def save_webhook(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    changes: dict[str, object] = {
        "url": "" if "remove" in form else form.get("webhook_url", "").strip(),
        "format": form.get("webhook_format", "json"),
        "nothing_new": "nothing_new" in form,
    }
    if service.allow_private:
        changes["allow_private"] = True

    def decide(transaction: Transaction) -> str | None:
        return change_webhook(transaction, headers.require_topic(transaction, name), changes)

    try:
        secret = transact(service.store, decide)
    except BadInputError as error:
        return _settings(request, service, name, form, {"webhook": str(error)})
    if secret:
        response = _settings(request, service, name, secret=secret)
        response.headers["Cache-Control"] = "no-store"
        return response
    return _go(topic_link(name, "/settings") + "#webhook")


@router.post("/topics/{topic}/flush")
def flush_topic(service: TheService, name: TopicName) -> Response:
    service.flush(name)
    return _go(topic_link(name))


@router.post("/topics/{topic}/delete")
def delete(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    if "sure" not in form:
        return _settings(request, service, name, form, {"delete": "tick the box to confirm"})
    headers.delete_topic(service.backend, name)
    return _go("/")


def _add_feed(service: Service, name: str, form: Mapping[str, str]) -> None:
    options = FeedOptions(
        match=form.get("match"),
        full_text="full_text" in form,
        backfill="backfill" in form,
        allow_private=service.allow_private,
    )
    add_feed(service.store, name, form.get("url", ""), options)


def _settings(
    request: Request,
    service: Service,
    name: str,
    typed: Mapping[str, str] | None = None,
    errors: Mapping[str, str] | None = None,
    secret: str | None = None,
) -> Response:
    topic, webhook = header(service, name), WEBHOOKS.read(service.store, name)
    stored = asdict(topic.settings) | {"ignore_source": "\n".join(topic.settings.ignore_source)}
    # The topic's form and the feed's each have a field `match`.
    typed, filter_form = dict(typed or {}), {"match": stored.pop("match")}
    if "settings" in (errors or {}) and "match" in typed:
        filter_form["match"] = typed.pop("match")
    if webhook:
        shown = webhook.target.shown()
        stored |= {"webhook_url": shown.url, "webhook_format": shown.format}
        stored["nothing_new"] = shown.nothing_new
    return render(
        request,
        "settings.html",
        400 if errors else 200,
        topic=topic,
        form=stored | typed,
        filter_form=filter_form,
        errors=errors or {},
        feeds=list_feeds(service.store, name),
        webhook=webhook,
        secret=secret,
        methods=METHODS,
        languages=LANGUAGES,
    )


def _go(link: str) -> Response:
    return RedirectResponse(link, 303)
