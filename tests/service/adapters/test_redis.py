"""One Redis as hosted services offer it, and URLs as people write them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import redis

from pnr_service.adapters.config import RedisConfig
from pnr_service.adapters.redis.store import RedisStore
from pnr_service.adapters.redis.url import read_url
from pnr_service.errors import PnrError, StoreFullError
from pnr_service.ports import Change, Key
from pnr_service.storage.buckets import Buckets
from tests.servers import Stack, unique_prefix

A, B = Key("space", b"a"), Key("space", b"b")


@pytest.fixture(scope="module")
def stack():
    with Stack(only="redis", secure=True) as running:
        yield running


@pytest.fixture
def server(stack):
    with redis.from_url(stack.redis) as client:
        yield client
        client.config_set("maxmemory", 0)


def opened(url, **more):
    return closing(RedisStore(RedisConfig(url=url, **more), unique_prefix(), Buckets))


def works(store):
    return store.commit(Change(writes={A: b"1"})) and store.read([A]) == [b"1"]


@pytest.mark.parametrize(
    ("url", "addresses", "service", "options"),
    [
        ("redis://", "localhost:6379", None, {}),
        (" redis://Host/2\n", "host:6379", None, {"db": 2}),
        ("valkey://u:p%40,s@a:1, [::1]:2", "a:1 ::1:2", None, {"password": "p@,s"}),
        ("redis+sentinel://:p@a,b:1/my%20one/3", "a:26379 b:1", "my one", {"db": 3}),
        ("rediss+sentinel://a?socket_timeout=2", "a:26379", None, {"socket_timeout": 2}),
        ("unix:///run/redis.sock?db=1", "socket", None, {"path": "/run/redis.sock"}),
    ],
)
def test_urls_are_read(url, addresses, service, options):
    target = read_url(RedisConfig(url=url))
    assert (" ".join(map(str, target.addresses)), target.service) == (addresses, service)
    assert options.items() <= target.options.items()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("localhost:6379", "write it as redis://"),
        ("redis://:secret/1@host", "write it as redis://"),
        ("redis://:secret@host?ssl=perhaps", "write it as redis://"),
        ("redis://:secret@host?tls=true", "the option tls, .* rediss://"),
        ("redis://:secret@host?ssl_cert_reqs=none", "the option ssl_cert_reqs"),
    ],
)
def test_a_bad_url_is_explained_and_not_quoted(url, cause):
    with pytest.raises(PnrError, match=cause) as refusal:
        read_url(RedisConfig(url=url))
    assert "secret" not in str(refusal.value)


def test_ssl_true_means_tls(stack):
    url = f"redis://{stack.address('redis_tls')}/0?ssl=True"
    with opened(url, password=stack.password, ca_file=stack.certificate("ca.pem")) as store:
        assert works(store)
    with pytest.raises(PnrError, match="certificate"):
        opened(url, password=stack.password)
    with pytest.raises(PnrError, match="password is wrong or missing"):
        opened(url, ca_file=stack.certificate("ca.pem"))
    with opened(f"{stack.redis}?ssl=false") as store:
        assert works(store)


def test_a_user_without_info_works_and_is_told_what_went_unchecked(stack, server):
    rights = ["~test-*", "+@read", "+@write", "+@scripting", "-@dangerous"]
    server.execute_command("ACL", "SETUSER", "hosted", "on", ">word", *rights)
    with opened(f"redis://hosted:word@{stack.address('redis')}") as store:
        assert works(store)
        [concern] = store.concerns()
    assert "INFO" in concern and "noeviction" in concern


def test_many_threads_may_wait_for_redis_at_once(stack, server):
    ready = threading.Barrier(256, action=lambda: server.client_pause(700))

    def read(_):
        ready.wait()
        return store.read([A])

    with opened(stack.redis) as store, ThreadPoolExecutor(256) as pool:
        assert list(pool.map(read, range(256))) == [[None]] * 256


def test_a_full_redis_takes_only_what_does_not_make_it_larger(stack, server):
    other = Key("other", b"a")
    with opened(stack.redis) as store:
        store.commit(Change(writes={A: b"." * 1000, other: b"."}))
        server.config_set("maxmemory", 1)
        for growing in (
            Change(writes={B: b"."}),
            Change(writes={A: b"." * 2000}),
            Change(writes={A: None, B: b"." * 1001}),
            Change(writes={B: b"."}, dropped_spaces={"absent"}),
        ):
            with pytest.raises(StoreFullError):
                store.commit(growing)
        assert store.scan("space") == {b"a": b"." * 1000}
        assert not store.commit(Change(expected={B: b"."}, writes={A: b"."}))
        assert store.commit(Change(writes={A: b"." * 1010}))
        assert store.commit(Change(writes={A: None, B: b"." * 500}))
        assert store.commit(Change(writes={A: b"."}, dropped_spaces={"other"}))
        assert store.read([A, B, other]) == [b".", b"." * 500, None]
