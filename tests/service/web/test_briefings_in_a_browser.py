"""Setting a briefing up and reviewing its draft, in a real Chromium."""

from playwright.sync_api import expect

from tests.service.desk import ANA, BEN
from tests.service.mail_server import text_of
from tests.service.story import NEWS, article, summaries, work
from tests.waiting import eventually

STRIKE = "Bakers in Dunmere went on strike over pay on Monday, leaving shops without bread."
NOTE = "Watch the <b>berths</b>."


def clipboard(page, kind):
    read = "async kind => (await (await navigator.clipboard.read())[0].getType(kind)).text()"
    return page.evaluate(read, kind)


def test_from_setting_up_to_a_reviewed_mail(backend, serve, smtp, page):
    news = (article(text, source=f"Wire {number}") for number, text in enumerate(NEWS))
    work(backend, *news, article(STRIKE, topic="bakers"), flush=True)
    published = summaries(backend)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(str(serve(backend, mailer=smtp.mailer()).base_url))
    page.get_by_role("link", name="Briefings").click()
    page.get_by_role("link", name="Add your first briefing").click()
    page.get_by_label("Name").fill("Morning")
    page.get_by_label("Words").fill("60")
    page.get_by_label("Mail addresses").fill("ana")
    page.get_by_label("Hold each edition").check()
    page.get_by_role("button", name="Add briefing").click()
    expect(page.locator("#emails-cause")).to_contain_text("'ana' is not a mail address")
    page.get_by_label("Mail addresses").fill(ANA)
    page.get_by_role("button", name="Add briefing").click()
    page.get_by_label("Your address").fill(BEN)
    page.get_by_role("button", name="Send me a test").click()
    expect(page.get_by_text(f"A test has gone to {BEN}")).to_be_visible()
    assert STRIKE in text_of(smtp.to(BEN)[0])

    page.get_by_role("button", name="Review and send now").click()
    kept = page.locator(".kept .prose")
    expect(kept).to_have_count(4)
    first, second, third, _ = kept.all_inner_texts()
    page.get_by_label("Your note").fill(NOTE)
    page.get_by_role("button", name="Drop sentence").first.click()
    expect(kept).to_have_text([second, third, STRIKE])
    page.get_by_role("button", name="Swap for").first.click()
    expect(page.locator(".dropped s")).to_have_text([first, second])
    spare = kept.first.inner_text()
    assert spare in set(NEWS) - {first, second, third}
    page.get_by_role("button", name="Move sentence down").first.click()
    expect(kept).to_have_text([third, spare, STRIKE])
    page.get_by_role("button", name="Move section up").last.click()
    expect(kept).to_have_text([STRIKE, third, spare])
    page.reload()
    expect(page.get_by_label("Your note")).to_have_value(NOTE)

    page.get_by_label("Your note").fill(f"{NOTE} Thanks.")
    page.get_by_role("button", name="Copy as Markdown").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    copied = clipboard(page, "text/plain")
    assert f"- {third} (Wire" in copied and "Thanks." in copied and first not in copied
    page.get_by_role("button", name="Copy as rich text").click()
    assert "Harbour</h2>" in clipboard(page, "text/html")

    assert smtp.to(ANA) == []
    page.get_by_role("button", name="Send to 1 address").click()
    expect(page.locator(".note")).to_have_text(f"{NOTE} Thanks.")
    [mail] = eventually(lambda: smtp.to(ANA))
    lines = [line[2:] for line in text_of(mail).splitlines() if line.startswith("• ")]
    assert lines == [STRIKE, third, spare] and NOTE in text_of(mail)
    assert summaries(backend) == published
