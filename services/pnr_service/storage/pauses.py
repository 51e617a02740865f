"""Servers that have asked pollers to wait."""

from typing import Literal

from pnr_service.ports import Key, Store
from pnr_service.storage import keys
from pnr_service.storage.transaction import Transaction, scan, transact, unpack

Asking = Literal["feeds", "articles"]


def paused_until(store: Store, server: str, asking: Asking) -> float:
    """Many sites turn robots away from their articles alone, so that does not stop their feeds."""
    found = store.read([_key(server, each) for each in ("feeds", asking)])
    return max((unpack(data, float) for data in found if data), default=0.0)


def pause(store: Store, server: str, asking: Asking, until: float, now: float) -> None:
    """Also forgets the pauses that have ended."""
    ended = [name for name, end in scan(store, keys.FEEDS_PAUSES, float).items() if end <= now]

    def decide(transaction: Transaction) -> None:
        for key in (Key(keys.FEEDS_PAUSES, name.encode()) for name in ended):
            if (transaction.get_guarded(key, float) or now) <= now:
                transaction.delete(key)
        key = _key(server, asking)
        transaction.put(key, max(until, transaction.get_guarded(key, float) or now))

    transact(store, decide)


def _key(server: str, asking: str) -> Key:
    return Key(keys.FEEDS_PAUSES, f"{asking}:{server}".encode())
