"""Which workers are alive."""

import msgspec

from pnr_service.ports import Change, Key, Store
from pnr_service.storage.keys import WORKERS
from pnr_service.storage.transaction import pack, unpack

SILENCE_SECONDS = 15.0


class Heartbeat(msgspec.Struct, frozen=True):
    time: float
    pattern: str | None = None


def announce(store: Store, worker_id: str, heartbeat: Heartbeat) -> None:
    """Record a heartbeat, and clear away those of workers that died."""
    dead: dict[Key, bytes | None] = {
        Key(WORKERS, field): None
        for field, data in store.scan(WORKERS).items()
        if heartbeat.time - unpack(data, Heartbeat).time > SILENCE_SECONDS
    }
    store.commit(Change(writes=dead | {Key(WORKERS, worker_id.encode()): pack(heartbeat)}))


def withdraw(store: Store, worker_id: str) -> None:
    store.commit(Change(writes={Key(WORKERS, worker_id.encode()): None}))


def live_workers(store: Store, now: float) -> list[Heartbeat]:
    heartbeats = [unpack(data, Heartbeat) for data in store.scan(WORKERS).values()]
    return [heartbeat for heartbeat in heartbeats if now - heartbeat.time <= SILENCE_SECONDS]
