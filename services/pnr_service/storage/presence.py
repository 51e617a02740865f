"""Which workers are alive."""

import msgspec

from pnr_service.ports import Change, Key, Store
from pnr_service.storage.keys import WORKERS
from pnr_service.storage.transaction import Transaction, scan

SILENCE_SECONDS = 15.0


class Heartbeat(msgspec.Struct, frozen=True):
    time: float
    pattern: str | None = None


def announce(store: Store, worker_id: str, heartbeat: Heartbeat) -> None:
    """Record a heartbeat, and clear away those of workers that died."""
    transaction = Transaction(store)
    for name, other in scan(store, WORKERS, Heartbeat).items():
        if heartbeat.time - other.time > SILENCE_SECONDS:
            transaction.delete(Key(WORKERS, name.encode()))
    transaction.put(Key(WORKERS, worker_id.encode()), heartbeat)
    transaction.commit()


def withdraw(store: Store, worker_id: str) -> None:
    store.commit(Change(writes={Key(WORKERS, worker_id.encode()): None}))


def live_workers(store: Store, now: float) -> list[Heartbeat]:
    heartbeats = scan(store, WORKERS, Heartbeat).values()
    return [heartbeat for heartbeat in heartbeats if now - heartbeat.time <= SILENCE_SECONDS]
