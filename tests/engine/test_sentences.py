"""Where sentences end. In each example, " | " stands for the space between two."""

import pytest

from pnr_engine import html_to_text
from pnr_engine.text import split_sentences, tokenise

ENGLISH = """
The fire broke out at 4 a.m. Tuesday and burned for hours.
Polls close at 8 p.m. Eastern time, or 1 a.m. GMT, or 9 a.m. Hong Kong time.
The vote is at 10 A.M. March 3 in the hall.
At about 4 a.m. Maria Voss called the police.
The fire broke out at 4 a.m. | Firefighters arrived within minutes.
The road shut at 11:30p.m. | Maria Voss reopened it.
Repairs will cost approx. 40 million, incl. VAT, or ca. $44 million, vs. Norvale's est. 30.
See No. 10, fig. 3, vol. 2, pp. 14 and Art. 50 of Jan. 3.
The mayor said no. | Voss said yes. | She collects art. | Prices are high.
The store was sold to Halden Foods Inc. | Workers will vote on Thursday.
It was bought by Orrin Ltd. | Maria Voss will run it.
She met Halden Inc. Chief Executive Maria Voss and Orrin Corp. CEO Ian Holt.
It sued Tarn Motor Co. Ltd. and Halden Inc. (HLDN) on Monday.
Warner Bros. Discovery raised its prices.
The ship is bound for the U.S. | It is due on Friday.
Cases are rising in the U.S. | Officials blame the weather.
She left the U.K. | Mr Holt stayed.
He served in the U.S. Navy and the U.S. Marines before the U.N. Security Council met.
The U.S. Centers for Disease Control wrote to U.S. President Ann Lee.
They flew to Washington, D.C. | Voss said nothing.
He was born in Tarn, Calif. | The family moved. | It went to Ky. Gov. Ann Lee.
Sen. Ann Lee (R-Ky.) Tuesday met Lt. Col. J. R. Tern and the Rev. Dr. An Wu in St. Louis.
They closed Mill St. | The bridge stayed open.
The board is 4 mm. | Engineers want more.
It lacks vitamin D. | Doctors agree. | They need a plan B. | Nobody has one.
George W. Holt met J. A. Voss and A. A. Tern Jr. on Monday.
They sell nets, ropes, etc. | Prices are low.
It stood at 4.5. | 40 people left in 2019. | 2020 was worse.
Shares of Orrin (ORR. L) fell by # 13.5 bn. | # 2 bn was lost.
Write to press@orrin.example. | See orrin.co.uk. | Ferries are listed there.
Yahoo! Finance reported it. | Was it true? | Nobody knows!
"Is it safe?" Maria Voss asked. | "Yes!" he said. | "Why?" | Police said nothing.
He wrote that "the ship ... Voss said ... was lost". | It was not.
They waited... | Nothing came. | It was . . . odd.
Sales fell. | iPhone sales rose. | eBay was flat.
the bridge is shut. | nobody knows why.
A '70s block was evacuated. | Engineers sealed the main. | The residents' group complained.
The 'Dunmere bridge is shut. | Divers found a crack. | The pilots' union agreed.
He said "the bridge is shut. | Divers found a crack. | They call it "serious".
A 12" pipe burst. | The road flooded. | A 6" pipe held.
The bridge (built in 1931 is shut. | Divers found a crack.
She said: `` It is over. '' | The crowd left.
She said: "It is over. " | The crowd left.
They cried, ‘ Rest in peace. ’ | The crowd left.
The Voss/J.P. Tern report names É. Roux.
It rained. | " We are wet, " she said.
"It's over. We lost," she said. | The crowd left.
'It's over. We lost,' she said. | The crowd left.
The port closed. | (It reopened later. Nobody came.) | Ships waited.
"""
OTHERS = """
de Der SV Tarnstedt steigt in die 2. Bundesliga auf. | Der 1. FC Selden nicht.
de Vom 3. bis 5. Mai feiert sie ihren 80. Geburtstag im 19. Bezirk.
de Die Zahl stieg auf 40. | Polizisten suchten weiter. | Es war 2019. | Boote fehlten.
de 3. März ist der Termin für Heinrich IV. Gemälde.
de Es kostet ca. 4 Mio. Euro bzw. Die Hälfte. | Es waren 3 Mio. | Das reicht.
de Sie sagte: „Es ist vorbei. Wir gehen.“ | Dann ging sie.
da Holdet rykker op i 1. Division den 3. maj. | Det blev 40. | Politiet kom.
tr Takım 2. Lig'e yükseldi. | Taraftarlar sevindi.
fr Il a dit : « C'est fini. Nous partons. » | Mme. Roux est restée.
es Vive en la Avda. Mayor de EE. UU. desde 2019. | ¡Qué bien!
ru Пожар начался в г. Сельден на ул. Мира в 2026 г. | Он потушен.
el Έκλεισε το λιμάνι; | Ναι.
ar هل أغلق الميناء؟ | نعم.
"""
EXAMPLES = [("en", line) for line in ENGLISH.strip().splitlines()] + [
    tuple(line.split(" ", 1)) for line in OTHERS.strip().splitlines()
]


