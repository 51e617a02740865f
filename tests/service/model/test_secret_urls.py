import base64
import random
import uuid

import pytest

from pnr_service.model.secret_urls import hide_credentials

SITE = "https://a.example"


def test_a_login_is_hidden():
    assert hide_credentials("https://me:p@ss@a.example/x") == "https://***@a.example/x"


@pytest.mark.parametrize(
    ("rest", "shown"),
    [
        ("/@me?q=1&api_key=k&Token=t", "/@me?q=1&api_key=***&Token=***"),
        ("/feeds/9f86d081884c7d659a2feaa0c55ad015.xml", "/feeds/***.xml"),
        ("/alerts/feeds/01234567890123456789/9876543210987654321", "/alerts/feeds/***/***"),
        ("/rss/s3cr3t-t0ken/news", "/rss/***/news"),
        ("/private/hunter2/rss", "/private/***/rss"),
        ("/rss?u=Zk3pQ9xLm2Vb7RtY&page=2", "/rss?u=***&page=2"),
        ("/rss?Zk3pQ9xLm2Vb7RtY", "/rss?***"),
    ],
)
def test_secrets_are_hidden(rest, shown):
    assert hide_credentials(SITE + rest) == hide_credentials(SITE + shown) == SITE + shown


@pytest.mark.parametrize(
    "rest",
    [
        *("", "/?author=ann&keywords=fire", "/services/xml/rss/nyt/MiddleEast.xml"),
        *("/2026/03/covid-19-and-h5n1-news-from-around-the-world/feed/", "/private/feed.xml"),
        *("/BBCWorldNewsTopStories", "/id/100003114/device/rss.html", "/rss_2.0/top10_news.rss"),
        *("/tag/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8/feed", "/rss?q=a+b&ceid=US:en"),
        "/videos.xml?channel_id=UCk3pQ9xLm2Vb7RtYaa81Hw",
    ],
)
def test_ordinary_addresses_are_shown(rest):
    assert hide_credentials(SITE + rest) == SITE + rest


def test_random_tokens_are_hidden():
    chance = random.Random(1)
    tokens = []
    for _ in range(500):
        secret = chance.randbytes(chance.choice([16, 20, 32]))
        in_base64 = base64.urlsafe_b64encode(secret).decode().rstrip("=")
        tokens += [secret.hex(), uuid.UUID(bytes=secret[:16]), in_base64]
    shown = [one for one in tokens if str(one) in hide_credentials(f"{SITE}/rss/{one}.xml")]
    assert shown == []
