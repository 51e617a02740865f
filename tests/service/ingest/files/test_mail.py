from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service.ingest.files.reader import (
    LEAD,
    MORE,
    OUTLET,
    TITLE,
    URL,
    WHEN,
    all_facts,
    read,
    seeded,
)

BOTH = f"{LEAD}\n\n{MORE}"
NEWS = f"<p>{LEAD}</p><p>{MORE}</p>"
SEPARATOR = b"From news@post.example Fri Apr  3 09:00:00 2026\n"


def mail(plain=None, html=None, subject=TITLE, sender=f"{OUTLET} <news@post.example>", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message["Date"] = "Fri, 03 Apr 2026 11:00:00 +0200"
    message["List-Unsubscribe"] = "<mailto:u@post.example>, <https://mail.example/x?a=1&b=2>"
    if plain is not None:
        message.set_content(plain, **options)
    if html is not None:
        add = message.set_content if plain is None else message.add_alternative
        add(html, subtype="html", **options)
    return message


LAYOUTS = {
    "Substack": mail(
        f"View this post on the web at {URL}?token=7\n\nOnly a pointer.",
        "<div class='preview' style='display: none'><div>Bridge</div> news, and more of it.</div>"
        "<div>&#847; &zwnj; &#173;</div><td>Forwarded this email? <a>Subscribe here</a> "
        "for more</td>"
        f"<h1>{TITLE}</h1><td>READ IN APP</td><p>{LEAD}</p><p>Thanks for reading Dunmere Post! "
        f"Subscribe for free to receive new posts and support my work.</p><p>{MORE}</p>"
        "<td>Like</td><td>Comment</td><td>Restack</td><div class='footer'><p>Any words at "
        "all.</div>",
    ),
    "Substack, plain": mail(
        f"View this post on the web at {URL}\n\n{LEAD[:-1]} [ https://mail.example/r/1 ].\n\n"
        f"{MORE}\n\nUnsubscribe https://mail.example/u"
    ),
    "Mailchimp": mail(html=(
        f"<td>View this email in your browser</td>{NEWS}<td><em>Copyright © 2026 Dunmere Post, All "
        "rights reserved.</em><br>You are receiving this email because you opted in via "
        "our website."
        "<br><br>Our mailing address is:<br>Dunmere Post<br><br>1 Quay Street, "
        "Dunmere<br><br>Want to "
        "change how you receive these emails?<br>You can update your preferences or "
        "unsubscribe from "
        "this list.</td>"
    )),
    "Mailchimp, plain": mail(
        f"View this email in your browser (https://mail.example/v)\n\n** {TITLE}\n{'-' * 60}\n"
        f"{BOTH}\n\n{'=' * 60}\nThis email was sent to ann@mail.example (mailto:ann@mail.example)\n"
        "why did I get this? (https://mail.example/a)\n\nDunmere Post . 1 Quay Street . Dunmere"
    ),
    "small print": mail(html=(
        f"<p>Unsubscribe</p>{NEWS}<p>Dunmere Post, 1 Quay Street, Dunmere DM1 2AB</p>"
        "<p>If you no longer wish to receive these emails, let us know.</p>"
        "<p>Dunmere Post Ltd is registered in England with company number 123.</p>"
    )),
    "a link in any language": mail(
        html=f"{NEWS}<p>Aby zrezygnować, <a href='https://mail.example/x?a=1&amp;b=2'>kliknij</a>.</p>"
    ),
    "other words": mail(
        f"{BOTH}\n\nEnjoying this newsletter? Forward it to a friend.\n\nRead more on our website."
        "\n\nYou signed up at post.example. To stop getting it, click here.\n\nThis email and any "
        "attachments are confidential."
    ),
    "no blank line": mail(f"{BOTH}\nTo unsubscribe, reply STOP."),
    "signature": mail(f"{BOTH}\n\n-- \nAnn Lee writes about bridges for the Post."),
    "forwarded": mail(
        f"See this.\n\n---------- Forwarded message ---------\nFrom: {OUTLET} <news@post.example>\n"
        f"Date: Fri, Apr 3, 2026 at 9:00\u202fAM\nSubject: {TITLE}\nTo: <ann@mail.example>\n\n"
        f"{BOTH}",
        subject=f"Fwd: {TITLE}", sender="Ann <ann@mail.example>",
    ),
}  # fmt: skip


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_newsletter_gives_only_its_news(layout, ending):
    assert all_facts(bytes(LAYOUTS[layout]).replace(b"\n", ending)) == [(TITLE, BOTH, WHEN, OUTLET)]


def test_the_link_is_the_web_version_without_the_subscribers_token():
    assert read(bytes(LAYOUTS["Substack"]))[0].document.url == URL


@pytest.mark.parametrize(
    "news",
    [
        "The regulator fined Orrin Ferries for ignoring requests to unsubscribe.",
        "Customers who clicked “unsubscribe here” were charged £4, the court heard.",
        "The rule makes firms let customers unsubscribe from all lists with one click.",
        "Orrin Ferries changed its privacy policy after the leak.",
        "Copyright law will change in May, the minister said.",
        "From Monday, the US ferry will run every hour.",
        "“We will rebuild it,” the mayor said.",
    ],
)
def test_news_is_kept_even_after_an_offer_to_unsubscribe(news):
    message = mail(f"{LEAD}\n\nYou can unsubscribe at any time.\n\n{news}")
    assert all_facts(SEPARATOR + bytes(message))[0][1] == f"{LEAD}\n\n{news}"


def test_an_offer_in_the_header_costs_nothing_below_it():
    rest = f"Roads\n\nWe counted 40 cars in the queue.\n\n{BOTH}"
    text = f"Good morning to all in Dunmere.\n\nUnsubscribe\n\n{rest}\n\nUnsubscribe"
    assert all_facts(bytes(mail(text)))[0][1].endswith(rest)


def test_attached_messages_are_read_and_other_attachments_are_not():
    outer = mail("See these.", subject="Fwd", sender="ann@mail.example")
    inner = mail(html=NEWS)
    inner.add_attachment("Not this.", filename="notes.txt")
    outer.add_attachment(inner)
    assert all_facts(bytes(outer)) == [(TITLE, BOTH, WHEN, OUTLET)]


def test_a_message_without_text_is_rejected_and_the_rest_are_read():
    scan = mail()
    scan.set_content(b"%PDF-1.4", "application", "pdf")
    rejection, second = read(SEPARATOR + bytes(scan) + b"\n" + SEPARATOR + bytes(mail(LEAD)))
    assert (rejection.origin, "application/pdf" in rejection.cause) == ("news message 1", True)
    assert second.document.text == LEAD


def test_labels_mean_what_they_do_in_a_browser():
    raw = (
        "From: Café <a@b.example>\nSubject: =?iso-8859-1?q?=93Shut=94?=\n".encode()
        + b"Content-Type: text/plain; charset=iso-8859-1\n\nIt costs \x805."
    )
    assert all_facts(raw) == [("“Shut”", "It costs €5.", None, "Café")]


def test_deep_nesting_is_refused():
    parts = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(200))
    assert "limit of 100" in all_facts(f"From: a@b.example\n{parts}")[0]


