"""Naming an archive, and being refused without it."""

import shutil
from pathlib import Path

import pytest

from pnr_service.adapters.objects import s3 as s3_adapter
from pnr_service.adapters.objects.addresses import parse_address
from pnr_service.errors import BadInputError, PnrError, UnavailableError
from pnr_service.runtime.archivist import finish_archiving
from pnr_service.storage.headers import delete_topic
from pnr_service.topics import history
from tests.service.story import FERRIES, FIRE, article, send, work


def archived(backend):
    work(backend, article(FIRE, id="a"), flush=True)
    finish_archiving(backend)
    return backend


def text(backend):
    return history.source_document(backend.store, "harbour", "a").text


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("s3://news", "s3://news"),
        (" S3://news//old/pnr/ ", "s3://news/old/pnr"),
        ("/srv/pnr/", "/srv/pnr"),
        ("file:///srv/old%20news", "/srv/old news"),
        ("old", f"{Path.cwd()}/old"),
        ("~/old", f"{Path.home()}/old"),
    ],
)
def test_addresses_as_people_type_them(typed, url):
    assert parse_address(typed).url == url


@pytest.mark.parametrize(
    "typed",
    ["", "s3://", "s3:/news", "s3:news", "gs://news", "https://news.example", "s3://a:hush@b"],
)
def test_what_is_no_archive_is_refused_and_not_taken_for_a_folder(typed):
    with pytest.raises(BadInputError, match="takes a folder or s3://") as refusal:
        parse_address(typed)
    assert "hush" not in str(refusal.value)


def test_the_commands_remember_the_archive(embedded, connect):
    backend = connect()
    send(backend, article(FIRE, id="a"))
    embedded.run("worker", "--drain", "--flush", "--archive", "old")
    assert len(list(embedded.folder.glob("old/*/*/*"))) == 1
    send(backend, article(FERRIES, 2))
    embedded.run("flush")
    assert len(list(embedded.folder.glob("old/*/*/*"))) == 2
    assert f"Archive: {embedded.folder}/old, with 0 of" in embedded.run("status").stdout
    shutil.rmtree(embedded.folder / "old")
    assert "keeps its articles in an archive" in embedded.run("status", status=1).stderr


def test_another_place_is_refused_until_the_archive_is_moved_there(connect, folder, tmp_path):
    running, elsewhere = archived(connect(folder.url)), tmp_path / "elsewhere"
    with pytest.raises(PnrError, match="elsewhere has no"):
        connect(str(elsewhere))
    Path(folder.url).rename(elsewhere)
    for attempt in (connect, lambda: text(running)):
        with pytest.raises(UnavailableError, match="give its place with --archive"):
            attempt()
    assert text(connect(str(elsewhere))) == text(connect()) == FIRE


def test_a_place_that_cannot_be_written_is_not_remembered(connect, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PnrError, match="cannot write to the archive"):
        connect(str(tmp_path / "file"))
    assert connect().archive_link.archive() is None


def test_two_stores_share_a_place_unharmed(connect, embedded, folder):
    first = archived(connect(folder.url))
    embedded.folder /= "second"
    second = archived(connect(folder.url))
    delete_topic(second, "harbour")
    assert (len(folder.packs), text(first)) == (1, FIRE)


@pytest.mark.parametrize(
    ("variable", "cause"),
    [
        ("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY_ID is not known"),
        ("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY is wrong"),
    ],
)
def test_a_wrong_key_is_named(connect, bucket, monkeypatch, variable, cause):
    archived(connect(bucket.url))
    monkeypatch.setenv(variable, "mistaken")
    with pytest.raises(PnrError, match=cause):
        connect()


def test_without_keys_no_client_is_made(connect, monkeypatch):
    monkeypatch.setattr("pnr_service.adapters.objects.s3.S3Store", None)
    with pytest.raises(PnrError, match="needs keys: set AWS_ACCESS_KEY_ID"):
        connect("s3://articles/pnr")


def test_the_server_of_a_bucket_is_remembered_too(connect, bucket, s3, monkeypatch):
    archived(connect(bucket.url))
    real = s3_adapter.S3Store

    def only_for_the_test_server(*arguments, config, **options):
        assert config == {"endpoint": s3.endpoint}
        return real(*arguments, config=config, **options)

    monkeypatch.setattr(s3_adapter, "S3Store", only_for_the_test_server)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3")
    assert text(connect()) == FIRE


def test_a_missing_bucket_is_named(connect, s3):
    with pytest.raises(PnrError, match="there is no such bucket"):
        connect("s3://absent/pnr")


def test_an_outage_of_the_bucket_only_delays(connect, bucket, s3, caplog):
    backend = archived(connect(bucket.url))
    work(backend, article(FIRE, topic="other"), flush=True)
    finish_archiving(backend)
    s3.kill()
    for attempt in (connect, lambda: text(backend)):
        with pytest.raises(UnavailableError, match=r"cannot read the archive .* refused$"):
            attempt()
    work(backend, article(FERRIES, 2), flush=True)
    with pytest.raises(UnavailableError, match="the closed batches wait in the store"):
        finish_archiving(backend)
    delete_topic(backend, "other")
    assert "a worker will remove the text of 'other' later" in caplog.text
    s3.start()
    finish_archiving(backend)
    assert (bucket.batches, text(backend)) == ([(1, 1), (2, 2)], FIRE)
