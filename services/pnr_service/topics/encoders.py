"""A topic's encoder, loaded so that a slow or missing model holds up no other topic."""

import threading
import time
from collections.abc import Callable

from pnr_engine.meaning import Encoder, ModelError
from pnr_engine.meaning.loading import load_encoder
from pnr_service.errors import ModelUnavailableError
from pnr_service.model.settings import Settings

EncoderOf = Callable[[Settings], Encoder | None]

# A failure stands for this many times as long as it took, so that all the topics which share a
# model do not each wait for the same dead network.
_FAILURE_LIFE = 10


class _Attempt(threading.Thread):
    def __init__(self, model: str) -> None:
        super().__init__(name="model loader", daemon=True)
        self._model, self.started_at = model, time.monotonic()
        self.encoder: Encoder | None = None
        self.error = f"the model {model!r} is still loading"
        self.stands_until, self.was_seen = float("inf"), False
        self.start()

    def run(self) -> None:
        try:
            self.encoder = load_encoder(self._model)
        except ModelError as error:
            self.error = str(error)
        finally:
            now = time.monotonic()
            self.stands_until = now + _FAILURE_LIFE * (now - self.started_at)


_attempts: dict[str, _Attempt] = {}
_lock = threading.Lock()


def topic_encoder(settings: Settings, patience_seconds: float | None = None) -> Encoder | None:
    """Raises `ModelUnavailableError`. A load that outlasts the patience goes on meanwhile."""
    if settings.model == "none":
        return None
    with _lock:
        for model, old in list(_attempts.items()):
            if old.was_seen and (old.encoder or old.stands_until < time.monotonic()):
                del _attempts[model]
        if settings.model not in _attempts:
            _attempts[settings.model] = _Attempt(settings.model)
        attempt = _attempts[settings.model]
    waited = time.monotonic() - attempt.started_at
    attempt.join(None if patience_seconds is None else patience_seconds - waited)
    attempt.was_seen = not attempt.is_alive()
    if attempt.encoder is None:
        raise ModelUnavailableError(attempt.error)
    return attempt.encoder
