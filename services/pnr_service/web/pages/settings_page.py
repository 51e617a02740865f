"""A topic's settings page, which holds several forms."""

from collections.abc import Mapping

from msgspec.structs import asdict
from starlette.requests import Request
from starlette.responses import Response

from pnr_engine.options import LANGUAGES, METHODS
from pnr_service.errors import BadInputError
from pnr_service.storage.feeds import list_feeds
from pnr_service.storage.records import Topic
from pnr_service.storage.webhooks import WEBHOOKS, Target, Webhook
from pnr_service.web.dependencies import Service
from pnr_service.web.pages.editing import Filled, Typed, Values
from pnr_service.web.pages.views import header
from pnr_service.web.rendering import render

NO_FEED: Values = {"url": "", "match": "", "full_text": False, "backfill": False}


def settings_values(topic: Topic) -> Values:
    return asdict(topic.settings) | {"ignore_source": "\n".join(topic.settings.ignore_source)}


def webhook_values(webhook: Webhook | None) -> Values:
    shown = webhook.target.shown() if webhook else Target(url="")
    return {
        "webhook_url": shown.url,
        "webhook_format": shown.format,
        "nothing_new": shown.nothing_new,
    }


def show_settings(
    request: Request,
    service: Service,
    name: str,
    typed: Typed | None = None,
    refused: Mapping[str, BadInputError] | None = None,
    **more: object,
) -> Response:
    """`refused` has the error of the form that was `typed` in, under that form's name."""
    topic, webhook = header(service, name), WEBHOOKS.read(service.store, name)
    stored: dict[str, Values] = {
        "settings": settings_values(topic),
        "feed": NO_FEED,
        "webhook": webhook_values(webhook),
        "delete": {"sure": False},
    }
    return render(
        request,
        "settings.html",
        400 if refused else 200,
        topic=topic,
        forms={key: Filled(one, typed, (refused or {}).get(key)) for key, one in stored.items()},
        feeds=list_feeds(service.store, name),
        webhook=webhook,
        methods=METHODS,
        languages=LANGUAGES,
        **more,
    )
