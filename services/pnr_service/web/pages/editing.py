"""What all forms share: saving only what was edited, showing a refusal, and asking first.

A form's hidden field `shown` has a digest of each value that it was rendered with, and `life` tells
its topic from a later one of the same name. The macro `guard` writes both.
"""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

import xxhash
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pnr_service.errors import BadFieldsError, BadInputError, OutdatedError, PnrError
from pnr_service.storage.headers import require_topic
from pnr_service.storage.records import Topic
from pnr_service.storage.transaction import Transaction

# They come along when a form is sent on after a login.
LOGIN_FIELDS = ("token", "then", "interrupted")

Typed = Mapping[str, str]
Values = Mapping[str, object]


class Filled(dict[str, object]):
    """A form as it is rendered: what is stored, under the edits that were refused, if any were."""

    def __init__(
        self, stored: Values, typed: Typed | None = None, error: BadInputError | None = None
    ) -> None:
        super().__init__({**stored, **(edited(typed, stored) if typed and error else {})})
        self.shown = urlencode({name: _digest(value) for name, value in stored.items()})
        self.causes: dict[str, str] = {}
        self.problem = error and str(error)
        if isinstance(error, BadFieldsError) and error.causes.keys() <= stored.keys():
            self.causes = error.causes
            some = "the marked field" if len(self.causes) == 1 else "the marked fields"
            self.problem = f"see {some}."


class Question(PnrError):
    """Nothing was done. If the user agrees, the form is sent again with `answer` in it."""

    def __init__(
        self, request: Request, typed: Typed, text: str, *, button: str, answer: Typed, back: str
    ) -> None:
        super().__init__(text)
        self.action = f"{request.scope['path']}?{request.url.query}".rstrip("?")
        own = {name: value for name, value in typed.items() if name not in LOGIN_FIELDS}
        self.button, self.back, self.fields = button, back, own | dict(answer)


def edited(typed: Typed, stored: Values) -> dict[str, object]:
    """The fields that the user has changed since the page was rendered."""
    shown, changes = _shown(typed), dict[str, object]()
    for name, current in stored.items():
        is_box = isinstance(current, bool)
        # A box that is not ticked sends nothing.
        if name in typed or (is_box and name in shown):
            value = bool(typed.get(name)) if is_box else typed[name]
            if _digest(value) != shown.get(name, _digest(current)):
                changes[name] = value
    return changes


def clashes(typed: Typed, stored: Values) -> dict[str, str]:
    """The edited fields that someone else has changed too, each with its cause."""
    shown = _shown(typed)
    return {
        name: (
            f"this was changed elsewhere to “{_as_text(stored[name])}” after you opened the page; "
            "save again to replace that"
        )
        for name, value in edited(typed, stored).items()
        if name in shown and _digest(stored[name]) not in (shown[name], _digest(value))
    }


def same_topic(transaction: Transaction, name: str, typed: Typed) -> Topic:
    """The topic that the form was rendered for. A form never brings a deleted one back."""
    return check_life(require_topic(transaction, name), typed)


def check_life(topic: Topic, typed: Typed) -> Topic:
    if typed.get("life", topic.life.hex()) != topic.life.hex():
        raise OutdatedError(
            f"the topic {topic.name!r} was deleted and begun again after you opened the page; "
            "reload it to see the new one"
        )
    return topic


def number_in(typed: Typed, name: str) -> int | None:
    text = typed.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 20 else None


def go(link: str) -> Response:
    return RedirectResponse(link, 303)


def _shown(typed: Typed) -> dict[str, str]:
    return dict(parse_qsl(typed.get("shown", "")))


def _as_text(value: object) -> str:
    return "" if value is None else "\n".join(str(value).strip().splitlines())


def _digest(value: object) -> str:
    return xxhash.xxh32_hexdigest(_as_text(value).encode())