def test_an_article_under_a_date_and_a_subject_is_no_mail():
    text = f"Date: 3 April 2026\nSubject: Bridge\n\n{LEAD}"
    assert all_facts(text) == [("", text, None, None)]


SENTENCES = st.lists(
    st.sampled_from(["From", "café", "crews", "Straße", "=", "4"]), min_size=1
).map(lambda words: " ".join(words) + " shut.")


@seeded
@given(
    st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=3),
    st.sampled_from(["utf-8", "iso-8859-1", "cp1252"]),
    st.sampled_from(["8bit", "base64", "quoted-printable"]),
)
def test_what_a_library_writes_to_a_mailbox_is_read_back(messages, charset, transfer):
    written = [
        mail(text, subject=f"é {title}", charset=charset, cte=transfer) for title, text in messages
    ]
    box = b"".join(
        SEPARATOR + bytes(one).replace(b"\nFrom ", b"\n>From ") + b"\n" for one in written
    )
    assert [one[:2] for one in all_facts(box)] == [(f"é {title}", text) for title, text in messages]


@seeded
@given(
    st.sampled_from(list(LAYOUTS)), st.integers(80, 1500), st.binary(max_size=6), st.integers(0, 99)
)
def test_no_damaged_message_raises_or_is_lost(layout, at, junk, gap):
    raw = bytes(LAYOUTS[layout])
    assert len(read(raw[:at] + junk + raw[at + gap :], ".eml")) == 1
