"""The pages that change something. A refused form comes back with its cause and what was typed."""

from collections.abc import Mapping

from fastapi import APIRouter, Request
from msgspec.structs import asdict
from starlette.responses import RedirectResponse, Response

from pnr_engine.options import LANGUAGES, METHODS
from pnr_service.errors import BadInputError
from pnr_service.monitor.bodies import Form
from pnr_service.monitor.dashboard.pages import header
from pnr_service.monitor.links import topic_link
from pnr_service.monitor.rendering import render
from pnr_service.monitor.site import Site, TheSite, TopicName
from pnr_service.monitor.webhooks.targets import change_webhook
from pnr_service.sources.subscriptions import FeedOptions, add_feed, remove_feed
from pnr_service.state import topics
from pnr_service.state.feeds import list_feeds
from pnr_service.state.transaction import Transaction, transact
from pnr_service.state.webhooks import read_webhook
from pnr_service.stream.documents import check_topic_name
from pnr_service.stream.settings import SETTING_NAMES, Settings

router = APIRouter()


@router.get("/new")
def new_topic_page(request: Request) -> Response:
    return render(request, "new.html", form={}, error=None)


@router.post("/new")
def add_topic(request: Request, site: TheSite, form: Form) -> Response:
    changes = {name: form[name] for name in ("query", "window") if form.get(name, "").strip()}
    try:
        name = check_topic_name(form.get("topic", ""))
        Settings().changed(changes)
        if topics.read_topic(site.store, name):
            raise BadInputError(f"there is a topic {name!r} already; add feeds in its settings")
        # The settings come first, or the poller might fill a batch under the defaults.
        topics.configure(site.store, name, changes)
        if form.get("url", "").strip():
            try:
                _add_feed(site, name, form)
            except BadInputError:
                topics.delete_topic(site.backend, name)
                raise
    except BadInputError as error:
        return render(request, "new.html", 400, form=form, error=str(error))
    return _go(topic_link(name))


@router.get("/topics/{topic}/settings")
def settings_page(request: Request, site: TheSite, name: TopicName) -> Response:
    return _settings(request, site, name)


@router.post("/topics/{topic}/settings")
def save_settings(request: Request, site: TheSite, name: TopicName, form: Form) -> Response:
    try:
        topics.configure(site.store, name, {key: form[key] for key in SETTING_NAMES if key in form})
    except BadInputError as error:
        return _settings(request, site, name, form, {"settings": str(error)})
    return _go(topic_link(name, "/settings") + "#saved")


@router.post("/topics/{topic}/feeds")
def subscribe(request: Request, site: TheSite, name: TopicName, form: Form) -> Response:
    try:
        _add_feed(site, name, form)
    except BadInputError as error:
        return _settings(request, site, name, form, {"feeds": str(error)})
    return _go(topic_link(name, "/settings") + "#feeds")


@router.post("/topics/{topic}/feeds/remove")
def unsubscribe(site: TheSite, name: TopicName, form: Form) -> Response:
    remove_feed(site.store, name, form.get("feed", ""))
    return _go(topic_link(name, "/settings") + "#feeds")


@router.post("/topics/{topic}/webhook")
def save_webhook(request: Request, site: TheSite, name: TopicName, form: Form) -> Response:
    changes: dict[str, object] = {
        "url": "" if "remove" in form else form.get("webhook_url", "").strip(),
        "format": form.get("webhook_format", "json"),
        "nothing_new": "nothing_new" in form,
    }
    if site.allow_private:
        changes["allow_private"] = True

    def decide(transaction: Transaction) -> str | None:
        return change_webhook(transaction, topics.require_topic(transaction, name), changes)

    try:
        secret = transact(site.store, decide)
    except BadInputError as error:
        return _settings(request, site, name, form, {"webhook": str(error)})
    if secret:
        response = _settings(request, site, name, secret=secret)
        response.headers["Cache-Control"] = "no-store"
        return response
    return _go(topic_link(name, "/settings") + "#webhook")


@router.post("/topics/{topic}/flush")
def flush_topic(site: TheSite, name: TopicName) -> Response:
    site.flush(name)
    return _go(topic_link(name))


@router.post("/topics/{topic}/delete")
def delete(request: Request, site: TheSite, name: TopicName, form: Form) -> Response:
    if "sure" not in form:
        return _settings(request, site, name, form, {"delete": "tick the box to confirm"})
    topics.delete_topic(site.backend, name)
    return _go("/")


def _add_feed(site: Site, name: str, form: Mapping[str, str]) -> None:
    options = FeedOptions(
        match=form.get("match"),
        full_text="full_text" in form,
        backfill="backfill" in form,
        allow_private=site.allow_private,
    )
    add_feed(site.store, name, form.get("url", ""), options)


def _settings(
    request: Request,
    site: Site,
    name: str,
    typed: Mapping[str, str] | None = None,
    errors: Mapping[str, str] | None = None,
    secret: str | None = None,
) -> Response:
    topic, webhook = header(site, name), read_webhook(site.store, name)
    stored = asdict(topic.settings)
    if webhook:
        shown = webhook.target.shown()
        stored |= {"webhook_url": shown.url, "webhook_format": shown.format}
        stored["nothing_new"] = shown.nothing_new
    return render(
        request,
        "settings.html",
        400 if errors else 200,
        topic=topic,
        form=stored | {**(typed or {})},
        errors=errors or {},
        feeds=list_feeds(site.store, name),
        webhook=webhook,
        secret=secret,
        methods=METHODS,
        languages=LANGUAGES,
    )


def _go(link: str) -> Response:
    return RedirectResponse(link, 303)
