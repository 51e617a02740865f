"""The browsers that are logged in, so that logging out holds on every server."""

from collections.abc import Sequence

from pnr_service.ports import Change, Key, Store
from pnr_service.storage.keys import LOGINS
from pnr_service.storage.transaction import pack, scan


def begin_login(store: Store, login: str, expires: float, now: float) -> None:
    end_logins(store, [name for name, end in scan(store, LOGINS, float).items() if end <= now])
    store.commit(Change(writes={_key(login): pack(expires)}))


def current_logins(store: Store, logins: Sequence[str]) -> list[str]:
    stored = store.read([_key(login) for login in logins])
    return [login for login, value in zip(logins, stored, strict=True) if value]


def end_logins(store: Store, logins: Sequence[str]) -> None:
    store.commit(Change(writes=dict.fromkeys(map(_key, logins))))


def _key(login: str) -> Key:
    return Key(LOGINS, login.encode())
