"""The forms that add, edit, check and remove a topic's feeds."""

import threading
from contextlib import suppress

import msgspec
from fastapi import APIRouter, Request
from starlette.responses import Response

from pnr_service.errors import BadInputError, Causes, NotFoundError, UnavailableError
from pnr_service.ingest.feeds.poller import Poller
from pnr_service.ingest.feeds.subscriptions import (
    CHECK_SECONDS,
    FeedOptions,
    Prepared,
    prepare_feed,
    remove_feed,
)
from pnr_service.model.secret_urls import hide_credentials
from pnr_service.model.settings import short_duration
from pnr_service.storage.feeds import FEEDS, Feed, status_of, subscription_of, unsubscribe
from pnr_service.storage.transaction import Transaction, transact
from pnr_service.web.bodies import Form
from pnr_service.web.dependencies import Service, TheService, TopicName
from pnr_service.web.links import topic_link
from pnr_service.web.pages.editing import Filled, Typed, Values, clashes, edited, go, same_topic
from pnr_service.web.pages.settings_page import NO_FEED, show_settings
from pnr_service.web.pages.views import header
from pnr_service.web.rendering import render

router = APIRouter()


@router.post("/topics/{topic}/feeds")
def subscribe(request: Request, service: TheService, name: TopicName, form: Form) -> Response:
    causes = Causes()
    prepared = typed_feed(service, name, edited(form, NO_FEED), causes)

    def decide(transaction: Transaction) -> Feed:
        same_topic(transaction, name, form)
        causes.raise_any()
        assert prepared
        return prepared.subscribe(transaction)

    try:
        return _go_to(name, transact(service.store, decide))
    except BadInputError as error:
        return show_settings(request, service, name, form, {"feed": error})


@router.post("/topics/{topic}/feeds/remove")
def remove(service: TheService, name: TopicName, form: Form) -> Response:
    same_topic(Transaction(service.store), name, form)
    with suppress(NotFoundError):
        remove_feed(service.store, name, form.get("feed", ""))
    return go(topic_link(name, "/settings") + "#feeds")


@router.post("/topics/{topic}/feeds/check")
def check_now(service: TheService, name: TopicName, form: Form) -> Response:
    feed = _own_feed(Transaction(service.store), name, form.get("feed", ""))

    def poll() -> None:
        with suppress(UnavailableError):
            list(Poller(service.backend, allow_private=service.allow_private).poll_now([feed]))

    # Full texts may take minutes. The poll then goes on, and the page shows its end.
    polling = threading.Thread(target=poll, daemon=True)
    polling.start()
    polling.join(CHECK_SECONDS)
    return _go_to(name, feed)


@router.get("/topics/{topic}/feeds/{feed_id}")
def feed_page(request: Request, service: TheService, name: TopicName, feed_id: str) -> Response:
    return _show_feed(request, service, name, feed_id)


@router.post("/topics/{topic}/feeds/{feed_id}")
def save_feed(
    request: Request, service: TheService, name: TopicName, feed_id: str, form: Form
) -> Response:
    feed = _own_feed(Transaction(service.store), name, feed_id)
    stored = _values(feed, name)
    changes, causes = edited(form, stored), Causes(clashes(form, stored))
    is_moved = "url" in changes
    wanted = {**stored, **changes} if is_moved else {**changes, "url": feed.url}
    prepared = typed_feed(service, name, wanted, causes, check=is_moved)

    def decide(transaction: Transaction) -> Feed:
        same_topic(transaction, name, form)
        _own_feed(transaction, name, feed_id)
        causes.raise_any()
        assert prepared
        if prepared.feed.id != feed_id:
            unsubscribe(transaction, feed_id, name)
        return prepared.subscribe(transaction)

    try:
        return _go_to(name, transact(service.store, decide))
    except BadInputError as error:
        return _show_feed(request, service, name, feed_id, form, error)


def typed_feed(
    service: Service, name: str, values: Values, causes: Causes, *, check: bool = True
) -> Prepared | None:
    """The feed that a form describes, or None with each of its faults in `causes`."""
    given = {field: values[field] for field in FeedOptions._fields if field in values}
    options = FeedOptions(**msgspec.to_builtins(given), allow_private=service.allow_private)
    with causes.of("match"):
        options.checked()
    if causes.keys() & given:
        options = FeedOptions(allow_private=service.allow_private)
    with causes.of("url"):
        return prepare_feed(service.store, name, str(values.get("url", "")), options, check=check)
    return None


def _own_feed(transaction: Transaction, name: str, feed_id: str) -> Feed:
    feed = FEEDS.find(transaction, feed_id)
    if not (feed and subscription_of(feed, name)):
        raise NotFoundError(f"the topic {name!r} does not have this feed any more")
    return feed


def _values(feed: Feed, name: str) -> Values:
    own = subscription_of(feed, name)
    assert own
    return {
        "url": hide_credentials(feed.url),
        "match": own.match,
        "full_text": own.full_text,
        "every": short_duration(feed.interval_seconds),
    }


def _show_feed(
    request: Request,
    service: Service,
    name: str,
    feed_id: str,
    typed: Typed | None = None,
    error: BadInputError | None = None,
) -> Response:
    feed = _own_feed(Transaction(service.store), name, feed_id)
    return render(
        request,
        "edit_feed.html",
        400 if error else 200,
        topic=header(service, name),
        feed=status_of(feed),
        form=Filled(_values(feed, name), typed, error),
    )


def _go_to(name: str, feed: Feed) -> Response:
    return go(f"{topic_link(name, '/settings')}#feed-{feed.id}")