@pytest.mark.parametrize(("language", "example"), EXAMPLES)
def test_sentence_ends(language, example):
    assert split_sentences(example.replace(" | ", " "), language) == example.split(" | ")


def test_a_long_quotation_is_split():
    inner = [f"We will rebuild pier {n} of the old harbour before the winter." for n in range(5)]
    inner[0], inner[-1] = f"She said: “{inner[0]}", f"{inner[-1]}”"
    assert split_sentences(" ".join(inner)) == inner


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("zh", ["港口发生火灾。", "他说：“没有人受伤。”", "真的吗？"]),
        ("ja", ["「火事だ。逃げろ。」と彼は言った。", "港は閉鎖された。"]),
        ("en", ["The port was closed.", "The council met.", "See orrin.Example or node.js."]),
    ],
)
def test_ends_with_no_space_after_them(language, sentences):
    text = "".join(sentences).replace("met.", "met. ")
    assert split_sentences(text, language) == sentences


@pytest.mark.parametrize(
    "mark", ["[1]", "[1][23]", " [4]", "[2, 5]", "[a]", "[citation needed]", "¹²", "†", "7"]
)
def test_a_footnote_mark_is_left_out(mark):
    text = f"It killed four people.{mark} Rescuers came.[9]"
    assert split_sentences(text) == ["It killed four people.", "Rescuers came."]


def test_a_page_loses_its_footnote_links_but_not_its_powers():
    html = "<p>Four<sup class=ref><a href='#n'>1</a></sup> died,<sup>[2]</sup> on 3 km<sup>2</sup>."
    assert html_to_text(html) == "Four died, on 3 km2."


ITEMS = ["The bridge is shut", "ferries are cancelled", "12 schools are closed."]


@pytest.mark.parametrize("bullet", ["- ", "* ", "• ", "•", "  – ", "{n}. ", "{n}) ", "({n}) "])
@pytest.mark.parametrize("gap", ["\n", "\r\n"])
def test_each_line_of_a_list_is_a_sentence(bullet, gap):
    lines = [bullet.format(n=n) + item for n, item in enumerate(ITEMS, 1)]
    assert split_sentences(gap.join(["Today", *lines])) == ["Today", *ITEMS]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("1. Roads are shut\n\n2. Ferries run", ["Roads are shut", "Ferries run"]),
        ("Today: • Roads are shut • Ferries run", ["Today:", "Roads are shut", "Ferries run"]),
        ("It snowed. * Roads are shut. - Few run.", ["It snowed.", "Roads are shut.", "Few run."]),
        ("- Roads to\n  Karrow are shut\n- Few run", ["Roads to Karrow are shut", "Few run"]),
        (
            "The old bridge\n- built in 1931 - is shut.",
            ["The old bridge - built in 1931 - is shut."],
        ),
        ("The toll rose to\n12. Divers left.", ["The toll rose to 12.", "Divers left."]),
        ("-5 degrees was the low.", ["-5 degrees was the low."]),
        (
            "Port closed\nFire crews fought a blaze at the north harbour.",
            ["Port closed", "Fire crews fought a blaze at the north harbour."],
        ),
        (
            "The county council closed\nDunmere bridge, it told\nThe Echo on Monday.",
            ["The county council closed Dunmere bridge, it told The Echo on Monday."],
        ),
    ],
)
def test_lists_headings_and_wrapped_lines(text, sentences):
    assert split_sentences(text) == sentences


def test_a_list_made_of_line_breaks_in_a_page():
    text = html_to_text("<p>Today:<br>- Roads are shut<br/> - Ferries run</p>")
    assert split_sentences(text) == ["Today:", "Roads are shut", "Ferries run"]


def test_a_pile_of_combining_marks_is_cut_short():
    first, *others = tokenise("x" + "\u0301\u0316" * 5000 + "fire")
    assert len(first) <= 31 and others == ["fire"]
