import pytest

from pnr_service.ingest.feeds.teasers import with_article
from pnr_service.model.documents import parse_document

TITLE = "Swing bridge shut"
TEASER = "The council closed the Dunmere swing bridge on Monday after divers found a crack."
REST = (
    "Engineers expect repairs to take six weeks.\n\nBuses will go round by Ashby, and a free ferry "
    "starts on Friday. Shopkeepers fear that they will lose the Easter trade."
)
WALLS = [
    "We and our 140 partners store and access information on your device to show personalised "
    "advertising.\n\nConsent can be withdrawn at any time in the privacy settings.",
    "Subscribe to continue reading. Our reporters cover the whole valley, every day of the year."
    "\n\nOnly £1 a week for six months. Cancel any time.\n\nAlready a subscriber? Sign in.",
    "You have reached your limit of free articles.\n\nSupport independent local journalism and "
    "get unlimited access to the Dunmere Post on every device.",
    "Jetzt weiterlesen mit dem Plus-Abo. Alle Artikel auf der Webseite und in der App, monatlich "
    "kündbar.\n\nSie sind bereits Abonnent? Hier anmelden.",
]


def replaces(page, title=TITLE, text=TEASER, language="en"):
    document = parse_document({"title": title, "text": text}, "port")
    return with_article(document, page, language).text == page


@pytest.mark.parametrize("above", ["", TITLE, f"{TITLE}\n\n{TEASER}", f"{TEASER[:60]}…"])
@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_does_not_replace_the_teaser(wall, above):
    assert not replaces(f"{above}\n\n{wall}".strip())


def test_a_page_about_something_else_does_not_either():
    assert not replaces("Rovers won the cup on Monday with a goal in extra time. " * 3)


@pytest.mark.parametrize(
    "page",
    [
        f"{TEASER}\n\n{REST}",
        f"{TEASER}\n\n{REST}\n\nSubscribe to our newsletter.",
        f"Dunmere's only bridge is out of use, since a diver saw cracks in its pier.\n\n{REST}",
    ],
)
def test_the_article_does(page):
    assert replaces(page)
    assert replaces(page, text="")


def test_a_story_may_be_about_subscriptions():
    teaser = "Norvale TV will raise its subscription prices in April."
    rest = "Subscribers will pay a tenth more. Anyone who subscribed before 2020 is spared."
    assert replaces(f"{teaser}\n\n{rest}", "Prices to rise", teaser)


def test_a_story_without_spaces():
    teaser = "市议会周一关闭了大桥。"
    assert replaces(f"{teaser}工程师预计维修需要六周。", "大桥关闭", teaser, "zh")
    assert not replaces("我们和合作伙伴会在您的设备上存储信息。", "大桥关闭", teaser, "zh")
