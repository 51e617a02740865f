import json

import pytest

from tests.service.website import ARTICLE, Website, article_page

DATED = '<meta property="article:published_time" content="2026-03-02T09:00:00Z">'


@pytest.fixture
def site():
    with Website() as site:
        yield site


def replay(embedded, content, *flags, status=0):
    arguments = ("replay", "-", "--topic", "port", "--format", "jsonl", *flags)
    done = embedded.run(*arguments, stdin=content, status=status)
    summaries = map(json.loads, done.stdout.splitlines())
    return [one for summary in summaries for one in summary["sentences"]], done.stderr


def test_columns_and_the_order_of_dates(embedded):
    table = f'When,Notes\n6/4/2010,"{ARTICLE[0]}"\n'
    columns = ("--column", "date=When", "--column", "text=Notes")
    [sentence], _ = replay(embedded, table, *columns, "--day-first")
    assert (sentence["text"], sentence["published"]) == (ARTICLE[0], "2010-04-06T00:00:00Z")
    assert "not both" in replay(embedded, table, "--day-first", "--month-first", status=2)[1]


def test_links_are_fetched_only_when_asked_and_through_the_guard(embedded, site):
    url = site.serve("/fire", article_page(DATED))
    assert "--fetch" in replay(embedded, url, status=3)[1]
    assert "--allow-private" in replay(embedded, url, "--fetch", status=3)[1]
    assert site.requests == []

    site.serve("/robots.txt", "User-agent: *\nDisallow: /kept")
    wall = "<html><p>We and our partners use cookies to show you personalised advertising.</p>"
    causes = {
        site.url("/gone"): "404",
        site.serve("/scan", "%PDF-1.4"): "a PDF",
        site.serve("/wall", wall): "consent",
        site.serve("/kept", article_page()): "robots.txt",
    }
    links = "\n".join([url.replace("://", "://ann:secret@"), *causes])
    sentences, errors = replay(embedded, links, "--fetch", "--allow-private", status=3)
    assert {(one["url"], one["published"]) for one in sentences} == {(url, "2026-03-02T09:00:00Z")}
    assert ARTICLE[0] in [one["text"] for one in sentences]
    rejected = [line for line in errors.splitlines() if line.startswith("rejected")]
    assert all(cause in line for cause, line in zip(causes.values(), rejected, strict=True))
